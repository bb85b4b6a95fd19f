"""What the gate shows of a draft, that each format shows the same, and the findings where one cannot."""

import re
from datetime import UTC, datetime

import pytest

from api.web import draft_html
from copydesk.editorial.formats.render import render
from tests.support import hugo, visible
from tests.support.drafts import generated

DATE = datetime(2027, 1, 2, 8, tzinfo=UTC)
READERS = {"html": visible.in_a_page, "wechat": visible.in_wechat, "docx": visible.in_docx}
needs_hugo = pytest.mark.skipif(not hugo.HUGO, reason="There is no hugo on PATH.")

# These show as they are typed, line for line.
AS_TYPED = {
    "verse": "溪边柳色新，\n燕子到东邻。\n日暮炊烟起，\n山村又一春。",
    "a notice": "日期：6月1日\n地点：小学操场\n: 雨天顺延",
    "ranges": "焖10~15分钟，加水2~3次，70~~80度，1~~2天。",
    "sizes": "木箱20*35*60厘米，20cm*35cm*60cm，20厘米*35厘米*60厘米，长20*宽35*高60，即长*宽*高。",
    "sums": "3元/斤*5斤，4元/斤*6斤。单价*3，运费*2。",
    "sizes with spaces": "It is 20 cm*35 cm*60 cm, 20 * 35 * 60, 20 *35* 60 or 1.5m*2m*.5m.",
    "arithmetic": "2**8 and 3**4, 2*(3+4)*5, a*b*c, 139****0001 and 139****0002",
    "underscores": "1_000_000, 30%_40%_50%, 30 _40_ 50, 报告_2026_终稿, 姓名____，____年__月__日",
    "maths": r"So \(a_1*b_1\), \(n\), \[x^2 = y\], $$a*b*c$$ and $\{a\}_i * b_i$.",
    "displayed maths": "Then:\n\\[\na_1 * b_1\n- c \\\\\n=\n1. d\n\\]\n$$\n+ \\{x\\}\n$$",
    "maths with little to tell it by": "\\[2x\\], \\[x - y\\], $$p_1 = \\$5*a*b$$\n$$\na\n\n- b\n$$",
    "angle brackets": "A List<String>, Map<K,V>, <std::vector>, <!-- note -->, a<b, <<x>> and the <br> tag",
    "typography": "It's \"so\" -- or --- 'so'... (c) :smile: {.wide}",
    "addresses": "See https://example.com/a_b/~c--d, www.example.com/a_ and li@example.com.",
    "shortcodes": "{{< figure >}} {{</* a */>}} {{% open",
    "a list of sources": "Up 50[1][2].\n[1]: https://example.com/a\n[2]: 账本",
    "half a footnote": "Old.[^7]\n[^8]: Unused",
}
CASES = {name: (draft, draft.split("\n")) for name, draft in AS_TYPED.items()} | {
    "prices": ("From $5 *or so* to $10, $$ or **even** $$$.", ["From $5 or so to $10, $$ or even $$$."]),
    "escapes": (r"\[1\] \(see above\) &copy; &amp;lt; \*a\*", ["[1] (see above) © &lt; *a*"]),
    "emphasis on figures": (
        "共**30**个，第*3*章，2026年**5月**，~~100~~80元，*3*4 m*",
        ["共30个，第3章，2026年5月，10080元，3*4 m"],
    ),
    "emphasis beside Chinese": ("**增长50%**的**（含税）**价，**注意：**这里", ["增长50%的（含税）价，注意：这里"]),
    "footnotes": (
        "Oolong[^b][^a] is older[^B].\n\n[^a]: First *typed*.\n[^b]: One.\n\n    Two.\n\nThe end.",
        ["Oolong^1 ^2 is older^1.", "The end.", "1.", "One.", "Two.", "2.", "First typed."],
    ),
    "check boxes": ("- [x] Rinse\n- [ ] Steep [x]", ["☑ Rinse", "☐ Steep [x]"]),
    "lists": (
        "7. a\n   - b\n     1. c\n8. d\n\nText\n\n1. e",
        ["-7.", "a", "--", "b", "---1.", "c", "-8.", "d", "Text", "-1.", "e"],
    ),
    "numbers that jump": (
        "2019. a\n2022. b\n      1. c\n      3. d\n2023. e\n2025. f",
        ["-2019.", "a", "-2022.", "b", "--1.", "c", "--3.", "d", "-2023.", "e", "-2025.", "f"],
    ),
    "a countdown": ("3) a\n\n2) b\n\n1) c", ["-3.", "a", "-2.", "b", "-1.", "c"]),
    "numbers left to be counted": ("1. a\n1. b", ["-1.", "a", "-2.", "b"]),
    "ragged rows and pipes": (
        "| A | B |\n|:-:|--:|\n| 1 |\n| 1 | 2 | 3 |\n| `a|b` | \\(|x|\\) |\n| a\\|b | `c\\|d` |",
        ["│ A │ B", "│ 1 │", "│ 1 │ 2 | 3", "│ a|b │ \\(|x|\\)", "│ a|b │ c|d"],
    ),
    "line breaks as tags": ("One<br>\nTwo<br/>Three", ["One", "Two", "Three"]),
    "links": ('[A][r], [](https://example.com/e)\n\n[r]: https://example.com "Tip"', ["A, https://example.com/e"]),
    "an image": ("![A *tea* hill](hill.png)", ["A tea hill hill.png"]),
    "a heading's braces": ("## Tea {.wide}\n\n## C# ##", ["Tea {.wide}", "C#"]),
    "code": ("```goat\n<!--more-->\n{{< open\n\n--> a\n```", ["<!--more-->", "{{< open", "", "--> a"]),
    "deep nesting": (">" * 20 + " Deep\n\nAfter", [">> Deep", "After"]),
}


def titled(body):
    return f"# Tea\n\n{body}\n"


def rendered(draft, form):
    return render(draft, form, "", DATE)


@pytest.mark.parametrize(("body", "lines"), CASES.values(), ids=CASES)
def test_the_gate_and_each_format_show_what_was_meant(body, lines):
    shown = {form: read(rendered(titled(body), form).content) for form, read in READERS.items()}
    shown["gate"] = visible.at_the_gate(titled(body))
    assert shown == {form: ["Tea", *lines] for form in shown}


@needs_hugo
def test_real_hugo_shows_what_was_meant(tmp_path):
    pages = hugo.built([rendered(titled(body), "hugo").content for body, _ in CASES.values()], tmp_path)
    shown = {name: visible.in_html(page)[1:] for name, page in zip(CASES, pages, strict=True)}
    assert shown == {name: lines for name, (_, lines) in CASES.items()}


def test_emphasis_is_still_emphasis():
    page = draft_html.article("*a* _b_ **3*4*5** ~~90~~60 这是*重点*内容，这是_重点_内容")
    assert re.findall(r"<(em|strong|s)>(.*?)</", page) == [
        ("em", "a"),
        ("em", "b"),
        ("strong", "3*4*5"),
        ("s", "90"),
        ("em", "重点"),
        ("em", "重点"),
    ]


def test_a_cell_keeps_its_lines_or_a_finding_says_that_it_cannot():
    draft = titled("| Kind | Taste |\n|---|---|\n| Green | fresh<br>grassy |")
    for form, read in READERS.items():
        assert read(rendered(draft, form).content)[-1] == "│ Green │ fresh ⏎ grassy"
    for_hugo = rendered(draft, "hugo")
    assert b"| Green | fresh grassy |" in for_hugo.content
    assert [(found.code, found.quote) for found in for_hugo.findings] == [("format.break", "fresh<br>grassy")]


@pytest.mark.parametrize("form", READERS)
def test_a_generated_draft_shows_as_it_did_at_the_gate(form):
    for seed in range(60):
        draft = generated(seed)
        assert READERS[form](rendered(draft, form).content) == visible.at_the_gate(draft), f"seed {seed}"


@needs_hugo
def test_real_hugo_shows_a_generated_draft_as_the_gate_did(tmp_path):
    drafts = [generated(seed) for seed in range(100, 300)]
    if hugo.version() < (0, 162):  # Hugo 0.111 leaves the backslashes in an image's alt text.
        drafts = [draft.replace("![", "! [") for draft in drafts]
    files = [rendered(draft, "hugo") for draft in drafts]
    pages = hugo.built([file.content for file in files], tmp_path)
    for draft, file, page in zip(drafts, files, pages, strict=True):
        assert hugo.agrees(page, visible.at_the_gate(draft), file.findings), draft


def test_no_word_is_lost_in_a_list_nested_too_deeply():
    draft = titled("".join(f"{'  ' * depth}- word{depth}\n" for depth in range(30)) + "\nThe end.")
    for form, read in READERS.items():
        file = rendered(draft, form)
        words = " ".join(read(file.content)).split()
        assert {f"word{depth}" for depth in range(30)} | {"end."} <= set(words)
        assert file.findings[0].code == "format.nesting"


def test_a_passage_too_long_to_parse_at_once_keeps_its_lines():
    lines = [f"Line {number} of **tea**" for number in range(2500)]
    assert visible.at_the_gate("\n".join(lines)) == [line.replace("*", "") for line in lines]


@pytest.mark.parametrize(
    ("form", "draft", "code", "quote"),
    [
        ("md", "A box of 20*35*60 cm.", "md_marks", "A box of 20*35*60 cm."),
        ("md", "焖10~15分钟，加水2~3次。", "md_marks", "焖10~15分钟，加水2~3次。"),
        ("md", "Return a List<String>.", "md_tag", "Return a List<String>."),
        ("md", "<div and so on", "md_tag", "<div and so on"),
        ("md", "Use <std::vector>.", "md_tag", "Use <std::vector>."),
        ("md", r"It is \(x^2\).", "md_maths", r"\(x^2\)"),
        ("md", "\\[\ny = 2x\n\\]", "md_maths", "y = 2x"),
        ("md", "溪边柳色新，\n燕子到东邻。", "md_lines", "溪边柳色新，"),
        ("md", "溪边柳色新，燕子到东邻。\n日暮炊烟起，山村又一春。", "md_lines", "溪边柳色新，燕子到东邻。"),
        ("md", "Date: 1 June\nPlace: the school", "md_lines", "Date: 1 June"),
        ("md", "| A |\n|-|\n| 1 | 2 |", "md_cells", "1 | 2"),
        ("md", "2019. Planted\n2022. First crop", "md_numbers", "First crop"),
        ("md", "[1]: 账本", "md_definition", "[1]: 账本"),
        ("html", "Old.[^1]", "note_missing", "[^1]"),
        ("docx", "[^1]: Unused", "note_unused", "[^1]:"),
        ("docx", "![Hill](hill.png)", "docx_image", "![Hill]"),
        ("wechat", "![Hill](hill.png)", "wechat_image", "![Hill]"),
        ("wechat", "# Now ~~90~~ 60", "title", "Now ~~90~~ 60"),
        ("hugo", "# [Tea](https://example.com)", "title", "[Tea](https://example.com)"),
    ],
)
def test_a_finding_says_what_a_format_cannot_show_and_where(form, draft, code, quote):
    findings = rendered(draft, form).findings
    assert [(found.code, found.quote) for found in findings] == [(f"format.{code}", quote)]
    assert 'id="place-1"' in draft_html.article(draft, findings)


def test_many_findings_of_a_kind_are_counted_and_not_all_listed():
    findings = rendered("".join(f"Tea[^{number}] " for number in range(40)), "html").findings
    assert (len(findings), findings[-1].message.endswith("It is in 40 places.")) == (5, True)


@pytest.mark.parametrize("form", ["md", "hugo", *READERS])
def test_an_ordinary_draft_has_no_finding(form):
    draft = titled(
        "Tea is **old**[1], and it's *cheap*: $5 and $10, or ~9 and ~12, in a 3*4 box.\n\nWait 2~3 days.\n\n"
        "This paragraph is wrapped at a margin, as some people and some models\nlike to have it.\n\n"
        "One sentence a line.\nAnother one.\n\n**Steps**\nFirst, `List<String>` and `2*3*4`, a < b.\n\n"
        "Kept apart  \nby two spaces\n\n$$\nx^2\n$$\n\n- [x] See <https://example.com/~a/~b>.[^1]\n\n"
        "| A | B |\n|-|-|\n| 20*35 | a\\|b |\n\n```\n<b>30*40*50\n```\n\n[^1]: A note.\n\n"
        "## Sources\n\n- \\[1\\] report\\_2026.pdf"
    )
    file = rendered(draft, form)
    assert file.findings == []
    assert form != "md" or file.content == draft.encode()
