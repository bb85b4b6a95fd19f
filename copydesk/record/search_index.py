"""Finds the runs that may hold some words, without reading every run.

A search matches any part of a word, and Chinese has no spaces. So a run is indexed by its grams: each stretch of one to
three characters in what is searched of it. SQLite keeps them in FTS5, and PostgreSQL in a GIN index.
"""

import zlib
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, Select, column, select, table, text

from copydesk.record.tables import given, runs, search_grams

_LONGEST_GRAM = 3
_MOST_ASKED_FOR = 24  # Of one search's grams. More would narrow nothing.

_GET = select(runs.c.seq, search_grams.c.grams).outerjoin(search_grams, search_grams.c.seq == runs.c.seq)
_OF_A_RUN = _GET.where(*given(runs, "id"))
_INSERT, _UPDATE = search_grams.insert(), search_grams.update().where(*given(search_grams, "seq"))
_POSTINGS = table("search_postings", column("rowid"))  # Triggers keep it in step, in SQLite.


def grams_in(searched: str) -> set[str]:
    sizes = range(1, _LONGEST_GRAM + 1)
    return _hashed({gram for word in set(searched.split()) for size in sizes for gram in _stretches(word, size)})


def _stretches(word: str, size: int) -> list[str]:
    return [word[start : start + size] for start in range(len(word) - size + 1)]


def _hashed(grams: Iterable[str]) -> set[str]:
    """Both databases take a hash for one word, whatever signs the gram has."""
    return {f"{zlib.crc32(gram.encode(errors='replace')) >> 8:x}" for gram in grams}


def add(db: Connection, run: str, searched: str) -> None:
    """`searched` is in its search form. The grams of an earlier title stay, and only make the run a candidate."""
    row = db.execute(_OF_A_RUN, {"its_id": run}).one()
    known = set((row.grams or "").split())
    if new := grams_in(searched) - known:
        grams = " ".join(known | new)
        if row.grams is None:
            db.execute(_INSERT, {"seq": row.seq, "run": run, "grams": grams})
        else:
            db.execute(_UPDATE, {"its_seq": row.seq, "grams": grams})


def candidates(db: Connection, words: Sequence[str]) -> Select[int]:
    """The `seq` of each run that has all the grams of these words."""
    longest = (gram for word in words for gram in _stretches(word, min(len(word), _LONGEST_GRAM)))
    grams = " ".join(sorted(_hashed(longest))[:_MOST_ASKED_FOR])
    if db.dialect.name == "sqlite":
        return select(_POSTINGS.c.rowid).where(text("search_postings MATCH :grams").bindparams(grams=grams))
    has_them_all = text("string_to_array(search_grams.grams, ' ') @> string_to_array(:grams, ' ')")
    return select(search_grams.c.seq).where(has_them_all.bindparams(grams=grams))


def forget_deleted(db: Connection) -> None:
    """FTS5 only marks what is deleted, until it merges its parts."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("INSERT INTO search_postings (search_postings) VALUES ('optimize')")
