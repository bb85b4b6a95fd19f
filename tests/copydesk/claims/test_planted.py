"""Two invented articles, each with one error of each kind among its true sentences. A model wrote and labelled them."""

import json
from functools import cache
from pathlib import Path

import pytest

from tests.copydesk.claims.support import claims_of, differences_in

PLANTED = Path(__file__).parent / "planted"
ERRORS = json.loads((PLANTED / "errors.json").read_text(encoding="utf-8"))


@cache
def claims_in_article(language):
    draft, *sources = (file.read_text(encoding="utf-8") for file in sorted((PLANTED / language).iterdir()))
    return claims_of(draft, *sources)


@pytest.mark.parametrize(
    ("language", "wrong"), [(language, error["text"]) for language, errors in ERRORS.items() for error in errors]
)
def test_a_planted_error_needs_attention(language, wrong):
    (claim,) = (claim for claim in claims_in_article(language) if wrong in claim.text)
    assert claim.verdict in ("contradicted", "unsupported") or claim.differences


@pytest.mark.parametrize("language", ERRORS)
def test_no_true_sentence_has_a_difference(language):
    differing = [claim.text for claim in claims_in_article(language) if claim.differences]
    assert [text for text in differing if not any(error["text"] in text for error in ERRORS[language])] == []


def test_the_replacements_give_what_the_sources_have():
    offered = {text: replacement for _, text, replacement in differences_in(claims_in_article("zh"))}
    assert (offered["2021"], offered["约有260"], offered["裴望川"]) == ("2022", "约160", "邵映棠")


INTERVIEW = """Interviewer: Is the harbour too small for the new ferries to turn in?

Marsh: It is tight. We will dredge the channel before the winter storms arrive.

Ana Ruiz: The fishing fleet has asked for that since the old pier closed."""


@pytest.mark.parametrize(
    ("draft", "differences"),
    [
        ('"We will dredge the channel before the winter storms arrive," Marsh said.', []),
        ('"We will dredge the channel before the winter storms arrive," said Ana Ruiz.', [("Ana Ruiz", "Marsh")]),
        ('"The fishing fleet has asked for that since the old pier closed," Ruiz said.', []),
        ('"Is the harbour too small for the new ferries to turn in?" said Marsh.', [("Marsh", None)]),
    ],
)
def test_a_turn_in_a_transcript_belongs_to_its_speaker(draft, differences):
    assert [found[1:] for found in differences_in(claims_of(draft, INTERVIEW))] == differences
