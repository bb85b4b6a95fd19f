"""What a write gate shows: its files with their paths, what they would replace, and the rest of the package."""

from contextlib import suppress
from pathlib import PurePosixPath

from sqlalchemy import Connection

from activities.gates.gate_text import GateText
from activities.gates.prepare import Prepared
from copydesk.common.fence import INDEX, Fence, name_for
from copydesk.editorial.formats.render import FORMATS
from copydesk.errors import Invalid
from copydesk.gate.on_disk import current_bytes
from copydesk.models.findings import finding
from copydesk.models.payloads import Question
from copydesk.models.views import File, GateKind, Subject
from copydesk.package.assembly import Assembled
from copydesk.record import blobs, gates

# A file with any other extension is text.
_KIND_OF_FILE = {".html": ".html", ".htm": ".html", ".docx": ".docx", ".doc": ".doc", ".pdf": ".pdf"}


def write_subject(db: Connection, fence: Fence, question: Question, prepared: Prepared) -> Subject:
    assembled, shown = prepared.assembled, prepared.shown
    assert assembled is not None
    assert shown is not None
    file_format, findings = FORMATS[assembled.form], list(prepared.findings)
    beside = [] if file_format.holds_pictures else [each.picture for each in assembled.pictures]
    default_path = _default_path(shown, assembled, prepared.title or question.title or "", is_a_bundle=bool(beside))
    try:
        path, replaces = _target(db, fence, shown, default_path, is_a_bundle=bool(beside))
    except Invalid as refusal:
        findings.append(finding("path", detail=refusal.detail, **refusal.params))
        path, replaces = _unused(db, fence, default_path), None
    if not question.call and _kind_of(PurePosixPath(path).suffix) != _kind_of(file_format.extension):
        findings.append(finding("path.extension", path=path, extension=file_format.extension))
    for each in assembled.pictures:
        blobs.put(db, each.content)
    page = File(path=path, bytes=len(assembled.file), sha256=blobs.put(db, assembled.file))
    folder = PurePosixPath(path).parent
    files = [page, *(File(path=str(folder / each.name), bytes=each.bytes, sha256=each.sha256) for each in beside)]
    text = question.draft.sha256 if question.draft else None
    return Subject(
        kind=GateKind.WRITE,
        path=path,
        sha256=page.sha256,
        source=None if page.sha256 == text else text,
        replaces=replaces,
        findings=findings,
        length=prepared.length,
        changes_from=prepared.changes_from,
        meta=assembled.meta,
        files=files,
        also_replaces=_others_replaced(db, fence, files, shown.package.written),
        pictures=[each.picture for each in assembled.pictures],
        for_readers=blobs.put(db, assembled.for_readers.encode()) if assembled.for_readers else None,
        destinations=shown.package.destinations,
        parcels=prepared.parcels.items,
        publish_at=shown.package.publish_at,
    )


def _kind_of(extension: str) -> str:
    return _KIND_OF_FILE.get(extension.lower(), ".md")


def _default_path(shown: GateText, assembled: Assembled, title: str, *, is_a_bundle: bool) -> str:
    """A file is named after its title, unless a person gave a slug, the profile asks for it, or a picture needs it."""
    extension = FORMATS[assembled.form].extension
    file_name = shown.copy.house.profile.file_name if shown.copy else "title"
    is_after_the_slug = is_a_bundle or file_name != "title" or shown.package.meta.slug
    slug = assembled.meta.slug if assembled.meta and is_after_the_slug else None
    path = name_for(slug or title, extension)
    return _as_a_bundle(path) if is_a_bundle or file_name == "bundle" else path


def _as_a_bundle(path: str) -> str:
    file = PurePosixPath(path)
    return path if _is_in_a_bundle(path) else str(file.with_suffix("") / f"{INDEX}{file.suffix}")


def _is_in_a_bundle(path: str) -> bool:
    return "/" in path and PurePosixPath(path).stem == INDEX


def _target(
    db: Connection, fence: Fence, shown: GateText, default_path: str, *, is_a_bundle: bool
) -> tuple[str, File | None]:
    """`shown.replaced` is the file as the changes were taken from it. If it is another by now, the write is refused."""
    draft, old = shown.draft, shown.replaced
    if draft is None or draft.path is None:
        return _unused(db, fence, default_path), None
    if is_a_bundle and not _is_in_a_bundle(draft.path):
        return _unused(db, fence, _as_a_bundle(draft.path)), None
    target = fence.locate(draft.path)
    if old is not None:
        # Kept now, so that the bytes a person agrees to replace are in the record before they can be lost.
        return draft.path, File(path=draft.path, bytes=len(old), sha256=blobs.put(db, old))
    if draft.replace:
        current_bytes(target)  # It says why a file that is there could not be read.
    if is_a_bundle and target.exists():
        return _unused(db, fence, draft.path), None
    return fence.free_name(draft.path), None


def _unused(db: Connection, fence: Fence, path: str) -> str:
    reserved = gates.reserved_paths(db, path)
    return fence.free_bundle(path, reserved) if _is_in_a_bundle(path) else fence.free_name(path, reserved)


def _others_replaced(db: Connection, fence: Fence, files: list[File], written: list[File]) -> list[File]:
    """Other bytes at a picture's path, and the files of the piece's last version that this one no longer has."""
    new, replaced = {file.path: file.sha256 for file in files}, []
    for path in dict.fromkeys(file.path for file in (*files, *written)):
        with suppress(Invalid):  # The write meets the same refusal, and says so.
            found = None if path == files[0].path else current_bytes(fence.locate(path))
            if found is not None and (digest := blobs.put(db, found)) != new.get(path):
                replaced.append(File(path=path, bytes=len(found), sha256=digest))
    return replaced
