import io
import re
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

import docx
import pytest
from docx.oxml.ns import qn
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from api.web import labels
from copydesk.editorial.formats.render import EXTENSIONS, FORMATS, render
from copydesk.editorial.markdown.emphasis import with_emphasis_mended
from copydesk.models.requests import Format
from tests.support.surface import flags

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


@pytest.mark.parametrize("form", get_args(Format))
def test_each_format_has_an_entry_in_the_table_and_a_module_that_writes_it(form):
    assert form in FORMATS, "add it to FORMATS in copydesk/editorial/formats/render.py"
    assert isinstance(rendered(form), bytes)


def test_each_format_is_offered_by_the_command_the_form_and_the_manual():
    formats = set(get_args(Format))
    assert set(flags()["write"]["parameters"]["--format"]["members"]) == formats, "add it to the --format option"
    assert set(labels.FORMATS) == formats, "give it a label for the form of a new article"
    manual = (Path(__file__).parents[3] / "docs/formats.md").read_text(encoding="utf-8")
    assert [form for form in formats if f"| `{form}` |" not in manual] == []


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


def test_wechats_footnotes_count_on_from_the_citations_and_a_line_end_stays_one():
    page = rendered("wechat", "**One**\n**two** [1]. See [it](https://example.com).").decode()
    assert ("</strong><br><strong" in page, "[2] https://example.com" in page) == (True, True)


def test_wechats_limit_is_measured_with_the_markup():
    (finding,) = render("# 茶\n\n" + "茶。\n\n" * 700, "wechat", "", DATE).findings
    assert finding.params["length"] > 20_000


def test_hugo_has_front_matter_and_runs_no_shortcode():
    page = rendered("hugo", '# Go: a "tour"\n\n**注意：**这里 {{< youtube x >}} and {{% b %}}').decode()
    assert page.startswith('---\ntitle: "Go: a \\"tour\\""\ndate: "2027-01-02T08:00:00Z"\n')
    assert page.endswith("---\n\n**注意**：这里 {{</* youtube x */>}} and {{%/* b */%}}\n")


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


def test_hugos_markdown_stays_close_to_the_draft():
    body = (
        "## Picking\n\nTea is **old**[1], see https://example.com/a_b and [this](https://example.com).[^1] "
        "It costs $5 * 2, or ~9 in snake_case & R&D (a < b).\n\n"
        "- [x] One\n  1. Two\n- Three\n\n> Said\n\n| A | B |\n| :-- | --: |\n| `a\\|b` | 2 |\n\n"
        "```python\nprint('a')\n```\n\n[^1]: A note.\n"
    )
    assert rendered("hugo", f"# Tea\n\n{body}").decode().endswith(f"---\n\n{body}")


@pytest.mark.parametrize("form", ["hugo", "wechat", "html", "docx"])
def test_the_name_of_a_file_is_its_title_without_the_markup(form):
    content = rendered(form, "# **Tea** &amp; `List<T>`, 3*4*5\n\nText")
    if form == "docx":
        assert docx.Document(io.BytesIO(content)).core_properties.title == "Tea & List<T>, 3*4*5"
    else:
        assert re.search(r'<title>Tea &amp; List&lt;T&gt;, 3\*4\*5<|title: "Tea & List<T>, 3\*4\*5"', content.decode())


def test_wechats_links_share_no_number_with_a_citation_or_a_note():
    draft = "A[1] b[^x] c[^y] [d](https://example.com/茶 'Tip')\n\n[^x]: X\n[^y]: Y"
    page = rendered("wechat", draft).decode()
    assert re.findall("<sup[^>]*>(.*?)</sup>", page) == ["1", "2", "[3]"]
    assert "[3] https://example.com/茶 (Tip)" in page


def test_docx_has_real_footnotes_with_their_own_links():
    content = rendered("docx", "A[^n] and again[^n].\n\n[^n]: See [it](https://example.com/n).")
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        parts = {name: file.read(name).decode() for name in file.namelist() if name.endswith((".xml", ".rels"))}
    assert parts["word/document.xml"].count('<w:footnoteReference w:id="1"/>') == 1
    assert "NOTEREF" in parts["word/document.xml"]
    assert "https://example.com/n" in parts["word/_rels/footnotes.xml.rels"]
    assert "/word/footnotes.xml" in parts["[Content_Types].xml"]


def test_docx_names_only_styles_that_it_defines():
    content = rendered("docx", DRAFT + "\n> a[^1]\n\n```\nb\n```\n\n- - - - c\n\n        d\n\n###### e\n\n[^1]: f")
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        used = re.findall(rb'Style w:val="(\w+)"', file.read("word/document.xml") + file.read("word/footnotes.xml"))
        defined = re.findall(rb'w:styleId="(\w+)"', file.read("word/styles.xml"))
    assert len(set(used)) > 10
    assert set(used) <= set(defined)


def test_docx_aligns_columns_and_splits_a_table_that_word_would_refuse():
    draft = "|a|b|\n|:-:|--:|\n\n" + "|c" * 70 + "|\n" + "|-" * 70 + "|"
    aligned, *wide = docx.Document(io.BytesIO(rendered("docx", draft))).tables
    assert [cell.paragraphs[0].alignment.name for cell in aligned.rows[0].cells] == ["CENTER", "RIGHT"]
    assert [len(table.columns) for table in wide] == [63, 7]


@pytest.mark.parametrize(
    ("text", "language", "font"),
    [
        ("村里的茶园今年收成不错。", "zh-CN", "SimSun"),
        ("村裡的茶園今年收成不錯，價格與去年相當。", "zh-TW", "PMingLiU"),
        ("今年のお茶はとても香りがよい。", "ja-JP", "Yu Mincho"),
        ("올해 차는 향이 좋습니다.", "ko-KR", "Malgun Gothic"),
        ("The best of them is called 龙井, after a well.", "zh-CN", "SimSun"),
        ("The harvest came late.", None, None),
    ],
)
def test_docx_declares_the_east_asian_language_that_it_is_in(text, language, font):
    file = docx.Document(io.BytesIO(rendered("docx", text)))
    defaults = file.styles.element.find(qn("w:docDefaults"))
    east_asia = qn("w:eastAsia")
    assert file.settings.element.find(qn("w:themeFontLang")).get(east_asia) == language
    assert next(defaults.iter(qn("w:lang"))).get(east_asia) == (language or "en-US")
    assert next(defaults.iter(qn("w:rFonts"))).get(east_asia) == font


def test_a_page_in_traditional_chinese_says_so():
    assert b'lang="zh-Hant"' in rendered("html", "# 茶園\n\n價格與去年相當。")


@pytest.mark.parametrize(
    "draft",
    [
        "|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "b\n" * 300,
        f"[a]: https://example.com/{'x' * 5000}\n\n" + "[a] " * 1000,
    ],
    ids=["short rows under a wide head", "a long address used often"],
)
def test_a_small_draft_cannot_make_a_huge_file(draft):
    assert len(rendered("html", draft)) < 30 * len(draft)
