import pytest

from activities.model.replies import article_body
from copydesk.checks.copy import Copy
from copydesk.checks.draft import check_draft
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.punctuation import with_punctuation_mended
from copydesk.editorial.sources.source import Source
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile, Style

REMARKS = [
    "Want me to expand this?",
    "Would you like me to add a section on storage?",
    "If you'd like, I can also make it shorter.",
    "*Let me know if you need a shorter version.*",
    "(Word count: 512)",
    "如果你愿意，我可以再帮你改成小红书风格。",
    "需要我继续展开第二部分吗？",
    "（全文约800字）",
]


def found(text, brief="Tea", sources=(), profile=None, **style):
    copy = Copy(text, RunRequest(brief=brief), HouseStyle(profile or Profile(), Style(**style)), sources)
    return [
        each for each in check_draft(copy) if each.check in ("remark", "stock", "flagged", "unsourced", "placeholder")
    ]


def checks(text, **options):
    return [each.check for each in found(text, **options)]


@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_is_removed_from_the_end_of_a_reply_and_flagged_anywhere_else(remark):
    assert article_body(f"Tea is hot.\n\n{remark}", "T") == "Tea is hot."
    (flagged,) = found(f"# T\n\nTea is hot.\n\n{remark}\n\n## Next\n\nIt is wet.")
    assert (flagged.check, flagged.quote, flagged.replacement) == ("remark", remark, "")


@pytest.mark.parametrize(
    "line",
    [
        "Let me know in the comments what you brew.",
        '"Would you like me to make some tea?" she asked.',
        "Want a stronger cup? Add a leaf.",
        "如果你需要更浓的茶，可以多放一点。",
        "Rinse it one in three times, and use 100% cotton.",
    ],
)
def test_what_a_writer_says_to_readers_stays(line):
    assert (article_body(f"Tea is hot.\n\n{line}", "T"), checks(line)) == (f"Tea is hot.\n\n{line}", [])


def test_stock_phrases_are_data_that_a_desk_can_change():
    text = "In today’s fast-paced world, tea is a testament to patience. 在当今这个数字化时代，总而言之，喝茶。"
    assert [each.params["word"] for each in found(text)] == [
        "In today’s fast-paced world",
        "a testament to",
        "在当今这个数字化时代",
        "总而言之",
    ]
    assert len(found(text, allowed=["A testament to"])) == 3
    assert [each.params["word"] for each in found(text, stock_phrases=["tea is … patience"])] == [
        "tea is a testament to patience"
    ]


def test_advertising_claims_are_flagged_only_where_a_profile_says():
    text = "这款茶全网最低，还能根治失眠。"
    assert (checks(text), checks(text, profile=Profile(advertising_rules=True))) == ([], ["flagged", "flagged"])


@pytest.mark.parametrize(
    "text",
    [
        "Studies show that it helps.",
        "About 73% of adults drink it.",
        "Two in three adults drink it.",
        "研究表明，喝茶有益。",
        "超过七成的人喝茶。",
    ],
)
def test_with_no_sources_a_statistic_is_flagged(text):
    assert checks(text) == ["unsourced"]
    assert checks(text, brief=f"Say this: {text}") == checks(text, sources=[Source("a", text)]) == []


def test_chinese_punctuation_is_mended_and_spacing_only_if_a_desk_asks():
    text = "你好,世界!用`a,b`泡3分钟,比分3:2。\n\n```python\nprint('你好,世界')\n```\n"
    assert with_punctuation_mended(text, Style()) == text.replace("好,世界!", "好，世界！").replace("钟,", "钟，")
    assert "泡 3 分钟" in with_punctuation_mended(text, Style(cjk_spacing=True))
    assert with_punctuation_mended(text, Style(mend_punctuation=False)) == text


def test_a_blank_to_fill_in_is_flagged_and_no_link_or_citation_is():
    assert checks("Ring [phone number]. 联系[部门名称]。") == ["placeholder", "placeholder"]
    assert checks("See [this link](https://example.com) [1], [sic] and ![a name](a.png).") == []


def test_a_phrase_is_allowed_however_it_is_typed():
    text, selling = "In today's world, 全网最低价。", Profile(advertising_rules=True)
    assert checks(text, profile=selling) == ["stock", "flagged"]
    assert checks(text, profile=selling, allowed=["in today’s world", "全网最低价"]) == []


def test_a_chinese_share_and_a_chinese_gap_are_flagged():
    assert sorted(checks("七成消费者喜欢绿茶。请联系【电话】。")) == ["placeholder", "unsourced"]
