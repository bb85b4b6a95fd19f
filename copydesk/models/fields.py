"""Field types for text that people send."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from copydesk import limits
from copydesk.text import one_line, without_controls

_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060\ufeff]")


class Strict(BaseModel):
    """Input in which a mistyped key is an error, so that it is never silently ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def _at_most(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            raise ValueError("is not valid Unicode; send it as UTF-8") from None
        if size > limit:
            raise ValueError(f"is {size:,} bytes and the limit is {limit:,}; shorten it")
        if "\0" in text:
            raise ValueError("holds a NUL character; send plain UTF-8 text")
        return text

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not _VISIBLE.search(without_controls(text)):
        raise ValueError("is empty; give it some text")
    return text


_FILLED = AfterValidator(_not_blank)
_ONE_LINE = AfterValidator(one_line)

Brief = Annotated[str, _at_most(limits.BRIEF_BYTES), _FILLED, AfterValidator(str.strip)]
Title = Annotated[str, _at_most(limits.TITLE_BYTES), _FILLED, _ONE_LINE]
Name = Annotated[str, _at_most(limits.NAME_BYTES), _FILLED, _ONE_LINE]
Content = Annotated[str, _at_most(limits.CONTENT_BYTES), _FILLED]
Reason = Annotated[str, _at_most(limits.REASON_BYTES), AfterValidator(str.strip)]
PathText = Annotated[str, _at_most(limits.PATH_BYTES)]
