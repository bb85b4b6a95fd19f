"""What a person typed, as against what a model wrote. Only the first can make the desk read a file or run a code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote


@dataclass(frozen=True)
class Authorship:
    edits: Sequence[tuple[str, str]] = ()  # A text before and after a person changed it. Before a request is nothing.

    def typed_shortcode(self, shortcode: str) -> bool:
        return any(shortcode in after and shortcode not in before for before, after in self.edits)

    def named_picture(self, name: str) -> bool:
        spellings = "|".join(map(re.escape, {name, quote(name), name.replace(" ", "%20")}))
        whole = re.compile(rf"(?<![\w./-])(?:\./)?(?:{spellings})(?![\w-])", re.ASCII)
        return any(whole.search(after) and not whole.search(before) for before, after in self.edits)
