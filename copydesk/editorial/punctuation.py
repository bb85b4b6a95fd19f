"""A model's Chinese, with the half-width punctuation that it slips into made full-width, by AutoCorrect."""

import json
import threading

from copydesk.common.language import cjk_language
from copydesk.models.settings import Style

_SPACING = ("space-word",)
_NEVER = (
    *("space-punctuation", "space-bracket", "space-backticks", "space-dash", "space-dollar"),
    *("no-space-fullwidth", "no-space-fullwidth-quote", "halfwidth-word", "halfwidth-punctuation", "spellcheck"),
)
_ONE_AT_A_TIME = threading.Lock()  # The library has one configuration for the whole process.


def with_punctuation_mended(markdown: str, style: Style) -> str:
    if not (style.mend_punctuation or style.cjk_spacing) or cjk_language(markdown) != "Chinese":
        return markdown
    import autocorrect_py

    rules = dict.fromkeys(_NEVER, 0) | dict.fromkeys(_SPACING, int(style.cjk_spacing))
    config = {"rules": rules | {"fullwidth": int(style.mend_punctuation)}, "context": {"codeblock": 0}}
    with _ONE_AT_A_TIME:
        autocorrect_py.load_config(json.dumps(config))  # type: ignore[attr-defined]  # Its stubs leave it out.
        return str(autocorrect_py.format_for(markdown, "md"))
