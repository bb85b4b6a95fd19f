"""The languages that pages and notices are shown in. English is the source; the others are gettext catalogues."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from typing import Literal

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

Language = Literal["en", "zh"]


@cache
def translations(language: Language) -> NullTranslations:
    """Compiled when first needed, so that a clone has no build step."""
    if language == "en":
        return NullTranslations()
    compiled = io.BytesIO()
    with files("copydesk.common").joinpath(f"locale/{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
