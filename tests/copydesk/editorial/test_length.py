import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.article.manuscript import CONTINUATIONS, EXPANSIONS, TIGHTENINGS, Manuscript, Part, Writer
from copydesk.common.language import length_of
from copydesk.editorial import repetition, sentences
from copydesk.editorial.length.wanted import Length
from tests.support.prose import prose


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


WRITERS = st.builds(Writer, st.sampled_from([800, 4000]), st.booleans(), st.booleans())


@given(st.integers(120, 5000), st.integers(0, 8), st.floats(0.5, 2.5), st.booleans(), st.integers(0, 99), WRITERS)
def test_a_model_that_misses_each_length_still_meets_the_total(target, sections, bias, chinese, seed, writer):
    chance, calls = random.Random(seed), 0
    planned = [Part(heading=f"Part {n}") for n in range(sections)]
    manuscript = Manuscript.planned(Length.about(target), planned, writer, None)
    while manuscript.current is not None:
        reply = prose(round(manuscript.to_write * bias * chance.uniform(0.9, 1.1)), chinese=chinese)
        manuscript, calls = manuscript.after(reply, truncated=False), calls + 1
    assert 0.9 * target <= length_of(manuscript.body) <= 1.1 * target
    assert manuscript.body.endswith((".", "。"))
    assert calls <= EXPANSIONS + len(manuscript.parts) * (1 + CONTINUATIONS + TIGHTENINGS)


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
