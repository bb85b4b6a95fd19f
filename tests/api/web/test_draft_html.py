"""Marks in a draft, and the catalogue."""

import html
import re
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from api.web import draft_html
from copydesk.editorial.changes import changes_between
from copydesk.models.views import Finding
from scripts.messages import in_the_catalogue, in_the_source

MARKDOWN = st.lists(st.sampled_from([*"*_`[]()<>&#\\|!-\n\r ", "tea", "茶", "\n\n", "&amp;", "](http://a.b)"])).map(
    "".join
)


def about(quote, **params):
    return Finding(check="any", message="", quote=quote, params=params)


@pytest.mark.parametrize(
    ("content", "finding", "marked"),
    [
        ("Tea is **very** hot.", about("is **very** h"), ["is ", "very", " h"]),
        ("# 47\n\n- It is 47 now \\[a\\]", about("is 47 now", number="47"), ["47"]),
        ("| a | b |\n|-|-|\n| 茶 | 叫做**“围栏”**的 |", about("做**“围栏"), ["做", "“围栏"]),
        ("See [this](https://a.example).", about("https://a.example"), []),
        ("See ![this](https://a.example).", about("https://a.example"), []),
        ("Tea[^a] is old.\n\n[^a]: Since 1850.", about("Since 1850", number="1850"), ["1850"]),
        ("Tea[^9] is old.", about("[^9]"), ["[^9]"]),
        ("- [x] Pour 30*40*50 <br> in", about("30*40*50"), ["30*40*50"]),
        ("| a | b |\n|-|-|\n| 12 | 12 kg |", about("12 kg"), ["12 kg"]),
        ("It is \\(x_1\\).", about("\\(x_1\\)"), ["\\(x_1\\)"]),
        ("> ```\n> a\n> b = 47\n> ```", about("b = 47"), ["b = 47"]),
    ],
)
def test_a_finding_is_marked_where_it_is(content, finding, marked):
    page = draft_html.article(content, [finding])
    assert (re.findall("<mark>(.*?)</mark>", page), page.count('id="place-1"')) == (marked, 1)


@given(MARKDOWN, st.data())
def test_marks_change_nothing_else(content, data):
    start = data.draw(st.integers(0, len(content)))
    marked = draft_html.article(content, [about(content[start : start + 6])])
    assert re.sub("</?mark.*?>", "", marked) == draft_html.article(content)


@given(MARKDOWN, MARKDOWN)
def test_the_view_of_changes_holds_both_versions(old, new):
    old, new = old.replace("\r", ""), new.replace("\r", "")
    page = str(draft_html.with_changes(new, changes_between(old, new)))
    for gone, version in (("del", new), ("ins", old)):
        assert html.unescape(re.sub(f"(?s)<{gone}>.*?</{gone}>|</?(ins|del)>", "", page)) == version


def test_a_character_that_reorders_text_is_named():
    assert "⟨U+202E⟩" in draft_html.article("Pay \u202e001")


def test_every_message_is_translated_with_the_same_fields():
    def fields(text):
        return {name for _, name, _, _ in Formatter().parse(text if isinstance(text, str) else text[0]) if name}

    messages = [message for message in in_the_catalogue() if message.id]
    assert {message.id for message in messages} == set(in_the_source()), "Run scripts/messages.py."
    assert [each.id for each in messages if not any(each.string) or fields(each.id) != fields(each.string)] == []
