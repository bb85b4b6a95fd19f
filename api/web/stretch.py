"""A stretch of a text as an address or a form names it, such as `120-188`."""

import re

from copydesk.models.place import Place

_STRETCH = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def stretch_name(place: Place) -> str:
    return f"{place.start}-{place.end}"


def stretch_named(name: str) -> Place | None:
    found = _STRETCH.fullmatch(name)
    return Place(start=int(found[1]), end=int(found[2])) if found else None
