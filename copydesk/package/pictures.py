"""Finding the pictures that a draft or its cover names, and saying what is wrong with any."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from copydesk.common import limits
from copydesk.common.fence import Fence
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.problems import first_line
from copydesk.editorial.pictures import SUFFIXES, PictureBytes, name_at
from copydesk.errors import DeskError
from copydesk.models.findings import finding
from copydesk.models.views import Finding
from copydesk.package.authorship import Authorship


@dataclass
class PictureFinder:
    given: Mapping[str, PictureBytes]  # Those that came with the request or an edit, by name.
    folder: Fence
    authorship: Authorship
    found: dict[str, PictureBytes] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def find_those_in(self, document: Document) -> None:
        first_uses = {name_at(image.address): image for image in reversed(document.images)}
        for name, image in reversed(first_uses.items()):
            quote = first_line(f"![{image.source}]")
            if name and self.find(name, quote) and not image.text.strip():
                self.findings.append(finding("picture.alt", quote=quote, picture=name))

    def find(self, name: str, quote: str | None = None, *, is_a_persons: bool = False) -> bool:
        if name in self.found:
            return True
        if name not in self.given and not (is_a_persons or self.authorship.named_picture(name)):
            return self._left_out(finding("picture.unnamed", quote=quote, picture=name))
        if len(self.found) == limits.PICTURES:
            return self._left_out(finding("picture.too_many", most=limits.PICTURES))
        try:
            read = self.given.get(name) or PictureBytes.from_folder(self.folder, name)
        except DeskError as error:
            why = error.params.get("why")
            code = f"picture.{why}" if why in ("missing", "kind", "size") else "picture.unusable"
            return self._left_out(finding(code, quote=quote, picture=name, detail=error.detail))
        if sum(each.picture.bytes for each in (read, *self.found.values())) > limits.ALL_PICTURES_BYTES:
            return self._left_out(finding("picture.too_many", most=limits.PICTURES))
        self.found[name] = read
        if read.picture.has_location:
            self.findings.append(finding("picture.location", quote=quote, picture=name))
        if not name.lower().replace(".jpeg", ".jpg").endswith(suffix := SUFFIXES[read.picture.media_type]):
            self.findings.append(finding("picture.extension", quote=quote, picture=name, extension=suffix))
        return True

    def note_those_unused(self) -> None:
        self.findings += [finding("picture.unused", picture=name) for name in self.given if name not in self.found]

    def _left_out(self, why: Finding) -> bool:
        if why not in self.findings and len(self.findings) < 2 * limits.PICTURES:
            self.findings.append(why)
        return False
