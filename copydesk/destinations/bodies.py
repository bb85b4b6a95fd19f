"""A post's HTML: the places of its pictures, and the text that a reader sees of it."""

import re
from collections.abc import Callable, Mapping
from html import escape, unescape

import nh3

from copydesk.destinations.destination import Packed, Reading
from copydesk.editorial.formats.document import Document
from copydesk.editorial.markdown.tree import Node
from copydesk.editorial.pictures import PictureBytes

# Text has every "<" escaped, so no text can pass for this.
_PLACE = re.compile(r'(?<=<img src=")picture:([0-9a-f]{64})')
_BLOCK_END = re.compile(r"</(?:p|h\d|li|tr|td|th|pre|section|blockquote|figure)>|<br\b[^>]*>")
_ADDRESS = re.compile(r'<a\b[^>]*?\bhref="([^"]*)"')


def attaching(
    document: Document, packed: Packed, prepared: Callable[[PictureBytes], PictureBytes] = lambda found: found
) -> Callable[[Node], str]:
    """An `address_of` for a writer. It attaches each picture to the post, and leaves a place for its address."""
    places: dict[str, str] = {}

    def address_of(image: Node) -> str:
        if (found := document.picture_of(image)) is None:
            return image.address
        if (name := found.picture.name) not in places:
            copy = prepared(found)
            places[name] = f"picture:{packed.attach(name, copy.picture.media_type, copy.content, image.text).sha256}"
        return places[name]

    return address_of


def pictures_in(body: str) -> set[str]:
    return set(_PLACE.findall(body))


def with_addresses(body: str, addresses: Mapping[str, str]) -> str:
    """`addresses` are by the pictures' hashes."""
    return _PLACE.sub(lambda place: escape(addresses.get(place[1], "")), body)


def reading_of(body: str) -> Reading:
    lines = unescape(nh3.clean(_BLOCK_END.sub("\\g<0>\n", body), tags=set())).splitlines()
    return {
        "text": "\n".join(" ".join(line.split()) for line in lines if line.strip()),
        "links": "\n".join(map(unescape, _ADDRESS.findall(body))),
        "pictures": str(body.count("<img")),
    }
