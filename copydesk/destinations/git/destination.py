"""A git repository that Hugo, or its like, builds. A post is one commit, and its id is that commit and its page."""

import asyncio
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import quote

from copydesk.common.addresses import public_form
from copydesk.common.clock import now
from copydesk.common.text import excerpt, sha256
from copydesk.destinations.destination import (
    SENDING,
    Destination,
    Errand,
    NotDelivered,
    Packed,
    Post,
    Reading,
    Sent,
    TryAgain,
)
from copydesk.destinations.git.checkout import Checkout, GitFailed
from copydesk.editorial.formats.document import Document
from copydesk.editorial.formats.render import render_document
from copydesk.models.destinations import GitSettings

_INDEX = "index.md"
_OVERTAKEN = re.compile(r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value")
_DOWN = re.compile(r"Could not resolve|Connection|Failed to connect|timed out|hung up|error: 5\d\d")
_NOT_LET_IN = re.compile(r"Authentication failed|Permission denied|could not read Username|error: 40[13]|Host key")
_WORK_TREE = re.compile(r"Working directory has|Could not update working tree")

# One worker's deliveries take turns, since all but one of several pushes at once would fail.
_TURNS: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)


class Git(Destination[GitSettings]):
    place = ("repository", "branch")
    has_slugs = True

    @classmethod
    def pack(cls, document: Document) -> Packed:
        packed, page = Packed.begin(document), render_document(document, "hugo", now())
        packed.post.markdown, packed.findings = page.content.decode(), page.findings
        packed.attach_pictures_of(document)
        return packed

    async def check(self) -> str:
        async with self._checkout() as checkout:
            await checkout.push(await checkout.commit({}, [], "Never pushed", "copydesk"), only_tries=True)
        return f"{self._shown} would take a push to {self.settings.branch}."

    async def send(self, errand: Errand) -> Sent:
        page = self._page_for(errand.post)
        async with self._checkout() as checkout:
            if (commit := await checkout.commit_with(_trailer_of(errand))) is None:
                own = await _files_of(checkout, _page_in(errand.remote_id)) if errand.remote_id else []
                if await checkout.commit_with(errand.key):  # It arrived unnoticed, before a new yes changed the post.
                    own += await _files_of(checkout, errand.notes.get(SENDING, page))
                await self._check_slug(checkout, errand.post, own)
                files = {page: errand.post.markdown.encode()}
                for each in errand.post.attachments:
                    files[str(PurePosixPath(page).parent / each.name)] = errand.contents[each.sha256]
                verb = "Correct" if errand.remote_id else "Publish"
                commit = await checkout.commit(files, own, _message(verb, errand), _author_of(errand))
                await errand.note_anew(SENDING, page)
                await checkout.push(commit)
        site, slug = self.settings.site_url, errand.post.meta.slug or ""
        return Sent(f"{commit}:{page}", site and f"{site}/{quote(slug)}/")

    async def retract(self, errand: Errand) -> None:
        async with self._checkout() as checkout:
            if own := await _files_of(checkout, _page_in(errand.remote_id or "")):
                await checkout.push(await checkout.commit({}, own, _message("Retract", errand), _author_of(errand)))

    async def read(self, remote_id: str) -> Reading | None:
        page = _page_in(remote_id)
        async with self._checkout() as checkout:
            files = {path: await checkout.content_of(path) for path in await _files_of(checkout, page)}
        if page not in files:
            return None
        text, folder = files.pop(page).decode(errors="replace"), PurePosixPath(page).parent
        beside = {str(PurePosixPath(path).relative_to(folder)): sha256(content) for path, content in files.items()}
        return {"text": text, "files": _listed(beside)}

    def expected(self, post: Post) -> Reading:
        return {"text": post.markdown, "files": _listed({each.name: each.sha256 for each in post.attachments})}

    def _page_for(self, post: Post) -> str:
        name = f"{post.meta.slug}/{_INDEX}" if post.attachments else f"{post.meta.slug}.md"
        return str(PurePosixPath(self.settings.folder, name))

    async def _check_slug(self, checkout: Checkout, post: Post, own: list[str]) -> None:
        stem = str(PurePosixPath(self.settings.folder, post.meta.slug or ""))
        if others := [path for path in await checkout.paths(f"{stem}.md", stem) if path not in own]:
            problem = f'the slug "{post.meta.slug}" is taken by {others[0]}; go back and choose another'
            raise self.refusal("slug", problem, slug=post.meta.slug)

    @property
    def _shown(self) -> str:
        return public_form(self.settings.repository) if "://" in self.settings.repository else self.settings.repository

    @asynccontextmanager
    async def _checkout(self) -> AsyncIterator[Checkout]:
        repository = self.settings.repository
        if not re.match(r"\w+://|[^/\\]{2,}:", repository):  # A folder, which may be relative to the desk.
            repository = str(self.desk.home / Path(repository).expanduser())  # noqa: ASYNC240
        async with _TURNS[repository]:
            with TemporaryDirectory(prefix="copydesk-git-", ignore_cleanup_errors=True) as folder:
                checkout = Checkout(Path(folder), repository, self.settings.branch, self._login())
                try:
                    await checkout.fetch()
                    yield checkout
                except GitFailed as failure:
                    raise self._refusal_for(str(failure)) from None

    def _login(self) -> dict[str, str]:
        """In variables, since every user of this computer can read a command's arguments."""
        if self.settings.token_env is None:
            return {}
        login = b64encode(f"x-access-token:{self.secret(self.settings.token_env)}".encode()).decode()
        self._secrets.append(login)
        header = {"GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}"}
        return {"GIT_CONFIG_COUNT": "1", **header}

    def _refusal_for(self, said: str) -> NotDelivered:
        problem = f"{self._shown} cannot be used ({excerpt(said, 400)})"
        if _NOT_LET_IN.search(said):
            return self.refusal("login", f"{problem}; check its token_env, or the ssh key of the desk's account")
        if _WORK_TREE.search(said):
            return self.refusal("refused", f"{problem}; commit or stash the changes in its work tree")
        if _OVERTAKEN.search(said) or _DOWN.search(said):
            return self.refusal("down", f"{problem}; check that it is up", TryAgain)
        return self.refusal("refused", f"{problem}; check its repository and branch, and that it takes pushes")


def _page_in(remote_id: str) -> str:
    return remote_id.partition(":")[2]


async def _files_of(checkout: Checkout, page: str) -> list[str]:
    path = PurePosixPath(page)
    return await checkout.paths(str(path.parent) if path.name == _INDEX else page)


def _listed(hashes: dict[str, str]) -> str:
    return "\n".join(f"{name} {digest[:12]}" for name, digest in sorted(hashes.items()))


def _trailer_of(errand: Errand) -> str:
    return f"Copydesk-Delivery: {errand.key}-{errand.digest[:12]}"


def _author_of(errand: Errand) -> str:
    """Git refuses a name that is only punctuation."""
    return errand.approver if re.search(r"\w", errand.approver) else "copydesk"


def _message(verb: str, errand: Errand) -> str:
    """The approver's reason is the desk's own business, and a repository may be public."""
    trailers = [f"Approved-by: {errand.approver}", f"Copydesk-Digest: {errand.digest}", _trailer_of(errand)]
    return "\n".join([f"{verb}: {excerpt(errand.post.title, 100)}", "", *trailers, ""])
