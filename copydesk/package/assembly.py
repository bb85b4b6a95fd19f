"""From a draft to all that would go out: its file, its pictures, and a post for each destination."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from copydesk.checks.copy import Copy
from copydesk.common.fence import Fence
from copydesk.destinations.destination import Packed
from copydesk.destinations.kinds import destination_class
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.render import render_document
from copydesk.editorial.markdown.front_matter import fields_in
from copydesk.editorial.pictures import PictureBytes, name_at, plain_name
from copydesk.editorial.shortcodes import shortcodes_in
from copydesk.models.fields import moment_of
from copydesk.models.findings import finding
from copydesk.models.package import Package
from copydesk.models.requests import Format, Meta
from copydesk.models.views import Finding
from copydesk.package import proposals
from copydesk.package.authorship import Authorship
from copydesk.package.citations import for_readers
from copydesk.package.pictures import PictureFinder

_A_MOMENT = timedelta(minutes=1)


@dataclass(frozen=True)
class Order:
    """All that assembling needs, so that it can be done in a process of its own."""

    copy: Copy
    title: str
    package: Package
    given: Mapping[str, PictureBytes]
    folder: Fence
    authorship: Authorship
    kinds: Mapping[str, str]  # Of each destination, by its name.
    now: datetime


@dataclass(frozen=True)
class Assembled:
    form: Format
    file: bytes
    meta: Meta | None = None
    for_readers: str | None = None
    pictures: list[PictureBytes] = field(default_factory=list)
    posts: dict[str, Packed] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def assemble(order: Order) -> Assembled:
    copy, form = order.copy, order.copy.request.format or "md"
    citations = copy.house.profile.citations
    document, findings = _with_its_package(order, for_readers(copy.content, copy.sources, citations))
    in_the_file = document
    if form == "md" and citations == "list" and document.markdown != copy.content:
        in_the_file = Document.of(copy.content, order.title)  # By default an `md` file is the draft, byte for byte.
    rendered = render_document(in_the_file, form, order.now)
    if form != "md" or not copy.house.profile.plain_text:
        findings += rendered.findings
    posts = {name: destination_class(kind).pack(document) for name, kind in order.kinds.items()}
    for post in posts.values():
        findings += [found for found in post.findings if found not in findings]
    text = None if document.markdown == copy.content else document.markdown
    return Assembled(form, rendered.content, document.meta, text, list(document.pictures.values()), posts, findings)


def _with_its_package(order: Order, markdown: str) -> tuple[Document, list[Finding]]:
    """Front matter comes first, since the file keeps it. Then what a person gave, and last what code proposes."""
    document, package = Document.of(markdown, order.title), order.package
    finder = PictureFinder(order.given, order.folder, order.authorship)
    finder.find_those_in(document)
    document = replace(document, pictures=finder.found)
    due = package.publish_at or order.now
    usual = package.kept.over(proposals.proposed(document, order.copy.house.profile, due))
    typed = proposals.typed_in(document.parsed.front_matter)
    meta = typed.over(package.meta).over(usual)
    meta.slug, meta.date = meta.slug or usual.slug, meta.date or usual.date
    findings = [
        finding("meta.front_matter", field=name)
        for name, given in package.meta.model_dump(exclude_none=True).items()
        if getattr(typed, name) not in (None, given)
    ]
    findings += _settle_cover(meta, document, finder, is_a_persons=typed.cover is None)
    finder.note_those_unused()
    if order.kinds and meta.date and moment_of(meta.date) > max(due, order.now) + _A_MOMENT:
        findings.append(finding("meta.date", date=meta.date))
    if package.kept.slug not in (None, meta.slug):
        findings.append(finding("meta.slug", slug=package.kept.slug))
    findings += _what_front_matter_changes(document, set(order.kinds.values()))
    shortcodes = frozenset(filter(order.authorship.typed_shortcode, shortcodes_in(markdown)))
    whole = replace(document, meta=meta, shortcodes=shortcodes, css=order.copy.house.css)
    return whole, [*finder.findings, *findings]


def _what_front_matter_changes(document: Document, kinds: set[str]) -> Iterator[Finding]:
    """Only a repository is sent the front matter."""
    fields = fields_in(document.parsed.front_matter) or {}
    if "git" in kinds and str(fields.get("draft")).lower() == "true":
        yield finding("meta.draft")
    if kinds - {"git"} and fields.get("title", document.title) != document.title:
        yield finding("meta.title", title=document.title)


def _settle_cover(meta: Meta, document: Document, finder: PictureFinder, *, is_a_persons: bool) -> list[Finding]:
    name = plain_name(meta.cover) if meta.cover else ""
    if not name or not finder.find(name, is_a_persons=is_a_persons):
        meta.cover = meta.cover_alt = None
        return []
    in_the_text = next((image for image in document.images if name_at(image.address) == name), None)
    meta.cover, meta.cover_alt = name, meta.cover_alt or (in_the_text.text if in_the_text else "")
    return [] if meta.cover_alt or in_the_text else [finding("picture.alt", picture=name)]
