"""The keys of each kind of destination in `copydesk.toml`. A gate's digest covers them, so none is a secret."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from copydesk.common.addresses import is_loopback, web_address
from copydesk.models.fields import Strict


def _safe_for_a_secret(url: str) -> str:
    parts = urlsplit(web_address(url))
    if "@" in parts.netloc:
        raise ValueError("holds a user name or a password, which the record would keep; leave that out")
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise ValueError("must start with https://, since plain http would show the secret to the network")
    return url


def _repository(address: str) -> str:
    if address.lower().startswith(("http://", "https://")):
        return _safe_for_a_secret(address)
    if address.startswith("-") or re.match(r"\w+::|\w+://[^/]*:[^/]*@", address) or not address.isprintable():
        raise ValueError("must be a folder, or an https or ssh address with no password in it")
    return address


def _folder(typed: str) -> str:
    path = PurePosixPath(typed.replace("\\", "/").strip("/"))
    if not typed.isprintable() or any(part.lower() in ("..", ".git") for part in path.parts):
        raise ValueError('must be a folder inside the repository, such as "content/posts"')
    return "/".join(path.parts)


_Endpoint = Annotated[str, AfterValidator(_safe_for_a_secret)]
_Site = Annotated[_Endpoint, AfterValidator(web_address)]
_Variable = Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")]


class WordPressSettings(Strict):
    kind: Literal["wordpress"]
    url: _Site
    user: str = Field(min_length=1)
    password_env: _Variable
    status: Literal["draft", "publish"] = "draft"


class GitSettings(Strict):
    kind: Literal["git"]
    repository: Annotated[str, Field(min_length=1), AfterValidator(_repository)]
    branch: str = Field("main", pattern=r"^\w[\w./-]*$")
    folder: Annotated[str, AfterValidator(_folder)] = "content/posts"
    token_env: _Variable | None = None  # For https. Without it, git uses what the desk's account has set up.
    site_url: Annotated[str, AfterValidator(web_address)] | None = None  # Where the built folder is served.


class WeChatSettings(Strict):
    kind: Literal["wechat"]
    app_id: str = Field(min_length=1)
    secret_env: _Variable
    api_url: _Site = "https://api.weixin.qq.com"


class WebhookSettings(Strict):
    kind: Literal["webhook"]
    url: _Endpoint
    secret_env: _Variable


DestinationSettings = Annotated[
    WordPressSettings | GitSettings | WeChatSettings | WebhookSettings, Field(discriminator="kind")
]
