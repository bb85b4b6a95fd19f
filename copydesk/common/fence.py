"""The fence: every path that is written or read lies inside one root, and is a valid name on every system."""

import os
import re
import unicodedata
from collections.abc import Collection
from itertools import count
from pathlib import Path, PurePosixPath

import regex
from pathvalidate import is_valid_filename, sanitize_filename

from copydesk.common import limits
from copydesk.common.language import graphemes
from copydesk.common.text import CONTROL, excerpt
from copydesk.errors import Invalid

# File systems allow 255 bytes a name. This leaves room for a suffix, and for a folder on Windows.
_STEM_BYTES = 150
INDEX = "index"  # The stem of an article's file in a bundle, which is a folder that also holds its pictures.


def name_for(title: str, extension: str = ".md") -> str:
    """`What is CI/CD?` gives `What-is-CI-CD.md`."""
    words = regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", re.sub("['’]", "", title))
    stem = ""
    for grapheme in graphemes(unicodedata.normalize("NFC", "-".join(words))[:_STEM_BYTES]):
        if len((stem + grapheme).encode()) > _STEM_BYTES:
            break
        stem += grapheme
    return sanitize_filename(stem.rstrip("-") or "article", platform="universal") + extension


def folded(path: str) -> str:
    """macOS and Windows take names that differ only in case, or in Unicode form, for one file."""
    return unicodedata.normalize("NFC", path).casefold()


class Fence:
    def __init__(self, root: Path) -> None:
        self.root = root

    def admit(self, typed: str) -> str:
        """Checks a path that a person typed, and returns it as a plain path relative to the root."""
        text = typed.strip().replace("\\", "/")
        if not text:
            raise self._refusal(typed, "is empty")
        if CONTROL.search(text) or re.search("[\n\t]", text):
            raise self._refusal(typed, "holds a control character")
        path = Path(os.path.expanduser(text) if text.startswith("~/") else text)  # noqa: PTH111
        if path.parts[:1] == (self.root.name,):
            path = Path(*path.parts[1:])
        relative = self._inside(path, typed)
        if text.endswith("/"):
            raise self._refusal(typed, "names a folder")
        return self._as_on_disk(relative)

    def locate(self, relative: str) -> Path:
        """Returns the absolute form of an admitted path. It is checked again, since a link may have appeared."""
        if self._inside(Path(relative), relative) != relative:
            raise self._refusal(relative, "now leads somewhere else, through a link")
        return self._real_root / relative

    def free_name(self, relative: str, reserved: Collection[str] = ()) -> str:
        """The path itself or, if it is taken, the first of `name-2`, `name-3`, … that is not."""
        path = PurePosixPath(relative)
        on_disk, taken = set(map(folded, self._names_in(path.parent))), set(map(folded, reserved))
        candidates = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
        return next(
            str(each) for each in candidates if not (folded(each.name) in on_disk or folded(str(each)) in taken)
        )

    def free_bundle(self, relative: str, reserved: Collection[str] = ()) -> str:
        """Like `free_name`, for a file whose whole folder has to be new."""
        path = PurePosixPath(relative)
        folder = self.free_name(str(path.parent), [str(PurePosixPath(each).parent) for each in reserved])
        return f"{folder}/{path.name}"

    @property
    def _real_root(self) -> Path:
        return Path(os.path.realpath(self.root))

    def _inside(self, path: Path, typed: str) -> str:
        root = self._real_root
        target = Path(os.path.realpath(root / path))
        if target == root:
            raise self._refusal(typed, "is the root itself")
        if not target.is_relative_to(root):
            raise self._refusal(typed, "leads outside the root")
        relative = target.relative_to(root)
        if len(relative.parts) > limits.PATH_DEPTH:
            raise self._refusal(typed, f"is nested more than {limits.PATH_DEPTH} deep")
        for part in relative.parts:
            if not is_valid_filename(part, platform="universal", max_len=240):
                raise self._refusal(typed, "has a name that is too long, or that Windows does not allow")
        # os.path answers False for a folder it may not enter; the write then says why it failed.
        if os.path.lexists(target) and not os.path.isfile(target):  # noqa: PTH113
            raise self._refusal(typed, "exists and is not a regular file")
        for parent in relative.parents[:-1]:
            if os.path.lexists(root / parent) and not os.path.isdir(root / parent):  # noqa: PTH112
                raise self._refusal(typed, f"lies under {parent.as_posix()}, which is not a folder")
        return relative.as_posix()

    def _as_on_disk(self, relative: str) -> str:
        """`tea.md` means the `Tea.md` that is there, on Linux as it would on macOS."""
        path = PurePosixPath(relative)
        names = self._names_in(path.parent)
        twins = [] if path.name in names else [name for name in names if folded(name) == folded(path.name)]
        return self._inside(Path(path.parent, min(twins)), relative) if twins else relative

    def _names_in(self, folder: PurePosixPath) -> list[str]:
        try:
            return os.listdir(self.root / folder)  # noqa: PTH208
        except OSError:
            return []

    def _refusal(self, typed: str, why: str) -> Invalid:
        return Invalid(
            "path_refused",
            f'The path "{excerpt(typed, 120)}" {why}; name a file inside {self.root}.',
            root=str(self.root),
        )
