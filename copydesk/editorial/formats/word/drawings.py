"""The pictures that a Word file holds."""

import io
from collections.abc import Callable
from html import escape
from itertools import count

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from PIL import ExifTags, Image, ImageOps

from copydesk.editorial.markdown.tree import Node
from copydesk.editorial.pictures import SUFFIXES, PictureBytes

_PER_PIXEL = 9525  # In English Metric Units, at 96 pixels to the inch.
_WIDEST, _TALLEST = 5_486_400, 7_315_200  # Six inches by eight.
_PICTURE = "http://schemas.openxmlformats.org/drawingml/2006/picture"


class Drawings:
    """The document and its footnotes share one, so that a picture is stored once and each drawing has its own id."""

    def __init__(self, picture_of: Callable[[Node], PictureBytes | None]) -> None:
        self._picture_of = picture_of
        self._used: dict[str, PictureBytes] = {}  # By the id of its relationship.
        self._parts: dict[str, Part] = {}
        self._ids = count(1)

    def run_for(self, image: Node) -> str | None:
        if (found := self._picture_of(image)) is None:
            return None
        link = f"rIdPicture{found.picture.sha256[:16]}"
        if link not in self._used:
            self._used[link] = _upright(found.fitted(("image/jpeg", "image/png", "image/gif")))
        picture, number = self._used[link].picture, next(self._ids)
        scale = min(_PER_PIXEL, _WIDEST / picture.width, _TALLEST / picture.height)
        size = f'cx="{round(picture.width * scale)}" cy="{round(picture.height * scale)}"'
        named = f'id="{number}" name="Picture {number}" descr="{escape(image.text)}"'
        return (
            f"<w:r><w:drawing><wp:inline {nsdecls('wp', 'a', 'pic')}><wp:extent {size}/><wp:docPr {named}/>"
            f'<a:graphic><a:graphicData uri="{_PICTURE}"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {named}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )

    def add_to(self, part: Part) -> None:
        for number, (link, used) in enumerate(self._used.items(), 1):
            media_type = used.picture.media_type
            name = PackURI(f"/word/media/image{number}{SUFFIXES[media_type]}")
            stored = self._parts.setdefault(link, Part(name, media_type, used.content, part.package))
            part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, stored, link)


def _upright(found: PictureBytes) -> PictureBytes:
    """A phone stores a photograph on its side, with a tag that browsers heed and Word may not."""
    with Image.open(io.BytesIO(found.content)) as image:
        if image.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return found
        ImageOps.exif_transpose(image).convert("RGB").save(turned := io.BytesIO(), "JPEG", quality=90)
    return PictureBytes.of(found.picture.name, turned.getvalue())
