"""What is shown of a claim's passages."""

import pytest

from copydesk.claims.evidence import evidence_at
from copydesk.claims.shared_words import passages_needed, places_of, words_of
from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source


@pytest.mark.parametrize(
    ("claim", "passage", "shared"),
    [
        ("Exports rose 39% [1].", "The export of 1 tin grew by 39%.", ["export", "grew", "39"]),
        ("春茶产量达到760吨。", "其中春茶产量760吨，同比增长。", ["春茶产量760"]),
    ],
)
def test_shared_words_are_found_in_any_form(claim, passage, shared):
    assert [passage[start:end] for start, end in places_of(words_of(claim), passage)] == shared


def test_a_passage_is_shown_for_each_part_of_a_claim_and_no_more():
    buses, diesel = "It took delivery of 34 electric buses.", "The last diesel is to be withdrawn in 2031."
    source = Source("review", f"{buses} Electric buses are quiet. {diesel}")
    (claim,) = claims_in("It took delivery of 34 electric buses, and will withdraw its last diesel in 2031.", [source])
    assert sorted(passage.quote for passage in passages_needed(claim)) == [buses, diesel]


@pytest.mark.parametrize(
    ("name", "text", "header"),
    [
        ("a.md", "Depots.\n\n| Depot | Buses |\n|---|---|\n| Millbrook | 71 |", "| Depot | Buses |"),
        ("a.md", "| Depot | Buses |\n| Millbrook | 71 |", "| Depot | Buses |"),
        ("a.CSV", "depot,buses\nMillbrook,71", "depot,buses"),
        ("a.md", "| Millbrook | 71 |", None),
        ("a.md", "Depots.\nMillbrook has 71.", None),
    ],
)
def test_a_row_comes_with_its_tables_header(name, text, header):
    assert evidence_at([Source(name, text)], 1, text.index("Millbrook"), len(text)).header == header
