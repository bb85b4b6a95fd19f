"""True and false restatements of figures. The labels are a model's."""

import pytest

from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source
from tests.copydesk.claims.support import claims_of, differences_in

# Each has a sentence, the figure in the source, the true ways to restate it, and the false ones.
RESTATEMENTS = [
    ("The farm sold {} jars.", "13 500", ["13,500", "13500", "13.5 thousand", "13.5k"], ["13,050", "135,000", "500"]),
    ("The farm sold {} tins.", "1,412,000", ["1.4 million", "1.4m", "over a million"], ["1 million", "1.4 billion"]),
    ("The farm has {} pickers.", "2,900", ["nearly 3,000", "about 3,000", "under 3,000"], ["3,000", "over 3,000"]),
    ("The farm has {} pickers.", "more than 500", ["over 500", "500+", "500"], ["fewer than 500", "600"]),
    ("The farm has {} pickers.", "two hundred and fifty", ["250"], ["200", "fifty"]),
    ("The farm has {} sheds.", "five", ["5"], ["three", "7"]),
    ("The farm has {} sheds.", "12", ["twelve", "a dozen"], ["twenty-one"]),
    (
        "Exports were worth {}.",
        "$12 million",
        ["$12m", "12 million dollars", "US$12,000,000"],
        ["$12bn", "€12m", "$12"],
    ),
    ("Exports were worth {}.", "$500,000", ["half a million dollars", "$0.5 million"], ["$5 million"]),
    ("Exports rose {}.", "7.4%", ["7.4 per cent", "7 percent", "over 7%"], ["8%", "7.4 percentage points", "74%"]),
    ("The margin rose {}.", "50 basis points", ["0.5 percentage points"], ["50%"]),
    ("In all, {} of members agreed.", "34%", ["a third", "one in three", "over a third"], ["half", "two-thirds"]),
    ("In all, {} of members agreed.", "48%", ["nearly half", "about 50%"], ["more than half", "a quarter"]),
    ("The road is {} long.", "5 km", ["5,000 metres", "about 3 miles", "five kilometres"], ["5 miles", "6 km"]),
    ("The crop weighed {}.", "2.5 tonnes", ["2,500 kg", "two and a half tonnes"], ["2.5 kg", "25 tonnes"]),
    ("The work took {}.", "18 months", ["1.5 years"], ["18 weeks", "3 years"]),
    ("It will cost {}.", "$10-15 million", ["$10 million to $15 million", "between $10m and $15m"], ["$10-20 million"]),
    (
        "It opened on {}.",
        "2024-03-15",
        ["15 March 2024", "March 15th, 2024", "Mar. 15", "15/03/2024"],
        ["May 15", "16 March"],
    ),
    ("It opened on {}.", "3/4/2024", ["3 April 2024", "March 4, 2024"], ["3 May 2024", "3 April 2023"]),
    ("It opened in {}.", "1987", ["the 1980s"], ["1978", "the 1990s"]),
    ("The doors open at {}.", "15:30", ["3:30 p.m.", "3.30pm"], ["3:30 a.m.", "4pm"]),
    ("Output {} last year.", "rose 104%", ["doubled"], ["tripled"]),
    (
        "茶园产量为{}。",
        "35000吨",
        ["3.5万吨", "三万五千吨", "３５，０００吨", "3万多吨"],
        ["35万吨", "3.5万斤", "近3万吨"],
    ),
    (
        "合作社营收{}。",
        "3.5亿元",
        ["35000万元", "3亿5000万元", "三点五亿元", "逾3亿元"],
        ["35亿元", "3.5亿美元", "3.5万元"],
    ),
    ("销量增长{}。", "百分之二十", ["20%", "两成", "五分之一", "２０％"], ["2%", "三成", "20个百分点"]),
    ("出口占比为{}。", "39%", ["近四成", "约40%", "四成", "三成九"], ["40%", "超过四成", "一半"]),
    ("出口占比为{}。", "66.7%", ["三分之二", "六成多"], ["三分之一", "四分之三"]),
    ("合作社有{}社员。", "2900名", ["近3000名", "约三千名", "2000余名", "两千九百位"], ["3000多名", "290名"]),
    ("会员购茶可享{}。", "八折", ["8折", "20%的优惠"], ["七折", "八五折"]),
    ("产量是去年的{}。", "3倍", ["三倍", "300%"], ["4倍", "两倍"]),
    ("茶园面积为{}。", "1500亩", ["100公顷", "1平方公里"], ["1500公顷"]),
    (
        "新厂于{}投产。",
        "2024.03.15",
        ["2024年3月15日", "二〇二四年三月十五日", "3月"],
        ["2024年5月13日", "2023年3月15日"],
    ),
    ("会议于{}开始。", "15:30", ["下午3点半", "15时30分"], ["上午9点"]),
    ("项目投资{}。", "3000万至5000万元", ["3000-5000万元"], ["3000-6000万元"]),
]
TRUE = [(sentence.format(known), sentence.format(each)) for sentence, known, true, _ in RESTATEMENTS for each in true]
FALSE = [
    (sentence.format(known), sentence.format(each)) for sentence, known, _, false in RESTATEMENTS for each in false
]

HARVEST = "The north picked 120 tonnes in spring and 340 in autumn."
TABLE = "| Region | 2023 ($m) | 2024 ($m) |\n|---|---|---|\n| North | 40 | 50 |\n| South | 25 | 22 |"
TRUE += [
    (HARVEST, "In autumn the north picked 340 tonnes."),
    (HARVEST, "The north picked 460 tonnes in all."),
    (HARVEST, "The north picked 220 tonnes more in autumn than in spring."),
    ("Of 800 members, 200 voted.", "In all, 25% of members voted."),
    ("Sales went from 200 jars to 250 jars.", "Sales of jars rose 25%."),
    ("Tea and rice rose 5% and 9% respectively.", "Rice rose 9%."),
    ("It was founded in 1998 and sold in 2023.", "It was sold 25 years after it was founded."),
    (TABLE, "The North took $50 million in 2024, up 25%."),
    (TABLE, "The two regions took $72 million in total in 2024."),
    ("地区\t产量（万吨）\n华东\t3.5\n华南\t1.2", "华南产量为12000吨。"),
    ("春茶120吨，秋茶340吨。", "春茶和秋茶共460吨。"),
    ("营收35亿元。", "Revenue was 3.5 billion yuan."),
    ("用户达1280万。", "It has 12.8 million users."),
    ("Revenue was $1.2 billion, up 40%.", "营收12亿美元，增长四成。"),
]
FALSE += [
    (HARVEST, "The north picked 340 tonnes in spring and 120 in autumn."),
    (HARVEST, "In spring the north picked 340 tonnes."),
    (HARVEST, "The north picked 480 tonnes in all."),
    ("Exports rose 12%. Imports rose 7%.", "Exports rose 7%."),
    ("The co-op has 40 farms and 300 workers.", "The co-op has 300 farms."),
    ("The harvest began on 15 March.", "The harvest grew 15%."),
    ("The race began in 2000.", "The race has 2,000 runners."),
    (TABLE, "The South took $50 million in 2024."),
    (TABLE, "The North took $40 million in 2024."),
    (TABLE, "The North took $50 billion in 2024."),
    ("营收35亿元，同比增长15%；净利润3亿元，同比增长8%。", "净利润同比增长15%。"),
    ("春茶120吨，秋茶340吨。", "春茶340吨，秋茶120吨。"),
    ("营收35亿元。", "Revenue was 35 billion yuan."),
    ("用户达1280万。", "It has 1,280 million users."),
]


@pytest.mark.parametrize(("source", "draft"), TRUE)
def test_a_true_restatement_has_no_difference(source, draft):
    assert differences_in(claims_of(draft, source)) == []


@pytest.mark.parametrize(("source", "draft"), FALSE)
def test_a_false_restatement_is_a_difference(source, draft):
    (claim,) = claims_of(draft, source)
    assert {difference.kind for difference in claim.differences} == {"number"}
    assert claim.verdict in ("contradicted", "unsupported")
    assert not claim.unchecked


def test_a_figure_in_another_scale_or_only_in_a_date_is_found():
    claims = claims_of(
        "合作社去年营收35亿元，增长15%，另获投资8亿元。Exports were $12 billion, up 7 percent.",
        "合作社去年营收35万元，3月15日开采。Exports were $12 million.",
    )
    assert [(each.text, each.in_source) for claim in claims for each in claim.differences] == [
        ("35亿元", "35万元"),
        ("15%", None),
        ("8亿元", None),
        ("$12 billion", "$12 million"),
        ("7 percent", None),
    ]
    assert [claim.verdict for claim in claims] == ["contradicted", "contradicted"]


def test_true_figures_match_however_the_sources_write_them():
    draft = f"{HARVEST} 产量1.2万吨，2024年3月15日统计。It sold 13,500 jars and 1.4 million tins."
    sources = [
        Source("source.csv", "region,spring,autumn\nnorth,120,340"),
        Source("source.txt", "产量12000吨。日期：2024.03.15。It sold 13 500 jars, and 1,400,000 tins."),
    ]
    assert [(claim.verdict, claim.differences) for claim in claims_in(draft, sources)] == [("supported", [])] * 3


@pytest.mark.parametrize(
    ("source", "draft", "replacement"),
    [
        ("Exports were $12,500,000.", "Exports were $14m.", "$12.5m"),
        ("Exports rose 39%.", "Exports rose 93 per cent.", "39 per cent"),
        ("The farm has 2900 pickers.", "The farm has nearly 4,000 pickers.", "2,900"),
        ("The farm has 5 sheds.", "The farm has three sheds.", "five"),
        ("The shop opened on 2024-03-15.", "The shop opened on 5 May 2024.", "15 March"),
        ("茶园产量35000吨。", "茶园产量5.3万吨。", "3.5万吨"),
        ("Revenue was $1.2 billion.", "营收1.2亿美元。", "12亿美元"),
    ],
)
def test_a_replacement_is_in_the_style_of_the_draft(source, draft, replacement):
    assert [found[2] for found in differences_in(claims_of(draft, source))] == [replacement]
