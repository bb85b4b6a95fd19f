"""Whether words that are really in a source are given to the person who said them."""

import re
from itertools import takewhile

from copydesk.claims.comparisons.comparison import Comparison, Mismatch, differing
from copydesk.claims.comparisons.known_names import is_named_in, is_surely_a_name, unknown_words_of
from copydesk.claims.figures.figure import CALENDAR
from copydesk.claims.passages import Passage
from copydesk.claims.text.names import Name
from copydesk.claims.text.quotations import SPEECH, speaker_in
from copydesk.claims.text.terms import terms_of

_REPORTED = 0.6  # With this share of its wording, a claim without quotation marks reports what a passage says.
_REPORTED_WITH_A_FIGURE = 0.1
_PRONOUN_SPEAKS = re.compile(
    r"\b(?:[Ss]?[Hh]e) (?:also )?(?:said|says|added|adds|told)|[他她]还?(?:说|表示|补充|认为|指出)"
)
_LABEL = re.compile(r"(?:[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*){0,3}|[一-鿿]{1,4})(?=\s*[:：])")
_ROLES = ("Interviewer", "Question", "Host", "Moderator", "Reporter", "记者", "主持人", "采访者")
_LONGEST_TURN = 40  # Sentences.
_MOST_SENTENCES = 4  # Between a quotation and its attribution.


def speaker_mismatch(comparison: Comparison, quoted: list[Passage]) -> Mismatch | None:
    claim = comparison.claim
    stated = speaker_of(claim)
    if not stated:
        return None
    passages = quoted or _reported(stated, comparison)
    if quoted and (mismatch := _another_turn(stated, quoted[0], comparison)):
        return mismatch
    attribution = _attribution_of(passages, comparison) if passages else None
    if not attribution:
        return None
    speaker, passage = attribution
    # The draft may name the speaker in another part of its sentence, or name the speaker's employer.
    if speaker.kind != stated.kind or (is_named_in(speaker, claim) and not _shares_only_a_word(stated, speaker)):
        return None
    if _is_named_outside_quotation(stated, passage, speaker) or not is_surely_a_name(speaker, comparison.corpus):
        return None
    # "Officials" and "Acme" may fairly be said to have said what Acme's director did.
    is_a_stranger = not stated.may_be_a_word and bool(unknown_words_of(stated, comparison.corpus))
    looks_like_a_person = stated.kind == "person" or len(stated.words) == 2
    if not (quoted and (is_a_stranger or looks_like_a_person)) and not _speaks_elsewhere(stated, comparison):
        return None
    span, mark = (stated.start, stated.end), (speaker.start, speaker.end)
    return differing("speaker", claim, span, passage, mark, replacement=speaker.text, contradicts=True)


def _another_turn(stated: Name, quoted: Passage, comparison: Comparison) -> Mismatch | None:
    """In a transcript, each turn opens with its speaker's name. The stated speaker must have a turn there too."""
    turn = [each for each in comparison.corpus.around(quoted, _LONGEST_TURN, 0) if each.paragraph == quoted.paragraph]
    label = _LABEL.match(turn[0].text)
    if not label or any(word in label[0] for word in stated.words) or any(map(speaker_of, turn[1:])):
        return None
    named = comparison.corpus.passages_with((terms_of(stated.text) or [""])[-1])
    labels = (_LABEL.match(each.text) for each in named if each.source == quoted.source)
    if not any(other and other[0].endswith(stated.words[-1]) for other in labels):
        return None
    span, mark = (stated.start, stated.end), (turn[0].start, turn[0].start + label.end())
    # A label such as "Q" or "Interviewer" is not a name that could stand in the draft.
    replacement = label[0] if len(label[0]) > 1 and label[0] not in _ROLES else None
    return differing("speaker", comparison.claim, span, turn[0], mark, replacement=replacement, contradicts=True)


def _reported(speaker: Name, comparison: Comparison) -> list[Passage]:
    """The passage whose statement the claim reports without quoting it, if there is one."""
    claim, name = comparison.claim, terms_of(speaker.text)
    for passage in comparison.nearest[:2]:
        shares_a_figure = any(figure.key in passage.keys for figure in claim.figures if figure.unit not in CALENDAR)
        if comparison.share_in(passage, without=name) >= (_REPORTED_WITH_A_FIGURE if shares_a_figure else _REPORTED):
            return [passage]
    return []


def speaker_of(passage: Passage) -> Name | None:
    if passage.cells or not (SPEECH.search(passage.text) or re.search("[:：—]", passage.text)):
        return None
    return speaker_in(passage.text, passage.start, passage.names)


def _attribution_of(passages: list[Passage], comparison: Comparison) -> tuple[Name, Passage] | None:
    """Who the source says spoke: in the passages themselves, or else elsewhere in their paragraph."""
    first, last = passages[0], passages[-1]
    before = comparison.corpus.around(first, _MOST_SENTENCES, 0)[-2::-1]
    after = comparison.corpus.around(last, 0, _MOST_SENTENCES)[1:]
    for passage in passages:
        if speaker := speaker_of(passage):
            return speaker, passage
    if any(_PRONOUN_SPEAKS.search(passage.text) for passage in passages):
        # The pronoun may stand for anyone who was named since the last speaker, and code cannot tell for whom.
        nearby = list(takewhile(lambda passage: speaker_of(passage) or not _opens_with_a_name(passage), before))
    else:
        nearby = [*_while_quoting(after, last), *(each for each in before if each.paragraph == first.paragraph)]
        if not re.search('["“”「」]', "".join(each.text for each in [*passages, *nearby])):
            return None
    return next(((speaker, passage) for passage in nearby if (speaker := speaker_of(passage))), None)


def _opens_with_a_name(passage: Passage) -> bool:
    return any(name.kind == "person" or (name.opens_sentence and len(name.words) > 1) for name in passage.names)


def _while_quoting(after: list[Passage], last: Passage) -> list[Passage]:
    """The attribution that follows a quotation: the sentence in which it closes, or the short one after that."""
    for passage in after:
        if passage.paragraph != last.paragraph or re.search('[“「]|(?:^| )"', passage.text):
            break
        is_attribution_alone = passage is after[0] and len(passage.terms) <= 12 and last.text.endswith(("”", "」"))
        if re.search('["”」]', passage.text) or (is_attribution_alone and passage.is_chinese):
            return [passage]
    return []


def _shares_only_a_word(stated: Name, speaker: Name) -> bool:
    """As Mei Chen and David Chen do."""
    ours, theirs = set(stated.words), set(speaker.words)
    return len(ours) == len(theirs) == 2 and len(ours & theirs) == 1


def _is_named_outside_quotation(stated: Name, passage: Passage, speaker: Name) -> bool:
    outside = re.sub(r'“[^”]*”?|"[^"]*"|「[^」]*」?', "", passage.text)
    return stated.text in outside or (stated.words[-1] in outside and not _shares_only_a_word(stated, speaker))


def _speaks_elsewhere(stated: Name, comparison: Comparison) -> bool:
    """Whether the sources have this speaker say something, and nothing like the claim."""
    passages = comparison.corpus.passages_with((terms_of(stated.text) or [""])[-1])
    is_a_speaker = any((other := speaker_of(each)) and other.words[-1] == stated.words[-1] for each in passages)
    reports_the_same = any(is_named_in(stated, each) and comparison.share_in(each) >= _REPORTED for each in passages)
    return is_a_speaker and not reports_the_same
