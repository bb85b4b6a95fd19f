"""A desk is a folder: its settings, its output and its record."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from dotenv import dotenv_values

from copydesk.common.decoding import decoded
from copydesk.common.fence import Fence
from copydesk.common.folder_identity import FollowedPath
from copydesk.errors import Unavailable
from copydesk.models.settings import Settings, parse_settings

SETTINGS_FILE = "copydesk.toml"
STATE_FOLDER = ".copydesk"
VARIABLE = re.compile(r"\$\{(\w+)}")
# Files are read at each use, and decoded and parsed again only when their bytes change.
_decoded = lru_cache(maxsize=32)(decoded)


def read_text(path: Path) -> str:
    """A file that a person saved, in whatever encoding their editor chose."""
    try:
        text = _decoded(path.read_bytes())
    except OSError as error:
        raise Unavailable("unreadable", f"Cannot read {path}: {error.strerror}.") from None
    if text is None:
        raise Unavailable("unreadable", f"{path} is not text; save it as UTF-8.")
    return text


@lru_cache(maxsize=8)
def _saved_variables(text: str) -> Mapping[str, str | None]:
    return dotenv_values(stream=io.StringIO(text), interpolate=False)


@dataclass(frozen=True)
class Desk:
    """Settings and variables are read at each use, so that a mended one reaches runs that are under way.

    So is `home`, which follows the folder if it is renamed. Keep the desk, and not a path that it gave.
    """

    home: FollowedPath = FollowedPath()  # noqa: RUF009
    environ: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False, compare=False)
    is_being_served: bool = field(default=False, repr=False, compare=False, kw_only=True)

    @classmethod
    def find(cls) -> "Desk":
        if home := os.environ.get("COPYDESK_HOME"):
            return cls(Path(home).expanduser().resolve())
        here = Path.cwd()
        desks = (f for f in (here, *here.parents) if (f / SETTINGS_FILE).is_file() or (f / STATE_FOLDER).is_dir())
        return cls(next(desks, here))

    @property
    def output(self) -> Fence:
        return Fence(self.home / "output")

    @property
    def sources(self) -> Fence:
        return Fence(self.home / "sources")

    @property
    def state(self) -> Path:
        return self.home / STATE_FOLDER

    @property
    def record_file(self) -> Path:
        return self.state / "copydesk.db"

    @property
    def temporal_file(self) -> Path:
        return self.state / "temporal.db"

    @property
    def database_url(self) -> str | None:
        return self.variables().get("COPYDESK_DATABASE_URL")

    @property
    def has_record(self) -> bool:
        return bool(self.database_url) or self.record_file.exists()

    @property
    def env_file(self) -> Path:
        return self.home / ".env"

    def to_serve(self) -> "Desk":
        """The same desk, made now and never again, so that deleting it cannot leave an empty one in its place."""
        self.folder()
        return replace(self, is_being_served=True)

    def gone(self) -> Unavailable:
        problem = f"The desk at {self.home} was deleted, or moved to another disk; start it where it is now."
        return Unavailable("desk_gone", problem)

    def folder(self, name: str = "") -> Path:
        """A folder under `.copydesk/`, made if need be. Only its owner may read drafts and logs."""
        if self.is_being_served and not self.state.is_dir():
            raise self.gone()
        try:
            if not self.is_being_served:
                self.state.mkdir(mode=0o700, parents=True, exist_ok=True)
            if name:
                (self.state / name).mkdir(exist_ok=True)
        except OSError as error:
            raise Unavailable(
                "desk_unwritable",
                f"Cannot make {self.state}: {error.strerror}; set COPYDESK_HOME to a folder you can write to.",
            ) from None
        return self.state / name

    def settings(self) -> Settings:
        path = self.home / SETTINGS_FILE
        return parse_settings(read_text(path) if path.exists() else "", str(path))

    def filled_in(self, text: str) -> str:
        """With each `${NAME}` replaced by its variable, so that settings need hold no secret."""

        def value(found: re.Match[str]) -> str:
            if found[1] not in (variables := self.variables()):
                raise Unavailable("bad_settings", f"{SETTINGS_FILE} uses {found[1]}, which is not set; add it to .env.")
            return variables[found[1]]

        return VARIABLE.sub(value, text)

    def variables(self) -> dict[str, str]:
        """`.env` under the real environment. A blank variable counts as unset."""
        text = read_text(self.env_file) if self.env_file.is_file() else ""
        pairs = (*_saved_variables(text).items(), *self.environ.items())
        return {name: value.strip() for name, value in pairs if value and value.strip()}
