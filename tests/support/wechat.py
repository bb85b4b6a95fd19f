"""A mock of WeChat's draft box, after its documentation: each refusal is HTTP 200 with an `errcode`."""

import json
import re
import time
from email import message_from_bytes
from itertools import count
from urllib.parse import parse_qs, urlsplit

APP_ID, SECRET = "wx0123", "wechat-s3cret-0123456789"
_LIMITS = {"title": (32, 45003), "author": (16, 45110), "digest": (128, 45004), "content": (19_999, 45002)}


def _refused(code, said):
    return {"errcode": code, "errmsg": said}


class DraftBox:
    """It is the `reply` of a `WebService`."""

    def __init__(self):
        self.drafts, self.pictures, self.tokens = {}, {}, set()
        self._numbers = count(1)

    def __call__(self, request):
        address = urlsplit(request.path)
        route = address.path.removeprefix("/cgi-bin/").replace("/", "_")
        if route != "stable_token" and parse_qs(address.query)["access_token"][0] not in self.tokens:
            return 200, _refused(42001, "access_token expired")
        return 200, getattr(self, route)(request)

    def stable_token(self, request):
        if request.json != {"grant_type": "client_credential", "appid": APP_ID, "secret": SECRET}:
            return _refused(40125, "invalid appsecret")
        self.tokens.add(token := f"wechat-token-{next(self._numbers)}")
        return {"access_token": token, "expires_in": 7200}

    def media_uploadimg(self, request):
        file = _file_in(request)
        if file.get_content_type() not in ("image/jpeg", "image/png"):
            return _refused(40005, "invalid file type")
        if len(content := file.get_payload(decode=True)) > 1024 * 1024:
            return _refused(40009, "invalid image size")
        self.pictures[url := f"http://mmbiz.qpic.cn/{next(self._numbers)}"] = content
        return {"url": url}

    def material_add_material(self, request):
        assert "type=image" in request.path
        self.pictures[media := f"media-{next(self._numbers)}"] = _file_in(request).get_payload(decode=True)
        return {"media_id": media}

    def draft_add(self, request):
        return self._store(f"draft-{next(self._numbers)}", request, request.json["articles"][0])

    def draft_update(self, request):
        if request.json["media_id"] not in self.drafts:
            return _refused(40007, "invalid media_id")
        return self._store(request.json["media_id"], request, request.json["articles"])

    def _store(self, media, request, article):
        assert not re.search(rb"\\u[0-9a-f]{4}", request.body), "WeChat shows such an escape as it is"
        if article["thumb_media_id"] not in self.pictures:
            return _refused(40007, "invalid media_id")
        if over := [code for name, (most, code) in _LIMITS.items() if len(article[name]) > most]:
            return _refused(over[0], "size out of limit")
        own_pictures_only = re.sub(r'<img src="(?!http://mmbiz)[^>]*>', "", article["content"])
        self.drafts[media] = article | {"content": own_pictures_only.replace("<img src", "<img data-src")}
        return {"media_id": media}

    def draft_get(self, request):
        draft = self.drafts.get(request.json["media_id"])
        return {"news_item": [draft]} if draft else _refused(40007, "invalid media_id")

    def draft_delete(self, request):
        del self.drafts[request.json["media_id"]]
        return _refused(0, "ok")

    def draft_batchget(self, request):
        items = [
            {"media_id": media, "content": {"news_item": [draft]}, "update_time": int(time.time())}
            for media, draft in self.drafts.items()
        ]
        asked = json.loads(request.body)
        return {"total_count": len(items), "item": items[asked["offset"] :][: asked["count"]]}


def _file_in(request):
    form = message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body)
    (file,) = form.get_payload()
    assert file.get_param("name", header="Content-Disposition") == "media"
    return file
