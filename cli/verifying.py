"""`verify`. It reads the record itself, so it needs no token and no running desk."""

import hashlib
from pathlib import Path

from pydantic import BaseModel

from cli import showing
from cli.exits import Exit
from cli.session import Session
from copydesk.errors import NotFound
from copydesk.models.views import AuditEntry
from copydesk.operations import verify as verifying
from copydesk.record.audit import GENESIS


class Verified(BaseModel):
    entries: int
    head: str
    sha256: str | None = None
    approvals: list[AuditEntry] = []


async def verify(session: Session, file: Path | None, head: str | None) -> Exit:
    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("no_record", f"{session.desk.home} has no record to verify; run this on the desk itself.")
    record, terminal = session.record(), session.terminal
    chain = await record.read(verifying.chain, head.strip().lower() if head else None)
    verified = Verified(entries=chain.entries, head=chain.head)
    if file is None:
        entries = "1 entry" if chain.entries == 1 else f"{chain.entries:,} entries"
        terminal.tell(f"The audit is whole: {entries}.", "green")
        if chain.head != GENESIS:
            terminal.tell(f"Keep its head somewhere else, to check later with --head: {chain.head}")
    else:
        verified.sha256 = _hash_of(file, session.desk.output.root)
        verified.approvals = await record.read(verifying.approvals_of, verified.sha256)
        if not verified.approvals:
            problem = f"Nobody approved these bytes: {file} was changed after its approval, or is not from this desk."
            raise NotFound("not_approved", problem)
        terminal.tell(f"{file} is exactly what was approved (SHA-256 {verified.sha256}).", "green")
        for entry in verified.approvals:
            terminal.tell(f"Run {entry.run}, as {entry.detail['path']}. {showing.approval(entry)}")
    terminal.json(verified)
    return Exit.DONE


def _hash_of(file: Path, output: Path) -> str:
    """A run names its file relative to output/, so that form is taken too."""
    try:
        found = next((path for path in (file, output / file, output.parent / file) if path.exists()), file)
        with found.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise NotFound("unreadable", f"Cannot read {file}: {error.strerror}; give the path of a file.") from None
