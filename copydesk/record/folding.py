"""The form in which text is stored for searching. Neither database folds all scripts alike, so it is done here."""

import re
import unicodedata

from anyascii import anyascii

_ACCENTS = re.compile("[\u0300-\u036f]")  # Not the marks of kana or of Indic scripts, which make other letters.
_SPELLED_IN_ASCII = re.compile("[\u00c0-\u024f\u2010-\u201f]")  # Letters such as ø and ł, dashes and curled quotes.


def search_form(text: str) -> str:
    """`Élodie`, `ELODIE` and `ｅｌｏｄｉｅ` all give `elodie`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _SPELLED_IN_ASCII.sub(lambda found: anyascii(found[0]), bare))
