import random

import pytest

from copydesk.claims.evidence import evidence_at
from copydesk.claims.recent_indexes import indexes_of
from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source
from tests.copydesk.claims.support import claims_of, differences_in, sources_of
from tests.copydesk.claims.test_articles import article

TEA = "The co-op sold 340 tonnes of green tea to Japan."
RICE = "The mill polished 900 sacks of brown rice for local schools."


def test_each_sentence_item_and_row_is_a_claim_and_the_frame_is_not():
    draft = (
        "---\nprice: 77\n---\n# Tea\n\nThe co-op sold tea. [1] It went\nto Japan.\n\n* **Green tea** was sold\n"
        "* Is it good?\n\n| Crop | Tonnes |\n|---|---|\n| Green tea | 340 |\n\n```\nx = 55\n```\n\n"
        "## Sources\n\n- \\[1\\] report 66\n\nWritten by 2 models.\n"
    )
    claims = claims_in(draft, sources_of(TEA), disclosure="Written by 2 models.")
    assert [(claim.text, claim.verdict, claim.cites) for claim in claims] == [
        ("Tea", "no_claim", []),
        ("The co-op sold tea. [1]", "supported", [1]),
        ("It went\nto Japan.", "supported", []),
        ("**Green tea** was sold", "supported", []),
        ("Is it good?", "no_claim", []),
        ("| Crop | Tonnes |", "no_claim", []),
        ("| Green tea | 340 |", "supported", []),
    ]


def test_a_conflict_shows_its_passage_with_the_figure_marked():
    source = Source("a.pdf", f"{RICE}\n\n{TEA}", label="Annual report", pages=[0, len(RICE) + 2])
    (claim,) = claims_in("The co-op sold 430 tonnes of green tea to Japan.", [source])
    evidence = claim.evidence[0]
    assert (claim.verdict, evidence.quote, evidence.name, evidence.page) == ("contradicted", TEA, "Annual report", 2)
    assert [source.text[mark.start : mark.end] for mark in evidence.marks] == ["340 tonnes"]


def test_a_long_sentence_is_shown_round_what_matters():
    (claim,) = claims_of(
        "The co-op sold 430 tonnes of green tea.", f"{'on and on, ' * 60}the co-op sold 340 tonnes of green tea."
    )
    assert "340 tonnes" in claim.evidence[0].quote
    assert len(evidence_at(sources_of("tea " * 200), 1, 0, 800).quote) == 400


def test_an_unsupported_claim_shows_its_nearest_passage():
    (claim,) = claims_of("Green tea cures most common winter illnesses.", f"{RICE} {TEA}")
    assert (claim.verdict, claim.evidence[0].quote) == ("unsupported", TEA)


def test_the_cited_source_comes_first_and_a_wrong_citation_names_the_right_one():
    assert claims_of(f"{TEA} [2]", TEA, TEA)[0].evidence[0].source == 2
    (claim,) = claims_of(f"{TEA} [1]", RICE, TEA)
    assert (claim.verdict, claim.evidence[0].source) == ("supported", 2)
    assert differences_in([claim]) == [("citation", "[1]", "[2]")]


def test_a_claim_in_another_language_is_unchecked_and_found_by_its_figures():
    (claim,) = claims_of("The co-op took in 3.5 billion yuan.", "茶园在山上。合作社营收35亿元。")
    assert (claim.verdict, claim.unchecked, claim.evidence[0].quote) == ("unsupported", True, "合作社营收35亿元。")


def test_what_the_brief_gives_is_no_difference_and_no_evidence():
    draft = "The co-op sold 75 crates of green tea to Japan."
    (claim,) = claims_in(draft, sources_of(TEA), ["Mention the 75 crates"])
    assert (claim.verdict, claim.differences) == ("unsupported", [])


@pytest.mark.parametrize("name", ["cooperative", "transit", "earnings", "battery", "statistics"])
def test_a_sentence_copied_from_a_source_is_supported(name):
    sources = article(name)[1]
    prose = "\n".join(line for line in sources[0].text.splitlines() if "|" not in line)
    assert [claim.text for claim in claims_in(prose, sources) if claim.verdict not in ("supported", "no_claim")] == []


WORDS = """
    tea sold rose fell not said Mei Chen from to and nearly half third May Q3 km million per cent
    茶 增长 下降 不 王建国说 万 亿 成 折 分之 三 十 点 年 月 日 元 约 县 杭州 İ ı ſ ß ① 😀
    0 1 12 3.5 2024 1,200 0/0 12:30 99999999999999999999 ３ ٣ $ % - . , 。 ， : | “ ” " ' … [1] [2] [9] * ` # >
"""
PIECES = [*WORDS.split(), " ", " ", "\n", "\n\n", "\r\n", "\t", "\0"]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_gives_claims_whose_offsets_are_exact(seed):
    chance = random.Random(seed)
    for _ in range(10):
        pieces = [chance.choice(PIECES) + chance.choice(["", " "]) for _ in range(chance.randrange(80))]
        draft, *texts = (
            "".join(each if chance.random() < 0.9 else chance.choice(PIECES) for each in pieces) for _ in range(3)
        )
        end = 0
        for claim in claims_of(draft, *texts):
            assert end <= claim.start < claim.end
            assert claim.text == draft[claim.start : (end := claim.end)]
            for difference in claim.differences:
                assert claim.start <= difference.start < difference.end <= claim.end
                assert difference.text == draft[difference.start : difference.end]
                assert claim.verdict != "supported" or difference.kind == "citation"
            assert len(claim.evidence) <= 3
            for evidence in claim.evidence:
                assert evidence.quote == texts[evidence.source - 1][evidence.start : evidence.end]
                assert 0 < len(evidence.quote) <= 400
                assert all(evidence.start <= mark.start < mark.end <= evidence.end for mark in evidence.marks)


def test_a_claim_keeps_the_full_stop_after_an_abbreviation_and_a_citation():
    draft = "Buses run from midnight to 5 a.m. [1]. They are full."
    assert [claim.text for claim in claims_of(draft, TEA)] == [
        "Buses run from midnight to 5 a.m. [1].",
        "They are full.",
    ]


def test_only_the_latest_sources_are_kept_indexed():
    tea, rice = indexes_of(sources_of(TEA, RICE))
    assert indexes_of(sources_of(TEA, RICE, "Another source."))[:2] == [tea, rice]
    assert [index.passages[0].source for index in indexes_of(sources_of(RICE, TEA))] == [1, 2]
    assert indexes_of(sources_of(TEA))[0] is not tea
