"""What the name of a source or a draft means at a shell, where a file may be anywhere."""

import asyncio
import base64
import os
from pathlib import Path

from cli.session import Session
from cli.ui.answers import Fields
from copydesk.editorial.brought_draft import read_draft
from copydesk.editorial.sources.gather import bytes_of
from copydesk.errors import Invalid
from copydesk.models.fields import is_address
from copydesk.models.requests import DraftFile, SourceEntry


def resolve_source(session: Session, typed: str, sheet: Path | None = None) -> str | SourceEntry:
    """A name in the desk's sources/ comes first. Any other file is sent with the request.

    `sheet` is the sheet that holds the name. Someone else may have made it, so it can name only files in its folder.
    """
    sources_folder = session.desk.sources.root
    if is_address(typed) or (not Path(typed).is_absolute() and os.path.lexists(sources_folder / typed)):
        return typed
    folder = sheet.resolve().parent if sheet else Path.cwd()
    file = folder / os.path.expanduser(typed)  # noqa: PTH111
    if not os.path.isfile(file) or (sheet and not file.resolve().is_relative_to(folder)):  # noqa: PTH113
        return typed  # The desk says what is wrong with it.
    if file.parent.resolve().is_relative_to(sources_folder.resolve()):  # A path into sources/, as Tab completes it.
        return typed if session.remote_url else str(file.resolve())
    if file.name.startswith("."):
        raise Invalid("path_refused", f'"{typed}" is a hidden file, and may hold keys; copy it if it is a source.')
    return SourceEntry(name=file.name, base64=base64.b64encode(bytes_of(file, typed)).decode())


async def draft_fields(file: Path) -> Fields:
    """A request's `draft` or `draft_file`. A file that cannot be read is refused before a desk is started."""
    content = await asyncio.to_thread(bytes_of, file, str(file))
    draft = await read_draft(file.name, content)
    if draft.findings:  # They must reach the gate, so the desk is given the file and not its text.
        return {"draft_file": DraftFile(name=file.name, base64=base64.b64encode(content).decode())}
    return {"draft": draft.text}
