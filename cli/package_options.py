"""From the flags that shape a package to the fields of a request or an edit."""

import base64
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cli.session import Session
from cli.ui.answers import Fields, given
from copydesk.common import limits
from copydesk.editorial.typed_times import NOW, moment_typed
from copydesk.errors import Invalid
from copydesk.models.requests import PictureFile

NOWHERE = "none"
_BETWEEN_NAMES = re.compile(r"[,，、;；]")


def package_fields(
    session: Session, flags: Mapping[str, Any], found: Sequence[PictureFile] = (), *, is_an_edit: bool = False
) -> Fields:
    pictures = [*found, *(_picture(session, typed) for typed in flags.get("pictures") or ())]
    meta = given(**{name: flags.get(name) for name in ("slug", "description", "author", "date", "cover", "cover_alt")})
    meta |= given(tags=_names(flags.get("tags")), categories=_names(flags.get("categories")))
    if flags.get("cover"):
        cover = _picture(session, flags["cover"])
        if isinstance(cover, PictureFile):
            pictures.append(cover)
            meta["cover"] = cover.name
    when = moment_typed(flags["publish_at"]) if flags.get("publish_at") else None
    return given(
        meta=meta or None,
        pictures=pictures or None,
        destinations=destinations_named(flags.get("destinations")),
        publish_at=None if when == NOW and not is_an_edit else when,
    )


def destinations_named(typed: list[str] | None) -> list[str] | None:
    names = _names(typed)
    return [] if names == [NOWHERE] else names


def _names(typed: list[str] | None) -> list[str] | None:
    """A flag may be repeated, or hold several."""
    return [name.strip() for each in typed for name in _BETWEEN_NAMES.split(each) if name.strip()] if typed else None


def _picture(session: Session, typed: str) -> str | PictureFile:
    """A name in the desk's sources/ comes first, as for a source. Any other file is sent with the request."""
    file = Path(typed).expanduser()
    if not file.is_absolute() and os.path.lexists(session.desk.sources.root / typed):
        return typed
    return _upload(file.name, file) if file.is_file() else typed


def pictures_beside(draft: Path, markdown: str) -> list[PictureFile]:
    """Those that a Markdown file shows, from its own folder or below."""
    if "![" not in markdown:
        return []
    from copydesk.editorial.formats.document import Document  # The parser is slow to import.
    from copydesk.editorial.pictures import NAMED_SUFFIXES, name_at

    folder = draft.resolve().parent
    names = dict.fromkeys(filter(None, (name_at(image.address) for image in Document.of(markdown, "").images)))
    files = {name: (folder / name).resolve() for name in names if ".." not in name and len(name) < limits.NAME_BYTES}
    return [
        _upload(name, file)
        for name, file in files.items()
        if file.suffix.lower() in NAMED_SUFFIXES and file.is_relative_to(folder) and file.is_file()
    ]


def _upload(name: str, file: Path) -> PictureFile:
    try:
        with file.open("rb") as opened:
            return PictureFile(name=name, base64=base64.b64encode(opened.read(limits.PICTURE_BYTES + 1)).decode())
    except OSError as error:
        raise Invalid("bad_picture", f"{file} cannot be opened ({error.strerror}); check its rights.") from None
