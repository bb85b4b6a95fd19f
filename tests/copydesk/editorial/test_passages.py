"""Finding the passage that a reviewer gives as proof, and replacing one that a person selected."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.model.replies import passage_in
from copydesk.checks.replacements import with_markup_kept
from copydesk.editorial.passage import with_passage_replaced
from copydesk.editorial.places import span_quoted
from copydesk.models.place import Place

SOURCE = "Exports to Japan rose 39% in 2024, to “3.5 million” tins.\n合作社去年营收35万元，同比增长两成。"
TEXT = "# Tea\n\nThe leaves are picked in early spring. They dry for a day. Then they are rolled by hand, twice.\n"
OLD = "They dry for a day."


@pytest.mark.parametrize(
    ("quote", "passage"),
    [
        ("exports to Japan rose 39%", "Exports to Japan rose 39%"),
        ('in 2024 to "3.5 million" tins', "in 2024, to “3.5 million” tins"),
        ("Exports to … 39% in 2024", "Exports to Japan rose 39% in 2024"),
        ("营收 35 万元,同比增长", "营收35万元，同比增长"),
        ("Exports to Japan rose 93%", None),
        ("Exports to Japan rose 3", None),
        ("9% in 2024", None),
        ("to 35 million tins", None),
        ("Exports to Japan fell 39%", None),
        ("Exports to Japan … and to Korea", None),
        ("营收35亿元", None),
        ("Japan", None),
        ("", None),
    ],
)
def test_a_quote_is_proof_only_if_the_source_has_its_words_and_figures(quote, passage):
    span = span_quoted(quote, SOURCE)
    assert (span and SOURCE[slice(*span)]) == passage


@pytest.mark.parametrize(
    "reply",
    [
        "They dry overnight.",
        '"They dry overnight."',
        "The leaves are picked in early spring. They dry overnight.",
        "They dry overnight. Then they are rolled by hand, twice.",
        TEXT.replace("for a day", "overnight"),
        TEXT.replace("for a day", "overnight").replace("# Tea", "# All about tea").replace("twice", "once"),
    ],
)
def test_a_reply_that_repeats_the_text_around_the_passage_changes_only_the_passage(reply):
    passage = Place(start=TEXT.index(OLD), end=TEXT.index(OLD) + len(OLD))
    assert with_passage_replaced(TEXT, passage, reply) == TEXT.replace("for a day", "overnight")


@given(st.text(), st.text(min_size=1), st.text(), st.text())
def test_whatever_the_reply_the_rest_stays(before, old, after, reply):
    new = with_passage_replaced(before + old + after, Place(start=len(before), end=len(before + old)), reply)
    assert (new[: len(before)], new[len(new) - len(after) :]) == (before, after)
    assert len(new) >= len(before + after)


@pytest.mark.parametrize(
    ("reply", "passage"),
    [
        ("Sure!\n<passage>They dry.</passage>\nI made it shorter.", "They dry."),
        ("<passage></passage>", ""),
        ("Sure! Here is the revised passage:\n\nThey dry.\n\nLet me know if you need any changes.", "They dry."),
        ("好的，修改如下：\n晾一夜。", "晾一夜。"),
        ("Of course, there is a catch: rain.", "Of course, there is a catch: rain."),
        ("# A new title", "# A new title"),
        (" ", None),
    ],
)
def test_the_passage_is_taken_from_a_reply_and_empty_tags_delete_it(reply, passage):
    assert passage_in(reply) == passage


@pytest.mark.parametrize(
    ("typed", "replacement", "kept"),
    [
        ("93%", "39%", "39%"),
        ("[1]", "[2]", "[2]"),
        ("$4.8** million", "$4.2 million", "$4.2** million"),
        ("2.1**亿元", "1.2亿元", "1.2**亿元"),
        ("4.8 *billion", "4.8 million", "4.8 *million"),
        ("$4.8](https://a.example/x_1) million", "$4.2 million", "$4.2](https://a.example/x_1) million"),
        ("$4.8** billion", "$4.2 million", None),
    ],
)
def test_a_replacement_keeps_the_marks_among_its_words_or_is_not_offered(typed, replacement, kept):
    assert with_markup_kept(typed, replacement) == kept
