import io
import re
from datetime import UTC, datetime

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from copydesk.checks.emphasis import with_emphasis_mended
from copydesk.formats.rendering import EXTENSIONS, render

DATE = datetime(2027, 1, 2, 8, tzinfo=UTC)
DRAFT = """# 茶: "a" <b>tour</b>

**注意：**这里叫做**“围栏”**的设计，见[文档](https://example.com/a?b=1&c=2)和`**原样：**保留`。

## 要点

- **要点**：说明
- <script>alert(1)</script> [x](javascript:alert(1))

1. One
2. Two

| A | B |
|---|---|
| 1 | 2 |
"""


def rendered(form, draft=DRAFT):
    return render(draft, form, "Fallback", DATE).content


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("**注意：**这里", "**注意**：这里"),
        ("叫做**“围栏”**的设计", "叫做“**围栏**”的设计"),
        ("**一：**甲，**二:**乙", "**一**：甲，**二**:乙"),
    ],
)
def test_emphasis_is_mended_for_any_renderer(broken, mended):
    assert with_emphasis_mended(broken) == mended
    assert "**" not in MarkdownIt().render(mended)


@pytest.mark.parametrize(
    "text",
    [
        "`**注意：**这里`",
        "```\n**注意：**这里\n```",
        "**注意：** 这里",
        "**Note:** here",
        "**甲**：乙：**丙**丁",
        "2**3**4",
    ],
)
def test_code_and_emphasis_that_works_are_left_alone(text):
    assert with_emphasis_mended(text) == text


@pytest.mark.parametrize("form", ["html", "wechat"])
def test_html_has_its_emphasis_and_runs_nothing_from_the_draft(form):
    page = rendered(form).decode()
    assert re.findall("<strong[^>]*>(.*?)</strong>", page) == ["注意：", "“围栏”", "要点"]
    assert ("**原样：**保留" in page, "&lt;b&gt;tour" in page, 'lang="zh"' in page) == (True, True, True)
    assert not re.search('<script|<b>tour|href="javascript', page)


def test_wechat_has_inline_styles_footnotes_wrapped_items_and_its_title_apart():
    head, body = rendered("wechat").decode().split("</header>")
    assert re.search('<li style="[^"]+"><section><strong style="[^"]+">要点</strong>：说明</section></li><li', body)
    assert re.search(r"文档<sup[^>]*>\[1]</sup>.*\[1] https://example.com/a\?b=1&amp;c=2", body, re.DOTALL)
    assert ("<a " in body, "<style" in head + body, "tour" in body) == (False, False, False)
    assert '<span id="summary">注意：这里叫做“围栏”的设计，见文档和**原样：**保留。</span>' in head


def test_wechats_footnotes_count_on_from_the_citations_and_a_line_break_stays_a_space():
    page = rendered("wechat", "**One**\n**two** [1]. See [it](https://example.com).").decode()
    assert ("</strong>\n<strong" in page, "[2] https://example.com" in page) == (True, True)


def test_wechats_limit_is_measured_with_the_markup():
    (finding,) = render("# 茶\n\n" + "茶。\n\n" * 700, "wechat", "", DATE).findings
    assert finding.params["length"] > 20_000


def test_hugo_has_front_matter_and_runs_no_shortcode():
    page = rendered("hugo", '# Go: a "tour"\n\n**注意：**这里 {{< youtube x >}} and {{% half').decode()
    assert page.startswith('---\ntitle: "Go: a \\"tour\\""\ndate: "2027-01-02T08:00:00Z"\n')
    assert page.endswith("---\n\n**注意**：这里 {{</* youtube x */>}} and {&#123;% half\n")


def test_docx_uses_words_own_styles():
    file = docx.Document(io.BytesIO(rendered("docx")))
    styles = [paragraph.style.name for paragraph in file.paragraphs[:7]]
    assert styles == ["Title", "Normal", "Heading 1", "List Bullet", "List Bullet", "List Number", "List Number"]
    assert [run.text for run in file.paragraphs[1].runs if run.bold] == ["注意：", "“围栏”"]
    assert [(link.text, link.url) for link in file.paragraphs[1].hyperlinks] == [
        ("文档", "https://example.com/a?b=1&c=2")
    ]
    assert [cell.text for row in file.tables[0].rows for cell in row.cells] == ["A", "B", "1", "2"]


PIECES = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "  ",
    "\n",
    "\n\n",
    "**",
    "`",
    "```",
    "[a](b)",
    "![](c)",
    "[]()",
    "|a|\n|-|\n",
    "---",
]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([*PIECES, "&#xFFFF;", "&#12;", "&#1;"]) | st.text(max_size=3), max_size=25).map("".join)
)
def test_any_draft_renders_in_every_format(draft):
    # A draft that could not be rendered could never reach its gate.
    assert all(rendered(form, draft + "茶") for form in EXTENSIONS)


@pytest.mark.parametrize("draft", ["> " * 5000 + "a", "*a **b " * 2000 + "c** d*" * 2000, "- " * 5000 + "a"], ids=len)
def test_a_draft_nested_without_end_renders_too(draft):
    assert all(rendered(form, draft) for form in EXTENSIONS)
