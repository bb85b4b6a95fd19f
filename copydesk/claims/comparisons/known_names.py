"""Whether the sources have a name, in any of its forms."""

import re

from copydesk.claims.corpus import Corpus
from copydesk.claims.passages import Passage
from copydesk.claims.text.names import Name
from copydesk.claims.text.terms import term_for, terms_of

_NATIONALITY = re.compile(r"(?<=\w{4})(?:i?an|ese|ish|n|i)s?$")
_WELL_KNOWN = frozenset(("UK", "US", "USA", "EU", "UN"))  # A source may name a city or a member in their place.
_SHORTEST_SEARCHED = 5  # Fewer letters would be found inside other words.


def unknown_words_of(name: Name, corpus: Corpus) -> list[str]:
    if name.kind != "latin":
        # The third character of what looks like a person's name may begin the next word.
        return [] if corpus.has_wording(name.text if name.is_whole else name.text[:2]) else [name.text]
    unknown = [word for word in name.words if not _is_known(word, corpus)]
    if unknown and len(name.text) > _SHORTEST_SEARCHED and corpus.has_wording(name.text):  # Only the spaces differ.
        return []
    initials = "".join(word[0] for word in name.words)
    return [] if len(initials) > 1 and corpus.count(initials.lower()) else unknown


def is_named_in(name: Name, passage: Passage) -> bool:
    """Any word of a name will do, since "Chen" stands for "Mei Chen"."""
    if name.kind != "latin":
        return name.text[:2] in passage.text or name.text[:2] in passage.heading
    return not passage.terms.union(terms_of(passage.heading)).isdisjoint(terms_of(name.text))


def is_surely_a_name(name: Name, corpus: Corpus) -> bool:
    """A word that opens a sentence is a name if a source also gives it a capital where none is needed."""
    return not name.may_be_a_word or any(
        name.text in other.words and not other.may_be_a_word
        for passage in corpus.passages_with(term_for(name.text))
        for other in passage.names
    )


def _is_known(word: str, corpus: Corpus) -> bool:
    if not word.isalpha():
        return corpus.has_wording(word)
    if word in _WELL_KNOWN or not term_for(word) or corpus.count(term_for(word)):
        return True
    if word.isupper() and corpus.has_initials(word):
        return True
    # "Kenyan" is known if "Kenya" is, and a web page may have run two words together.
    root = _NATIONALITY.sub("", word)
    return len(word) >= _SHORTEST_SEARCHED and corpus.has_wording(root)
