"""WordPress, which has no idempotency key.

So a post is first made as a draft with a mark in it, by which a later try finds it. Only once its id is in the record
does it get its real content and status. A try that is killed can thus leave a draft, and never a second public post.
"""

import asyncio
from html import escape, unescape
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from copydesk.common.clock import now
from copydesk.common.text import latin_slug, timestamp
from copydesk.destinations import bodies
from copydesk.destinations.destination import (
    MARKUP,
    SENDING,
    Attachment,
    Errand,
    NotDelivered,
    Packed,
    Post,
    Reading,
    Sent,
)
from copydesk.destinations.wordpress.blocks import BlockWriter
from copydesk.destinations.wordpress.rest import RestApi
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.problems import findings_for, in_a_plain_title
from copydesk.editorial.pictures import SUFFIXES
from copydesk.models.fields import moment_of

_AS_STORED = {"context": "edit"}
_ANY_POST = {"status": "any", "per_page": 100, **_AS_STORED}
_SECONDS_IN_FLIGHT = 5  # How long a request whose sender has died is given to arrive.
_DAY = len("2027-03-04")
_POST = "post"


class WordPress(RestApi):
    place = ("url",)
    has_slugs = True

    @classmethod
    def pack(cls, document: Document) -> Packed:
        packed = Packed.begin(document)
        writer = BlockWriter(bodies.attaching(document, packed), document.shortcodes)
        packed.post.body = writer.post(document.body.children, document.notes)
        packed.attach_pictures_of(document)
        packed.findings += findings_for(in_a_plain_title(document))
        return packed

    async def check(self) -> str:
        await self._check_rights(uploads=True)
        makes = "publish posts" if self.settings.status == "publish" else "make drafts"
        return f'"{self.settings.user}" may {makes} and upload pictures at {self.settings.url}.'

    async def send(self, errand: Errand) -> Sent:
        post = errand.post
        account = await self._check_rights(uploads=bool(post.attachments))
        post_id = errand.remote_id or errand.notes.get(_POST) or await self._draft_of_an_earlier_try(errand)
        await self._check_slug(errand, post_id)
        fields = {"author": account} | await self._fields(errand)
        if post_id is None:
            await errand.note_anew(SENDING, timestamp(now()))
            marked = {"content": f"{fields['content']}\n<!-- {_mark(errand)} -->", "status": "draft"}
            made = await self.call("POST", "posts", json=fields | marked)
            post_id = await errand.note(_POST, str(made["id"]))
        # A draft that someone has published at the site is not taken back by its correction.
        status = {"status": "publish"} if self.settings.status == "publish" else {}
        sent = await self.call("POST", f"posts/{post_id}", json=fields | status)
        if not sent["categories"]:  # Any save gives it the site's default, which would later pass for an edit.
            await self.call("POST", f"posts/{post_id}", json={})
        if errand.remote_id is None:
            for twin in await self._marked_drafts(errand):
                await self.call("DELETE", f"posts/{twin}", {"force": "true"})
        return Sent(post_id, sent["link"])

    async def retract(self, errand: Errand) -> None:
        if await self.read(errand.remote_id or ""):
            await self.call("POST", f"posts/{errand.remote_id}", json={"status": "draft"})

    async def is_out(self, remote_id: str) -> bool:
        is_there = await self.read(remote_id) is not None
        return is_there and (await self.call("GET", f"posts/{remote_id}", _AS_STORED))["status"] != "draft"

    async def read(self, remote_id: str) -> Reading | None:
        try:
            there = await self.call("GET", f"posts/{remote_id}", _AS_STORED)
        except NotDelivered as refusal:
            if refusal.params.get("answer") == "rest_post_invalid_id":
                return None
            raise
        if there["status"] == "trash":
            return None
        reading = bodies.reading_of(there["content"]["raw"]) | {
            MARKUP: there["content"]["raw"],
            "title": unescape(there["title"]["raw"]),
            "description": unescape(there["excerpt"]["raw"]),
            "slug": unquote(there["slug"]),
            "tags": await self._names_of("tags", there["tags"]),
            "categories": await self._names_of("categories", there["categories"]),
            "author": (await self.call("GET", f"users/{there['author']}"))["name"].casefold(),
            "cover": "a picture" if there["featured_media"] else "none",
        }
        # Publishing a draft at the site is what its people are meant to do, and it changes these.
        if self.settings.status == "publish":
            reading |= {"status": there["status"], "day": there["date"][:_DAY], "date": f"{there['date_gmt']}Z"}
        return reading

    def expected(self, post: Post) -> Reading:
        meta = post.meta
        reading = bodies.reading_of(post.body) | {
            "title": post.title,
            "description": meta.description or "",
            "slug": meta.slug or "",
            "tags": _listed(meta.tags or []),
            "cover": "a picture" if meta.cover else "none",
        }
        if meta.categories:  # Otherwise WordPress gives its default.
            reading["categories"] = _listed(meta.categories)
        if meta.author:
            reading["author"] = meta.author.casefold()
        if self.settings.status == "publish" and meta.date:
            reading |= {"status": "publish", "day" if len(meta.date) == _DAY else "date": meta.date}
        return reading

    async def _check_rights(self, *, uploads: bool) -> int:
        """Gives the account's id. It comes before anything is made, so that a refusal leaves nothing behind."""
        user = await self.call("GET", "users/me", _AS_STORED)
        needed = {"edit_posts": "write posts"}
        needed |= {"publish_posts": "publish"} if self.settings.status == "publish" else {}
        needed |= {"upload_files": "upload pictures"} if uploads else {}
        if lacking := [right for capability, right in needed.items() if not user["capabilities"].get(capability)]:
            problem = f'the role of "{self.settings.user}" may not {" or ".join(lacking)}'
            raise self.refusal("role", f"{problem}; give that user the role of editor in WordPress")
        return int(user["id"])

    async def _check_slug(self, errand: Errand, own: str | None) -> None:
        """WordPress would silently add a number to it."""
        slug = errand.post.meta.slug
        # Only an editor is shown other people's posts as they are stored, so the public ones are asked for apart.
        found = [*await self.call("GET", "posts", {"slug": slug, **_ANY_POST})]
        found += await self.call("GET", "posts", {"slug": slug})
        for other in found:
            if str(other["id"]) != own and _mark(errand) not in other["content"].get("raw", ""):
                fix = "go back and choose another slug, or change that post's"
                raise self.refusal("slug", f'the slug "{slug}" is taken by {other["link"]}; {fix}', slug=slug)

    async def _draft_of_an_earlier_try(self, errand: Errand) -> str | None:
        if SENDING not in errand.notes:
            return None
        if not (found := await self._marked_drafts(errand)):
            await asyncio.sleep(_SECONDS_IN_FLIGHT - (now() - moment_of(errand.notes[SENDING])).total_seconds())
            found = await self._marked_drafts(errand)
        return await errand.note(_POST, str(min(found))) if found else None

    async def _marked_drafts(self, errand: Errand) -> list[int]:
        found = await self.call("GET", "posts", {"search": _mark(errand), **_ANY_POST})
        return [post["id"] for post in found if post["status"] == "draft" and _mark(errand) in post["content"]["raw"]]

    async def _fields(self, errand: Errand) -> dict[str, Any]:
        post, meta = errand.post, errand.post.meta
        media = {each.name: await self._uploaded(errand, each) for each in post.attachments}
        addresses = {each.sha256: media[each.name]["source_url"] for each in post.attachments}
        fields = {
            "title": escape(post.title, quote=False),
            "content": bodies.with_addresses(post.body, addresses),
            "excerpt": escape(meta.description or "", quote=False).replace("[", "&#91;"),
            "slug": meta.slug,
            "tags": [await self._term("tags", name) for name in meta.tags or []],
            "categories": [await self._term("categories", name) for name in meta.categories or []],
            "featured_media": media[meta.cover]["id"] if meta.cover else 0,
        }
        if meta.date:  # A day is one at the site, in its own time zone.
            fields |= {"date": f"{meta.date}T00:00:00"} if len(meta.date) == _DAY else {"date_gmt": meta.date}
        if meta.author and (author := await self._user_called(meta.author)):
            fields["author"] = author
        return fields

    async def _uploaded(self, errand: Errand, picture: Attachment) -> dict[str, Any]:
        """Its name holds its hash, so that it is found again, by a correction too."""
        stem = f"{latin_slug(PurePosixPath(picture.name).stem, 40) or 'picture'}-{picture.sha256[:16]}"
        there: list[dict[str, Any]] = await self.call("GET", "media", {"slug": stem})
        if there:
            return there[0]
        disposition = f'attachment; filename="{stem}{SUFFIXES[picture.media_type]}"'
        headers = {"Content-Type": picture.media_type, "Content-Disposition": disposition}
        about, content = {"slug": stem, "alt_text": picture.alt[:500]}, errand.contents[picture.sha256]
        try:
            made: dict[str, Any] = await self.call("POST", "media", about, content=content, headers=headers)
        except NotDelivered as refusal:
            if refusal.params["why"] != "too_large":
                raise
            problem = f'the picture "{picture.name}", of {len(content):,} bytes, is too large for this WordPress'
            fix = "go back and add a smaller copy, or raise the site's upload limit"
            raise self.refusal("too_large", f"{problem}; {fix}") from None
        return made

    async def _term(self, taxonomy: str, name: str) -> int:
        """It is looked for first, since an author may use a category and may not make one."""
        for term in await self.call("GET", taxonomy, {"search": escape(name, quote=False), "per_page": 100}):
            if unescape(term["name"]).casefold() == name.casefold():
                return int(term["id"])
        try:
            return int((await self.call("POST", taxonomy, json={"name": escape(name, quote=False)}))["id"])
        except NotDelivered as refusal:
            if refusal.params.get("answer") == "term_exists":
                return int(refusal.params["term"])
            if refusal.params["why"] == "role":
                problem = f'"{self.settings.user}" may not add "{name}" to the site\'s {taxonomy}'
                raise self.refusal("role", f"{problem}; add it in WordPress, or make that user an editor") from None
            raise

    async def _names_of(self, taxonomy: str, ids: list[int]) -> str:
        terms = await self.call("GET", taxonomy, {"include": ",".join(map(str, ids)), "per_page": 100}) if ids else []
        return _listed([unescape(term["name"]) for term in terms])

    async def _user_called(self, name: str) -> int | None:
        """If there is none, the post is the account's own, and reading it back says so."""
        users = await self.call("GET", "users", {"search": name, "who": "authors", "per_page": 100})
        return next((user["id"] for user in users if name.casefold() in (user["name"].casefold(), user["slug"])), None)


def _mark(errand: Errand) -> str:
    return f"copydesk{errand.key}"


def _listed(names: list[str]) -> str:
    return ", ".join(sorted(name.casefold() for name in names))
