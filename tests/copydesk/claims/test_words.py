"""Names, speakers, quotations and reversals."""

import pytest

from tests.copydesk.claims.support import claims_of, differences_in

PLANT = "Mei Chen opened the new tea factory in Hangzhou. David Park runs the shop in Leeds."
SPEECH = (
    '"We will double the harvest within a decade," said Mei Chen, the chair. "It won\'t be easy, though."\n\n'
    "David Park runs the shop. “Our customers want to know the farmer,” he said."
)
CHINESE = (
    "理事长王建国说：“我们的茶叶全部来自本村的茶园，绝不外购。”\n\n茶农李秀英表示：“今年的春茶比往年甜得多，也更好卖。”"
)


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        (PLANT, "Chen opened the new tea factory in Hangzhou."),
        (PLANT, "Ms. Chen's new tea factory has opened in Hangzhou."),
        (PLANT, "**Big News:** the new tea factory opened in Hangzhou."),
        ("The World Health Organization approved the new vaccine.", "The WHO approved the new vaccine."),
        ("Tea from Kenya sold well at the auction.", "Kenyan tea sold well at the auction."),
        ("José Müller founded the tea company.", "Jose Muller founded the tea company."),
        (SPEECH, "Chen said: “We will double the harvest within a decade. It won’t be easy, though.”"),
        (SPEECH, "“We will double the harvest,” Chen said, “within a decade.”"),
        (SPEECH, "Officials said: “We will double the harvest within a decade.”"),
        (SPEECH, "“We will double … within a decade,” said Chen."),
        (SPEECH, "“[The co-op] will double the harvest within a decade,” said Chen."),
        (SPEECH, "‘Our customers want to know the farmer,’ said David Park."),
        (SPEECH, "> Our customers want to know the farmer.\n>\n> — David Park"),
        (SPEECH, "> The shop and the harvest are both set for bigger things."),
        ("The leaf is not the most im-\nportant part of it.", '"The leaf is not the most important part of it."'),
        ("It is all in our report <https://example.org/a> this year.[^1]", "“It is all in our report this year.”"),
        (CHINESE, "「我们的茶叶全部来自本村的茶园」，王建国说。"),
        (CHINESE, "“We buy no tea from outside the village,” said Wang Jianguo."),
        ("Sales of green tea did not fall.", "Sales of green tea rose."),
        ("Green tea sales rose, but black tea sales fell.", "Black tea sales fell."),
        ("The plan is not only cheap but popular.", "The plan is cheap."),
    ],
)
def test_a_fair_restatement_has_no_difference(source, draft):
    assert differences_in(claims_of(draft, source)) == []


@pytest.mark.parametrize(
    ("source", "draft", "difference"),
    [
        (PLANT, "Mei Wong opened the new tea factory in Hangzhou.", ("name", "Mei Wong", "Mei Chen")),
        (PLANT, "Mei Chen opened the new tea factory in Suzhou.", ("name", "Suzhou", "Hangzhou")),
        (PLANT, "David Park opened the new tea factory in Hangzhou.", ("name", "David Park", "Mei Chen")),
        ("新的茶叶加工厂在杭州正式投产。", "新的茶叶加工厂在苏州正式投产。", ("name", "苏州", "杭州")),
        (
            SPEECH,
            "“We will double the harvest within a decade,” said David Park.",
            ("speaker", "David Park", "Mei Chen"),
        ),
        (SPEECH, "David Park said: “It won't be easy, though.”", ("speaker", "David Park", "Mei Chen")),
        (CHINESE, "李秀英说：“我们的茶叶全部来自本村的茶园。”", ("speaker", "李秀英", "王建国")),
        (SPEECH, "“We will sell the harvest within a decade,” said Chen.", ("quotation", "sell", "double")),
        (SPEECH, "> Our customers want to know the price.", ("quotation", "price", "farmer")),
        (CHINESE, "王建国说：『我们的茶叶大多来自本村的茶园。』", ("quotation", "大多", "全部")),
        (SPEECH, "«Tea will save us all one day.»", ("quotation", "«Tea will save us all one day.»", None)),
        (SPEECH, "'Tea will save us. It's that good.'", ("quotation", "'Tea will save us. It's that good.'", None)),
        (
            "The council approved the new tea market.",
            "The council rejected the new tea market.",
            ("negation", "rejected", None),
        ),
        ("The policy covers flood damage.", "The policy doesn't cover flood damage.", ("negation", "doesn't", None)),
        ("春茶产量下降12%。", "春茶产量增长12%。", ("negation", "增长", None)),
    ],
)
def test_what_differs_is_marked_and_the_claim_is_not_supported(source, draft, difference):
    (claim,) = claims_of(draft, source)
    assert differences_in([claim]) == [difference]
    assert claim.verdict in ("contradicted", "unsupported")


def test_a_first_word_in_the_place_of_a_name_is_no_match():
    (claim,) = claims_of("Jones opened the new tea factory in Hangzhou.", PLANT)
    assert claim.verdict == "unsupported"


def test_a_cause_that_no_source_gives_is_unsupported():
    source = "Sales of green tea rose 12% in the northern shops."
    (claim,) = claims_of("Sales of green tea rose 12% in the northern shops because of a television advert.", source)
    assert (claim.verdict, claim.differences) == ("unsupported", [])
