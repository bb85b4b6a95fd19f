"""`verify`: the audit, a file or a bundle, and the posts that were made of it."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option, Typer

from cli.commands.options import Json
from cli.commands.runner import with_session
from cli.exits import Exit
from copydesk.errors import NotFound

if TYPE_CHECKING:
    from cli.session import Session
    from cli.ui.reports import Verified

app = Typer()


@app.command()
@with_session
async def verify(
    session: "Session",
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Say who approved exactly these bytes, or a bundle's folder.")
    ] = None,
    head: Annotated[str | None, Option(metavar="HASH", help="An earlier head, which must still be there.")] = None,
    live: Annotated[bool, Option("--live", help="Also read FILE's posts again, and compare them.")] = False,
    as_json: Json = False,
) -> Exit:
    """Check the audit's hash chain and each delivery in it, or that a file is what was approved."""
    from cli.ui.reports import Verified
    from copydesk.operations.verify import chain, deliveries_were_approved
    from copydesk.record.audit import GENESIS

    if live and file is None:
        raise BadParameter("it goes with a FILE.", param_hint="--live")
    session.say_which_desk(local=True)
    if not session.desk.has_record:
        raise NotFound("no_record", f"{session.desk.home} has no record to verify; run this on the desk itself.")
    record, terminal = session.record(), session.terminal
    checked = await record.read(chain, head.strip().lower() if head else None)
    delivered = await record.read(deliveries_were_approved)
    verified = Verified(entries=checked.entries, head=checked.head, delivered=delivered)
    if file is None:
        entries = "1 entry" if checked.entries == 1 else f"{checked.entries:,} entries"
        terminal.print(f"The audit is whole: {entries}.", "green")
        if delivered:
            terminal.print(f"Each delivery in it ({delivered:,}) follows a yes to that very post.", "green")
        if checked.head != GENESIS:
            terminal.print(f"Keep its head somewhere else, to check later with --head: {checked.head}")
    else:
        await _verify_file(session, _found(file, session.desk.output.root), verified)
    if live:
        await _compare_posts(session, verified)
    terminal.json(verified)
    return Exit.FOUND if any(verified.differences.values()) else Exit.DONE


async def _verify_file(session: "Session", found: Path, verified: "Verified") -> None:
    from cli.ui.display import describe_approval
    from cli.ui.publishing import show_deliveries
    from copydesk.operations.verify import approvals_of, files_approved_by
    from copydesk.record import deliveries

    record, terminal, file = session.record(), session.terminal, _page_of(found)
    verified.sha256 = _hash_of(file)
    verified.approvals = await record.read(approvals_of, verified.sha256)
    if not verified.approvals:
        raise _not_approved(file)
    bundles = [await record.read(files_approved_by, entry) for entry in verified.approvals]
    own = [bundle for bundle in bundles if next(iter(bundle.values())) == verified.sha256]  # Not a picture in them.
    wrong = [_first_that_differs(found, file, bundle) for bundle in own]
    if wrong and all(wrong):
        raise _not_approved(wrong[0])
    terminal.print(f"{found} is exactly what was approved (SHA-256 {verified.sha256}).", "green")
    for entry in verified.approvals:
        terminal.print(f"Run {entry.run}, as {entry.detail['path']}. {describe_approval(entry)}")
    by_run = await record.read(deliveries.views_of, {entry.run for entry in verified.approvals})
    verified.deliveries = [each for of_a_run in by_run.values() for each in of_a_run]
    show_deliveries(terminal, verified.deliveries)


def _first_that_differs(named: Path, page: Path, approved: dict[str, str]) -> Path | None:
    """A page that was copied away by itself is still that page. A folder has to hold all of its bundle, and no more."""
    pictures = {page.parent / name: digest for name, digest in list(approved.items())[1:]}
    beside = [path for path in named.rglob("[!.]*") if path.is_file() and path != page] if named.is_dir() else []
    to_check = [*beside, *(path for path in pictures if named.is_dir() or path.exists())]
    return next((path for path in to_check if not path.exists() or _hash_of(path) != pictures.get(path)), None)


async def _compare_posts(session: "Session", verified: "Verified") -> None:
    from copydesk.operations.read_back import differences_now

    terminal = session.terminal
    verified.differences = await differences_now(session.desk, session.record(), verified.approvals[0].run)
    for name, differences in verified.differences.items():
        if differences is None:
            terminal.print(f"{name} cannot be read.", "dim")
        else:
            state = "is not" if differences else "is still"
            terminal.print(f"{name} {state} what was last approved for it.", "yellow" if differences else "green")
        for line in differences or ():
            terminal.print(f"  {line}", "yellow")


def _not_approved(file: Path | None) -> NotFound:
    problem = f"Nobody approved these bytes: {file} was changed after its approval, or is not from this desk."
    return NotFound("not_approved", problem)


def _found(file: Path, output: Path) -> Path:
    """A run names its file relative to output/, so that form is taken too."""
    return next((path for path in (file, output / file, output.parent / file) if os.path.exists(path)), file)  # noqa: PTH110


def _page_of(found: Path) -> Path:
    from copydesk.common.fence import INDEX

    return next(iter(sorted(found.glob(f"{INDEX}.*"))), found) if os.path.isdir(found) else found  # noqa: PTH112


def _hash_of(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise NotFound("unreadable", f"Cannot read {file}: {error.strerror}; give the path of a file.") from None
