"""One branch of a repository, fetched into a temporary folder. It has no work tree, so no link is ever followed."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

_SECONDS = 300
_DEPTH = "200"  # A commit of an earlier try is looked for this far back.
# These would point git at the repository of whoever started the desk.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OPENAI_", "COPYDESK_", "TEMPORAL_")
# A push to a folder whose branch is checked out then brings its files up to date too, unless someone has changed them.
_INTO_A_WORK_TREE = "--receive-pack=git -c receive.denyCurrentBranch=updateInstead receive-pack"


class GitFailed(Exception):
    """With what git said."""


@dataclass
class Checkout:
    folder: Path
    repository: str
    branch: str
    variables: Mapping[str, str]
    tip: str | None = None  # None in a repository with no commit.

    async def fetch(self) -> None:
        await self._git("init", "--quiet", "--bare")
        branches = (await self._git("ls-remote", "--heads", "--", self.repository)).decode(errors="replace").split()
        if f"refs/heads/{self.branch}" in branches:
            await self._git("fetch", "--quiet", "--depth", _DEPTH, "--", self.repository, f"refs/heads/{self.branch}")
            self.tip = await self._line("rev-parse", "FETCH_HEAD")
        elif branches:
            names = ", ".join(name.removeprefix("refs/heads/") for name in branches[1:20:2])
            raise GitFailed(f'it has no branch "{self.branch}", only {names}')

    async def commit_with(self, trailer: str) -> str | None:
        if self.tip is None:
            return None
        return await self._line("log", "-1", "--format=%H", "--fixed-strings", f"--grep={trailer}", self.tip) or None

    async def paths(self, *under: str) -> list[str]:
        if self.tip is None:
            return []
        listed = await self._git("ls-tree", "-r", "-z", "--name-only", self.tip, "--", *under)
        return list(filter(None, listed.decode(errors="replace").split("\0")))

    async def content_of(self, path: str) -> bytes:
        return await self._git("cat-file", "blob", f"{self.tip}:{path}")

    async def commit(self, files: Mapping[str, bytes], removed: list[str], message: str, author: str) -> str:
        await self._git("read-tree", self.tip or "--empty")
        entries = [f"0 {'0' * 40}\t{path}" for path in removed]
        for path, content in files.items():
            entries.append(f"100644 {await self._line('hash-object', '-w', '--stdin', given=content)}\t{path}")
        await self._git("update-index", "-z", "--index-info", given="".join(f"{each}\0" for each in entries).encode())
        tree, parent = await self._line("write-tree"), ["-p", self.tip] if self.tip else []
        people = ["-c", "user.name=copydesk", "-c", "user.email=copydesk@localhost", "-c", f"author.name={author}"]
        return await self._line(*people, "commit-tree", tree, *parent, given=message.encode())

    async def push(self, commit: str, *, only_tries: bool = False) -> None:
        """It is never forced, so it fails if anyone has pushed since the fetch."""
        options = [_INTO_A_WORK_TREE] if await asyncio.to_thread(Path(self.repository).is_dir) else []
        options += ["--dry-run"] if only_tries else []
        await self._git("push", "--quiet", *options, "--", self.repository, f"{commit}:refs/heads/{self.branch}")

    async def _line(self, *arguments: str, given: bytes = b"") -> str:
        return (await self._git(*arguments, given=given)).decode().strip()

    async def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        own = {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C", **self.variables}
        try:
            process = await asyncio.create_subprocess_exec(
                *("git", "--git-dir", str(self.folder), *arguments),
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                env=inherited | own,
                start_new_session=True,  # With no terminal, ssh fails instead of asking for a password.
            )
        except FileNotFoundError:
            raise GitFailed("git is not installed where the worker runs") from None
        try:
            out, said = await asyncio.wait_for(process.communicate(given), _SECONDS)
        except TimeoutError:
            raise GitFailed("Connection timed out") from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            raise GitFailed(said.decode(errors="replace"))
        return out
