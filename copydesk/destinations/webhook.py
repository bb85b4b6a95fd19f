"""A webhook, signed by the Standard Webhooks convention. Its receiver cannot be asked what it has."""

import base64
import hmac
import json
from datetime import datetime
from secrets import token_hex

from copydesk.common.addresses import public_form
from copydesk.common.clock import now
from copydesk.common.text import fingerprint, timestamp
from copydesk.destinations.destination import SENDING, AnswerLost, CannotKnow, Errand, NotDelivered, Packed, Sent
from copydesk.destinations.over_http import HttpDestination
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.html_writer import HtmlWriter
from copydesk.models.destinations import WebhookSettings

_PREFIX = "whsec_"


def signature(key: bytes, message_id: str, at: datetime, body: bytes) -> dict[str, str]:
    seconds = str(int(at.timestamp()))
    signed = base64.b64encode(hmac.digest(key, f"{message_id}.{seconds}.".encode() + body, "sha256")).decode()
    return {"webhook-id": message_id, "webhook-timestamp": seconds, "webhook-signature": f"v1,{signed}"}


class Webhook(HttpDestination[WebhookSettings]):
    place = ("url",)
    can_be_read = False

    @classmethod
    def pack(cls, document: Document) -> Packed:
        packed, writer = Packed.begin(document), HtmlWriter()
        packed.post.markdown = document.markdown
        packed.post.body = "\n".join(
            filter(None, (writer.blocks(document.body.children), writer.notes(document.notes)))
        )
        packed.attach_pictures_of(document)
        return packed

    async def check(self) -> str:
        """A signed message would start the receiver's flow, so only the connection is tried."""
        self._key()
        try:
            await self.request("HEAD", self.settings.url)
        except AnswerLost as error:
            if "status" not in error.params:  # Many receivers fail on any method but POST.
                raise
        return f"{public_form(self.settings.url)} answers, and the secret is well formed. No message was sent."

    async def send(self, errand: Errand) -> Sent:
        post = errand.post
        pictures = [
            each.model_dump() | {"base64": base64.b64encode(errand.contents[each.sha256]).decode()}
            for each in post.attachments
        ]
        article = {"title": post.title, "meta": post.meta.model_dump(), "markdown": post.markdown, "html": post.body}
        event = "article.corrected" if errand.remote_id else "article.published"
        return await self._post(errand, event, article | {"pictures": pictures})

    async def retract(self, errand: Errand) -> None:
        await self._post(errand, "article.retracted", {"title": errand.post.title, "reason": errand.reason})

    async def _post(self, errand: Errand, event: str, article: dict[str, object]) -> Sent:
        key, article_id = self._key(), errand.remote_id or errand.run
        if SENDING in errand.notes:
            raise self._cannot_know("the desk was stopped while it waited for the answer")
        approval = {"id": article_id, "run": errand.run, "digest": errand.digest, "approver": errand.approver}
        began = await errand.note("began", timestamp(now()))
        body = json.dumps({"type": event, "timestamp": began, "data": approval | article}, ensure_ascii=False).encode()
        message_id = f"msg_{fingerprint([errand.key, errand.post.model_dump()])[:32]}"
        headers = signature(key, message_id, now(), body) | {"Content-Type": "application/json"}
        this_try = token_hex(8)
        if await errand.note(SENDING, this_try) != this_try:
            raise self._cannot_know("another worker was sending it too")
        try:
            response = await self.request("POST", self.settings.url, content=body, headers=headers)
        except NotDelivered as failure:
            # A 500 is the receiver's own word that it failed. A gateway's 502 or 504 says nothing of it.
            if isinstance(failure, AnswerLost) and failure.params.get("status") != 500:
                raise self._cannot_know("it was sent, and no answer came") from None
            await errand.forget(SENDING)
            raise
        if not response.is_success:
            await errand.forget(SENDING)
            raise self._refusal_of(response.status_code, response.text[:200])
        return Sent(article_id)

    def _key(self) -> bytes:
        secret = self.secret(self.settings.secret_env)
        try:
            return base64.b64decode(secret.removeprefix(_PREFIX), validate=True)
        except ValueError:
            problem = f'{self.settings.secret_env} must be "{_PREFIX}" and Base64, as from `openssl rand -base64 32`'
            raise self.refusal("secret", problem) from None

    def _cannot_know(self, what_happened: str) -> NotDelivered:
        return self.refusal("unknown", f"the message may have arrived: {what_happened}", CannotKnow)

    def _refusal_of(self, status: int, said: str) -> NotDelivered:
        answered = f'the receiver answered {status}: "{said}"' if said.strip() else f"the receiver answered {status}"
        if status in (401, 403):
            return self.refusal("login", f"{answered}; give it the secret that is in {self.settings.secret_env}")
        if status == 413:
            return self.refusal("too_large", f"{answered}; raise its limit, or go back and add smaller pictures")
        return self.refusal("refused", f"{answered}; check its url, and that its flow is switched on")
