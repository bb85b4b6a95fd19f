"""The draft box of a WeChat official account. A person then publishes the draft, in WeChat itself."""

import asyncio
import json
from datetime import timedelta
from typing import Any

from copydesk.common.clock import now
from copydesk.common.text import excerpt, fingerprint, timestamp
from copydesk.destinations import bodies
from copydesk.destinations.destination import (
    MARKUP,
    SENDING,
    AnswerLost,
    Attachment,
    CannotKnow,
    Errand,
    NotDelivered,
    Packed,
    Post,
    Reading,
    Sent,
    TryAgain,
)
from copydesk.destinations.over_http import HttpDestination
from copydesk.editorial.formats import problems, wechat
from copydesk.editorial.formats.document import Document
from copydesk.editorial.pictures import SUFFIXES, PictureBytes
from copydesk.models.destinations import WeChatSettings
from copydesk.models.fields import moment_of
from copydesk.models.findings import finding

_KINDS_OF_PICTURE = ("image/jpeg", "image/png")
_PICTURE_BYTES = 1_000_000
_LIMITS = {"title": 32, "author": 16, "description": 120}
_PAGE, _PAGES_SEARCHED = 20, 5
_SECONDS_IN_FLIGHT = 5
# After this long, a draft that is not in the box may have been there, and been published from it.
_SURE_FOR = timedelta(minutes=10)
_CLOCKS_MAY_DIFFER = 300

_STALE_TOKEN = (40001, 40014, 42001)
_BUSY = (-1, 45011)
_NO_SUCH_MEDIA = 40007
_FIXES = {
    **dict.fromkeys((40001, 40125, 41004), ("login", "the secret is wrong; copy the AppSecret into {secret_env}")),
    **dict.fromkeys((40013, 41002), ("login", "the app_id is wrong; copy the account's AppID into the settings")),
    40164: ("login", "this computer's address is not on the account's IP allowlist; add it there"),
    40243: ("login", "the secret is frozen; unfreeze it in the account's developer settings"),
    48001: ("role", "this account may not use the draft API; have the account verified"),
    45009: ("refused", "the account has used today's calls; try again tomorrow"),
    **dict.fromkeys((40006, 40009, 45001), ("too_large", "a picture is too large; go back and add a smaller copy")),
    40005: ("refused", "a picture is of a kind that it does not take; go back and add a JPEG"),
    45002: ("refused", "the body is too long; go back and shorten it"),
    45003: ("refused", "the title is too long; go back and shorten it"),
    45004: ("refused", "the description is too long; go back and shorten it"),
    45110: ("refused", "the author's name is too long; go back and shorten it"),
}


class WeChat(HttpDestination[WeChatSettings]):
    place = ("app_id",)
    _token: str | None = None

    @classmethod
    def pack(cls, document: Document) -> Packed:
        packed = Packed.begin(document)

        def fitted(found: PictureBytes) -> PictureBytes:
            if (copy := found.fitted(_KINDS_OF_PICTURE, _PICTURE_BYTES)) is not found:
                packed.findings.append(finding("picture.converted", picture=found.picture.name))
            return copy

        address_of = bodies.attaching(document, packed, fitted)
        packed.post.body = wechat.wechat_body(document, address_of)
        if above := document.cover_above_the_text:
            address_of(above.children[0])
        elif document.cover is None:
            packed.findings.append(finding("destination.cover"))
        fields = {"title": document.title, "author": document.meta.author or "", "description": document.description}
        packed.findings += [
            finding("destination.limit", field=name, length=len(fields[name]), limit=limit)
            for name, limit in _LIMITS.items()
            if len(fields[name]) > limit
        ]
        left_out = [*problems.in_a_plain_title(document), *problems.images(document, "format.wechat_image")]
        packed.findings += [*wechat.if_too_long(packed.post.body), *problems.findings_for(left_out)]
        return packed

    async def check(self) -> str:
        box = await self._call("draft/batchget", {"offset": 0, "count": 1, "no_content": 1})
        return f"The draft box of {self.settings.app_id} answers, and holds {box.get('total_count', 0):,}."

    async def send(self, errand: Errand) -> Sent:
        if not errand.post.meta.cover:
            raise self.refusal("cover", "WeChat takes no draft without a cover; go back and add one")
        article = await self._article(errand)
        if draft := errand.remote_id or errand.notes.get("draft") or await self._draft_of_an_earlier_try(errand):
            await self._call("draft/update", {"media_id": draft, "index": 0, "articles": article})
            return Sent(draft)
        await errand.note_anew(SENDING, f"{timestamp(now())} {_known_by(self.expected(errand.post))}")
        try:
            added = await self._call("draft/add", {"articles": [article]})
        except NotDelivered as failure:
            if not isinstance(failure, AnswerLost):
                await errand.forget(SENDING)
            raise
        return Sent(await errand.note("draft", added["media_id"]))

    async def retract(self, errand: Errand) -> None:
        if await self.read(errand.remote_id or ""):
            await errand.note("deleting", timestamp(now()))
            await self._call("draft/delete", {"media_id": errand.remote_id})
        elif "deleting" not in errand.notes:
            problem = "the draft has left the box, so it may be published; take it down in WeChat itself"
            raise self.refusal("by_hand", problem, CannotKnow)

    async def read(self, remote_id: str) -> Reading | None:
        try:
            return _reading_of((await self._call("draft/get", {"media_id": remote_id}))["news_item"][0])
        except NotDelivered as refusal:
            if refusal.params.get("errcode") == _NO_SUCH_MEDIA:
                return None
            raise

    def expected(self, post: Post) -> Reading:
        # With no description, WeChat takes the text's first words.
        described = {"description": post.meta.description} if post.meta.description else {}
        return bodies.reading_of(post.body) | {"title": post.title, "author": post.meta.author or ""} | described

    async def _article(self, errand: Errand) -> dict[str, str]:
        post = errand.post
        in_the_body = [each for each in post.attachments if each.sha256 in bodies.pictures_in(post.body)]
        addresses = {each.sha256: await self._upload(errand, each, "media/uploadimg", "url") for each in in_the_body}
        cover = next(each for each in post.attachments if each.name == post.meta.cover)
        return {
            "title": post.title,
            "author": post.meta.author or "",
            "digest": post.meta.description or "",
            "content": bodies.with_addresses(post.body, addresses),
            "thumb_media_id": await self._upload(errand, cover, "material/add_material", "media_id"),
        }

    async def _upload(self, errand: Errand, picture: Attachment, route: str, wanted: str) -> str:
        if (noted := errand.notes.get(note := f"{wanted} {picture.sha256}")) is not None:
            return noted
        file = (picture.sha256[:16] + SUFFIXES[picture.media_type], errand.contents[picture.sha256], picture.media_type)
        return await errand.note(note, (await self._call(route, files={"media": file}))[wanted])

    async def _draft_of_an_earlier_try(self, errand: Errand) -> str | None:
        if SENDING not in errand.notes:
            return None
        time, _, wanted = errand.notes[SENDING].partition(" ")
        began = moment_of(time)
        await asyncio.sleep(_SECONDS_IN_FLIGHT - (now() - began).total_seconds())
        for page in range(_PAGES_SEARCHED):
            items = (await self._call("draft/batchget", {"offset": page * _PAGE, "count": _PAGE})).get("item") or []
            for item in items:
                there = _reading_of(item["content"]["news_item"][0])
                is_new = item.get("update_time", began.timestamp()) >= began.timestamp() - _CLOCKS_MAY_DIFFER
                if is_new and _known_by(there) == wanted:
                    return await errand.note("draft", item["media_id"])
            if len(items) < _PAGE:
                break
        if now() - began > _SURE_FOR:
            problem = "the draft may have arrived: no answer came, and it is not in the box, or no longer"
            raise self.refusal("unknown", problem, CannotKnow)
        return None

    async def _call(self, route: str, body: object = None, files: dict[str, Any] | None = None) -> dict[str, Any]:
        for is_fresh in (False, True):
            if is_fresh or self._token is None:
                self._token = await self._new_token()
            query = {"access_token": self._token, **({"type": "image"} if route.startswith("material") else {})}
            answer = await self._post(route, query, body, files)
            if answer.get("errcode") not in _STALE_TOKEN:
                break
        return self._unless_refused(answer)

    async def _new_token(self) -> str:
        """The stable kind, which keeps the secret out of the address, and leaves other programs' tokens valid."""
        login = {"appid": self.settings.app_id, "secret": self.secret(self.settings.secret_env)}
        answer = await self._post("stable_token", {}, {"grant_type": "client_credential", **login})
        token: str = self._unless_refused(answer)["access_token"]
        self._secrets.append(token)
        return token

    async def _post(
        self, route: str, query: dict[str, str], body: object, files: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        # WeChat would show an escaped character, such as \u8336, as those six letters.
        as_json = {"content": json.dumps(body, ensure_ascii=False), "headers": {"Content-Type": "application/json"}}
        options: dict[str, Any] = {"files": files} if files else as_json
        only_reads = route in ("stable_token", "draft/get", "draft/batchget")
        url = f"{self.settings.api_url}/cgi-bin/{route}"
        response = await self.request("POST", url, params=query, only_reads=only_reads, **options)
        try:
            return dict(json.loads(response.content))
        except (ValueError, TypeError):
            problem = f"{self.settings.api_url} answered {response.status_code}, and not as WeChat does; check api_url"
            raise self.refusal("address", problem) from None

    def _unless_refused(self, answer: dict[str, Any]) -> dict[str, Any]:
        """WeChat refuses with HTTP 200 and an `errcode`."""
        if not (code := answer.get("errcode")):
            return answer
        said = f'WeChat answered {code}, "{excerpt(str(answer.get("errmsg")), 300)}"'
        if code in _BUSY:
            raise self.refusal("down", f"{said}: it is busy; try again later", TryAgain)
        why, fix = _FIXES.get(code, ("refused", "look that code up in its documentation"))
        raise self.refusal(why, f"{said}: {fix.format(secret_env=self.settings.secret_env)}", errcode=code)


def _reading_of(article: dict[str, Any]) -> Reading:
    fields = {"title": article["title"], "author": article.get("author", ""), "description": article.get("digest", "")}
    return bodies.reading_of(article["content"]) | fields | {MARKUP: article["content"]}


def _known_by(reading: Reading) -> str:
    """WeChat gives a draft no key of ours, and rewrites its markup."""
    return fingerprint([reading["title"], "".join(reading["text"].split())])
