"""Short pairs of a source and a claim, of every kind and in both languages. They are model-labelled."""

import json
from pathlib import Path

import pytest

from tests.copydesk.claims.support import claims_of, differences_in

PAIRS = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["draft"])
def test_a_pair_gets_its_verdict(pair):
    claim = claims_of(pair["draft"], *pair["sources"])[0]
    outcomes = {
        "matches": claim.verdict == "supported" and not claim.differences,
        "flagged": claim.verdict in ("contradicted", "unsupported") and bool(claim.evidence),
        "no_claim": claim.verdict == "no_claim",
        "miscited": differences_in([claim]) == [("citation", "[1]", "[2]")],
        "difference": bool(claim.differences),
        "no_difference": not claim.differences,
        # The claim is true, and code cannot show it, but must do it no harm.
        "no_conflict": claim.verdict != "contradicted" and not any(each.replacement for each in claim.differences),
    }
    assert outcomes[pair["expected"]], claim


@pytest.mark.parametrize(
    ("source", "draft", "difference"),
    [
        ("去年全县茶叶出口额为1280万元，主要销往日本。", "出口额达到1280亿元。", ("number", "1280亿元", "1280万元")),
        (
            "合作社与云岭商贸公司签订了三年的包销合同。",
            "合作社还同云峰商贸公司签下三年包销合同。",
            ("name", "云峰商贸公司", "云岭商贸公司"),
        ),
        (
            "The twelve new buses were built by Norrvik Coachworks and entered service in May.",
            "Nordvale Coachworks supplied the buses, which are electric and very quiet.",
            ("name", "Nordvale Coachworks", "Norrvik Coachworks"),
        ),
        ("The plant makes 300 cars a week.", "The plant makes 300 cars a day.", ("number", "300", None)),
    ],
)
def test_an_unmistakable_slip_is_a_conflict(source, draft, difference):
    (claim,) = claims_of(draft, source)
    assert (claim.verdict, differences_in([claim])) == ("contradicted", [difference])


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("A ticket costs £12. A programme costs £5.", "A ticket and a programme cost £19 in total."),
        ("一期工程投资3亿元，二期工程投资5亿元。", "两期工程共投资9亿元。"),
        ("日工资平均180元，比上年上涨20元。", "日工资从150元涨到了180元。"),
    ],
)
def test_a_wrong_calculation_is_not_set_against_one_of_its_parts(source, draft):
    (claim,) = claims_of(draft, source)
    assert [(each.in_source, each.replacement) for each in claim.differences] == [(None, None)]
