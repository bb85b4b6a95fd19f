"""Which model a desk's judge uses, and where its files are."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from copydesk.desk import SETTINGS_FILE, Desk
from copydesk.errors import Unavailable

CONFIG, TOKENIZER, WEIGHTS = FILES = ("config.json", "tokenizer.json", "model.safetensors")

DEFAULT_REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
DEFAULT_GIGABYTES = 0.4
_DEFAULT_REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"  # The thresholds were chosen on these weights.
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    repository: str | None = None  # None for a folder of the user's own.

    @classmethod
    def of(cls, desk: Desk) -> "ModelFiles":
        named = desk.settings().judge.model
        if named and (folder := desk.home / os.path.expanduser(named)).is_dir():  # noqa: PTH111  It never raises.
            return cls(folder)
        repository = named or DEFAULT_REPOSITORY
        if not _REPOSITORY.fullmatch(repository):
            raise Unavailable(
                "bad_settings",
                f'judge.model in {SETTINGS_FILE} is "{named}", which is neither a folder nor a name such as '
                "OWNER/MODEL; mend it, or remove the key.",
            )
        return cls(user_cache_path("copydesk", appauthor=False) / "judge" / repository, repository)

    @property
    def name(self) -> str:
        return self.repository or str(self.folder)

    @property
    def revision(self) -> str | None:
        return _DEFAULT_REVISION if self.repository == DEFAULT_REPOSITORY else None

    @property
    def missing(self) -> list[str]:
        return [name for name in FILES if not (self.folder / name).is_file()]

    def check_complete(self) -> None:
        if not (missing := self.missing):
            return
        if self.repository:
            detail = f"The judge's model, {self.repository}, is not on this computer; run `copydesk judge` to get it."
        else:
            detail = f"The judge's folder, {self.folder}, lacks {', '.join(missing)}; copy all of the model into it."
        raise Unavailable("no_judge_model", detail)
