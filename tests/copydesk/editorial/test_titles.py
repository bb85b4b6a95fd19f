import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.editorial import titles

RULE = titles.TitleRule()


@pytest.mark.parametrize(
    ("title", "fits"),
    [
        ("茶" * 20, True),
        ("茶" * 21, False),
        ("あ" * 21, False),
        ("차" * 21, False),
        ("茶" * 19 + "👨‍👩‍👧", True),
        ("e\u0301" * 60, True),
        ("a" * 61, False),
        ("🇩🇪" * 60, True),
        pytest.param("🇩🇪" * 20_000, False, id="flags without end"),
        ("Why the Chinese word 茶 became both tea and chai", True),
        ("用 Kubernetes 部署你的第一个应用程序", False),
    ],
)
def test_the_limit_is_in_graphemes_and_depends_on_the_script(title, fits):
    assert RULE.fits(title) is fits


@pytest.mark.parametrize(
    "wrapped", ["1. Tea", "(2) Tea", "三、Tea", "- Tea", '"Tea"', "《Tea》", "4) **“Tea”**", "Title 1: Tea", " Tea\n"]
)
def test_numbering_and_wrapping_quotes_are_removed(wrapped):
    assert titles.tidy(wrapped) == "Tea"


@pytest.mark.parametrize(
    "title", ["10 ways to brew", "3.5 tons", "2026: a year", '"Yes" and "no"', "《茶经》与《茶录》"]
)
def test_what_only_looks_like_them_stays(title):
    assert titles.tidy(title) == title


def test_titles_that_differ_only_in_case_width_or_punctuation_are_one():
    assert titles.passing(["Tea time", "2. TEA TIME!", "Ｔｅａ ｔｉｍｅ", "", "Coffee"], RULE) == ["Tea time", "Coffee"]


@given(st.lists(st.text(st.sampled_from('ab茶 1.)"“”*-、\n'), max_size=70) | st.text(max_size=70), max_size=12))
def test_whatever_passes_passes_again(candidates):
    passed = titles.passing(candidates, RULE)
    assert titles.passing(passed, RULE) == passed
    assert len(set(passed)) == len(passed) <= 5


@pytest.mark.parametrize(
    ("title", "length"), [("hello", 3), ("OOTD穿搭分享", 6), ("😀", 2), ("Claude 4.6发布，AI助手又进化了", 15)]
)
def test_xiaohongshu_counts_in_its_own_way(title, length):
    assert titles.TitleRule(counting="weighted").length(title) == length
