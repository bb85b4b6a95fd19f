"""The form in which text is stored for searching. Neither database folds all scripts alike, so it is done here."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii
from sqlalchemy import ColumnElement, Connection, select

_ACCENTS = re.compile("[\u0300-\u036f]")  # Not the marks of kana or of Indic scripts, which make other letters.
_SPELLED_IN_ASCII = re.compile("[\u00c0-\u024f\u2010-\u201f]")  # Letters such as ø and ł, dashes and curled quotes.


def search_form(text: str) -> str:
    """`Élodie`, `ELODIE` and `ｅｌｏｄｉｅ` all give `elodie`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _SPELLED_IN_ASCII.sub(lambda found: anyascii(found[0]), bare))


def is_account(db: Connection, column: ColumnElement[str], name: str) -> ColumnElement[bool]:
    """The whole name, in any case. Its accents may be left out, unless that is another account's name."""
    known = db.scalars(select(column).where(column.is_not(None)).distinct()).all()

    def spelled_alike(form: Callable[[str], str]) -> list[str]:
        return [spelling for spelling in known if form(spelling) == form(name.strip())]

    return column.in_(spelled_alike(str.casefold) or spelled_alike(search_form))
