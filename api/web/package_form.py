"""The fields of a form that shape a package: its meta, its pictures, its destinations and its time."""

import re
from base64 import b64encode
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any, Literal

from starlette.datastructures import UploadFile

from api.web.package_shown import LISTS, package_as_shown
from api.web.visit import Visit
from copydesk.common import limits
from copydesk.editorial.typed_times import NOW, moment_typed, zone_named
from copydesk.errors import Invalid
from copydesk.models.requests import Meta
from copydesk.models.views import Gate

_BETWEEN_NAMES = re.compile(r"[,，、;；]")
# A browser says nothing of boxes that are not ticked, so this field says that the form had them.
_HAS_DESTINATIONS = "has_destinations"


def package_edits_in(visit: Visit, gate: Gate) -> dict[str, str]:
    typed = {name: visit.field(name) for name in (*Meta.model_fields, "publish_at") if name in visit.form}
    if _HAS_DESTINATIONS in visit.form:
        typed["destinations"] = ", ".join(sorted(destinations_in(visit)))
    zone = zone_named("UTC")
    with suppress(Invalid):  # It is said when the time is read.
        zone = zone_in(visit)
    shown = package_as_shown(gate, zone)
    return {name: value for name, value in typed.items() if value != shown[name]}


def package_fields_in(visit: Visit, edits: dict[str, str]) -> dict[str, Any]:
    """The fields of a decision for those of the form that were changed."""
    meta = {name: _names(edits[name]) if name in LISTS else edits[name] for name in Meta.model_fields if name in edits}
    fields: dict[str, Any] = {"meta": meta or None}
    if "destinations" in edits:
        fields["destinations"] = destinations_in(visit)
    if "publish_at" in edits:
        fields["publish_at"] = time_in(visit)
    return fields


def _names(typed: str) -> list[str]:
    return [name.strip() for name in _BETWEEN_NAMES.split(typed) if name.strip()]


def destinations_in(visit: Visit) -> list[str]:
    return [name for name in visit.form.getlist("destinations") if isinstance(name, str)]


def zone_in(visit: Visit) -> tzinfo:
    """The page's script fills it in. With no script, the page says that times are in UTC."""
    return zone_named(visit.field("zone") or "UTC")


def time_in(visit: Visit) -> datetime | Literal["now"]:
    return moment_typed(visit.field("publish_at").strip() or NOW, zone_in(visit))


async def picture_in(file: UploadFile, name: str = "") -> dict[str, str]:
    return {
        "name": name or file.filename or "",
        "base64": b64encode(await file.read(limits.PICTURE_BYTES + 1)).decode(),
    }


async def package_of_a_new_article(visit: Visit) -> dict[str, Any]:
    """With no destination ticked, the profile's own apply."""
    covers, when = visit.files("cover_file"), time_in(visit)
    pictures = [await picture_in(file) for file in (*visit.files("pictures"), *covers)]
    meta = {"cover": covers[0].filename, "cover_alt": visit.field("cover_alt") or None} if covers else None
    where_and_when = {"destinations": destinations_in(visit) or None, "publish_at": None if when == NOW else when}
    return {"pictures": pictures, "meta": meta, **where_and_when}
