import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.checks import sentences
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
        ("No more than 100 words", 90, 100),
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
