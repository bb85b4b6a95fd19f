"""A run's `package` column. A decision that counts changes it, and the next gate is prepared from it."""

from sqlalchemy import Connection, select

from copydesk.editorial.pictures import PictureBytes
from copydesk.models.package import Package
from copydesk.models.requests import Meta
from copydesk.record import blobs, runs, tables

_PACKAGE = select(tables.runs.c.package).where(*tables.given(tables.runs, "id"))
_KEPT_BY_A_CORRECTION = {"slug", "date", "tags", "categories"}  # The description follows the corrected text.


def of(db: Connection, run: str) -> Package:
    return Package.model_validate(db.scalar(_PACKAGE, {"its_id": run}) or {})


def store(db: Connection, run: str, package: Package) -> None:
    runs.update(db, run, package=package.model_dump(mode="json", exclude_defaults=True))


def pictures_of(db: Connection, package: Package) -> dict[str, PictureBytes]:
    return {picture.name: PictureBytes(picture, blobs.get(db, picture.sha256)) for picture in package.pictures}


def kept_of(published: Meta) -> Meta:
    return Meta.model_construct(**published.model_dump(include=_KEPT_BY_A_CORRECTION))
