import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.editorial.changes import changes_between
from copydesk.editorial.markdown.sections import sections_of, with_section_replaced

PIECES = ["## A", "## B", "### a", "# T", "\n", "\n\n", "\r\n", "\r", "```", "> ", "---", "tea", " ", "茶", "叶", "😀"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The cat sat.", "The cats sat.", [("cat", "cats")]),
        ("It isn't hot at all.", "It is very cold at all.", [("isn't hot", "is very cold")]),
        ("我喜欢绿茶。", "我喜欢红茶。", [("绿", "红")]),
        ("用 Docker 部署", "用 Podman 部署", [("Docker", "Podman")]),
        ("Same.\n", "Same.\n", []),
    ],
)
def test_changes_are_by_word_and_in_chinese_by_character(old, new, expected):
    assert [(change.removed, change.added) for change in changes_between(old, new)] == expected


@given(TEXTS, TEXTS)
def test_undoing_the_changes_gives_the_old_text(old, new):
    text = new
    for change in reversed(changes_between(old, new)):
        text = text[: change.at] + change.removed + text[change.at + len(change.added) :]
    assert text == old


@given(TEXTS, TEXTS)
def test_replacing_a_section_touches_nothing_outside_it(text, reply):
    for section in sections_of(text):
        replaced = with_section_replaced(text, section, reply)
        assert replaced.startswith(text[: section.start])
        assert replaced.endswith(text[section.end :])
        assert section.heading[:1] in text[section.start : section.body_start]


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("## A\n\nnew\n\n## A2\n\nsplit", "## A\n\nnew\n\n## A2\n\nsplit"),
        ("### A\n\nnew\n\n### B\n\nmore", "## A\n\nnew\n\n### B\n\nmore"),
        ("## Better\n\nnew\n\n## B\n\nb", "## Better\n\nnew"),
        ("An opening.\n\n## A\n\nnew", "## A\n\nAn opening.\n\nnew"),
    ],
)
def test_a_revised_section_loses_nothing_and_doubles_no_neighbour(reply, kept):
    text = "# T\n\n## A\n\na\n\n## B\n\nb\n"
    assert with_section_replaced(text, sections_of(text)[0], reply) == f"# T\n\n{kept}\n\n## B\n\nb\n"
