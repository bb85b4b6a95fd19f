import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.checks import repetition, sentences
from copydesk.checks.language import length_of
from copydesk.checks.length import Length, length_wanted
from copydesk.manuscript import CONTINUATIONS, TIGHTENINGS, Manuscript, Part
from copydesk.models.requests import RunRequest
from tests.support.prose import prose


@pytest.mark.parametrize(
    ("brief", "target"),
    [
        ("写一篇800字的文章", 800),
        ("关于茶，８００字左右", 800),
        ("写两千五百字", 2500),
        ("一千五百字", 1500),
        ("1.5万字长文", 15_000),
        ("字数要求100至200字", 150),
        ("写一篇300词的英语作文", 300),
        ("Tea, about 1,200 words", 1200),
        ("An 800-word speech", 800),
        ("Write a 200 words dialogue", 200),
        ("1.5k words on tea", 1500),
        ("Between 800 and 1,000 words", 900),
        ("Sum up this 5,000-word report in 300 words", 300),
        ("标题不超过30字，正文600字", 600),
        ("五篇日记，每篇400字左右", None),
        ("Three posts of 200 words each", None),
        ("100 words every traveller needs", None),
        ("介绍《千字文》和24字方针", None),
        ("Either 500 words or 900 words.", None),
        ("Tea in 2026", None),
        *[(brief, 1200) for brief in ("1 200 words", "Word count: 1200", "字数：1200", "字数1200左右", "写1200字段子")],
        *[
            (brief, 800)
            for brief in ("题目自拟不少于800字", "关于每天跑步的800字文章", "How each vaccine works in 800 words")
        ],
        ("2-3k words", 2500),
        ("1-2千字", 1500),
        ("小学生必背500词", None),
        ("A list of 100 words every child should know", None),
    ],
)
def test_a_length_in_the_brief_is_understood_and_a_doubtful_one_is_not(brief, target):
    length = length_wanted(RunRequest(brief=brief))
    assert (length and length.target) == target


@pytest.mark.parametrize(
    ("brief", "low", "high"),
    [
        ("不少于800字", 800, 880),
        ("At least 400 words", 400, 440),
        ("500字以内", 450, 500),
        ("Not more than 100 words", 90, 100),
        ("不要超过800字", 720, 800),
        ("1000+ words", 1000, 1100),
    ],
)
def test_a_floor_or_a_ceiling_is_kept(brief, low, high):
    length = length_wanted(RunRequest(brief=brief))
    assert (length.low, length.high) == (low, high)


def test_the_requests_own_length_wins():
    assert length_wanted(RunRequest(brief="800字", length=100)) == Length(target=100, low=90, high=110)


@pytest.mark.parametrize(
    ("text", "length"), [("用AI写作。", 4), ("Don't skip the café.", 4), ("## See [this](https://example.com/a/b)", 2)]
)
def test_length_is_counted_as_an_editor_would(text, length):
    assert length_of(text) == length


def test_a_cut_falls_at_the_end_of_a_sentence_and_never_inside_code():
    text = "Dr. Li pours 1.5 cups, e.g. Oolong. 她说：“好。”然后走了。"
    text += "\n\n## Next\n\n```\na. B. c\n\nd\n```\n\nAnd then the"
    cuts = [sentences.cut_to(text, Length.about(length)) for length in (2, 5, 10, 14, 15, 18)]
    assert [cut[-3:] for cut in cuts] == ["ng.", "ng.", "好。”", "走了。", "走了。", "```"]
    assert sentences.whole_sentences(text).endswith("```")


@given(st.lists(st.sampled_from(["A b", ". ", "。", "\n", "\n\n", "```", "Dr. ", "”", " ", "\r", "#"])).map("".join))
def test_the_pieces_of_a_text_add_up_to_it(text):
    assert "".join(sentences.pieces(text)) == text


@given(st.integers(120, 5000), st.integers(0, 8), st.floats(0.5, 2.5), st.booleans(), st.integers(0, 99))
def test_a_model_that_misses_each_length_still_meets_the_total(target, sections, bias, chinese, seed):
    chance, calls = random.Random(seed), 0
    manuscript = Manuscript.planned(Length.about(target), [Part(heading=f"Part {n}") for n in range(sections)])
    while manuscript.current is not None:
        reply = prose(round(manuscript.to_write * bias * chance.uniform(0.9, 1.1)), chinese=chinese)
        manuscript, calls = manuscript.after(reply, truncated=False), calls + 1
    assert 0.9 * target <= length_of(manuscript.body) <= 1.1 * target
    assert manuscript.body.endswith((".", "。"))
    assert calls <= len(manuscript.parts) * (1 + CONTINUATIONS + TIGHTENINGS)


@pytest.mark.parametrize(
    ("text", "target", "ending"),
    [
        ("They left. They met with Gov. Newsom at his big old house.", 6, "left."),
        ("他坐下。他说：“不去了。明天再说吧。”", 7, "坐下。"),
    ],
)
def test_a_cut_is_not_after_an_abbreviation_or_inside_a_quotation(text, target, ending):
    assert sentences.cut_to(text, Length.about(target)).endswith(ending)


@pytest.mark.parametrize(
    ("earlier", "text"),
    [
        ("去年的增长率为 52%，很高。", "去年的增长率为 -5.2%，很高。"),
        ("1. Warm up for ten minutes with light jogging.", "1. Warm up for ten minutes with light jogging.\n2. Swim."),
        ("甲说：“行。请大家一定要放心好了。”", "乙说：“好的。请大家一定要放心好了。”大家笑了。"),
    ],
)
def test_what_only_looks_like_padding_is_kept(earlier, text):
    assert repetition.without_repeats(text, earlier, continuing=True) == (text, [])


BREWING = "Green tea should be brewed for a short time in water that is well below the boil."
ALIKE = "Indeed, such tea should be brewed for a short time in water that is well below the boil."


@pytest.mark.parametrize(
    ("earlier", "again"),
    [(BREWING, ALIKE), ("春茶的香气来自漫长冬天里积累下来的养分。", "其实，茶的香气来自漫长冬天里积累下来的养分。")],
)
def test_a_continuation_loses_a_sentence_that_only_rewords_an_earlier_one(earlier, again):
    assert repetition.without_repeats(f"{again}\n\nServe it.", earlier, continuing=True) == ("Serve it.", [again])


@pytest.mark.parametrize("new", [ALIKE.replace("Indeed, such", "No other"), ALIKE.replace("Indeed", "Since 1990")])
def test_a_new_figure_or_a_denial_is_no_repeat(new):
    assert repetition.without_repeats(new, BREWING, continuing=True) == (new, [])


def test_a_section_may_have_one_sentence_built_like_another_but_not_a_passage():
    white, second = BREWING.replace("Green", "White"), "It is poured into small cups and drunk before it has cooled."
    assert repetition.without_repeats(white, BREWING, continuing=False) == (white, [])
    assert repetition.without_repeats(f"{white} So {second}", f"{BREWING} {second}", continuing=False)[0] == ""
