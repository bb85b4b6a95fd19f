"""The form in which text is stored for searching. Neither database folds all scripts alike, so it is done here."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii
from sqlalchemy import Column, Connection, func, select

_ACCENTS = re.compile("[\u0300-\u036f]")  # Not the marks of kana or of Indic scripts, which make other letters.
_SPELLED_IN_ASCII = re.compile("[\u00c0-\u024f\u2010-\u201f]")  # Letters such as ø and ł, dashes and curled quotes.


def search_form(text: str) -> str:
    """`Élodie`, `ELODIE` and `ｅｌｏｄｉｅ` all give `elodie`."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _SPELLED_IN_ASCII.sub(lambda found: anyascii(found[0]), bare))


def spellings_of(db: Connection, column: Column[str], name: str) -> list[str]:
    """Those in an indexed column that are the whole name, in any case. It may lack accents, unless another's does."""
    known = _values_of(db, column)

    def spelled_alike(form: Callable[[str], str]) -> list[str]:
        return [spelling for spelling in known if form(spelling) == form(name.strip())]

    return spelled_alike(str.casefold) or spelled_alike(search_form)


def _values_of(db: Connection, column: Column[str]) -> list[str]:
    """It steps from each to the next in the column's index, where DISTINCT would read every row."""
    found = select(func.min(column).label("value")).cte(recursive=True)
    following = select(func.min(column)).where(column > found.c.value).scalar_subquery()
    found = found.union_all(select(following).where(found.c.value.is_not(None)))
    return [value for value in db.scalars(select(found.c.value)) if value is not None]
