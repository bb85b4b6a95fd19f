"""Whole articles that paraphrase their sources, as they are and with one error planted. A model wrote them."""

from pathlib import Path

import pytest

from copydesk.claims.verdicts import claims_in
from copydesk.editorial.sources.source import Source
from tests.copydesk.claims.support import differences_in

ARTICLES = Path(__file__).parent / "articles"


def article(name):
    files = sorted((ARTICLES / ("battery" if name == "translated" else name)).glob("[0-9]*"))
    sources = [Source(file.name, file.read_text(encoding="utf-8")) for file in files]
    return (ARTICLES / name / "draft.md").read_text(encoding="utf-8"), sources


@pytest.mark.parametrize("name", ["cooperative", "transit", "earnings", "battery", "statistics", "translated"])
def test_a_true_article_has_no_difference(name):
    assert differences_in(claims_in(*article(name))) == []


PLANTED = [
    ("cooperative", "£48.6m", "£46.8m", "number", "£48.6m"),
    ("cooperative", "up 12%", "up 18%", "number", "12.4%"),
    ("cooperative", "down to £7.4 million", "down to £3.9 million", "number", "£7.4 million"),
    ("cooperative", "35,900 tonnes of apples", "31,200 tonnes of apples", "number", "35,900 tonnes"),
    ("cooperative", "| Pears | 5,800", "| Pears | 6,400", "number", "5,800"),
    ("cooperative", "on April 18", "on April 28", "number", "April 18"),
    ("cooperative", "sales grew 18%", "sales grew 4%", "number", "18%"),
    ("cooperative", "a staff of 140", "a staff of 385", "number", "140"),
    ("cooperative", "last 14 months", "last 14 weeks", "number", "14 months"),
    ("cooperative", "45,000 tonnes", "54,000 tonnes", "number", None),
    ("cooperative", "sales fell 4%", "sales rose 4%", "negation", None),
    ("cooperative", "does not sell", "also sells", "negation", None),
    ("cooperative", "at Pershore", "at Evesham", "name", "Pershore"),
    ("cooperative", "Margaret Okafor", "Margaret Osei", "name", "Margaret Okafor"),
    ("cooperative", "Germany is the biggest", "France is the biggest", "name", None),
    ("cooperative", "Tom Whitlock, the finance director", "Margaret Okafor", "speaker", "Tom Whitlock"),
    ("cooperative", "gains are real", "gains are huge", "quotation", "real"),
    ("cooperative", "under polytunnels [2]", "under polytunnels [1]", "citation", "[2]"),
    (
        "transit",
        "21 percent, while bus ridership rose 9",
        "9 percent, while bus ridership rose 21",
        "number",
        "21 percent",
    ),
    ("transit", "from 71 to 46", "from 46 to 71", "number", "71"),
    ("transit", "brings in $181 million", "brings in $68 million", "number", "$181 million"),
    ("transit", "on time only 72%", "on time only 79%", "number", "72%"),
    ("transit", "$27 million short", "$27 billion short", "number", "$27 million"),
    ("transit", "in June 2026", "in June 2027", "number", "2026"),
    ("transit", "More than 41 million", "More than 45 million", "number", None),
    ("transit", "Assaults on operators fell", "Assaults on operators rose", "negation", None),
    ("transit", "board chair Dana Kowalski", "Luis Ferreira", "speaker", "Dana Kowalski"),
    ("transit", "General Manager Luis Ferreira", "Dana Kowalski", "speaker", "Luis Ferreira"),
    ("transit", "by cutting service", "by raising fares", "quotation", "cutting service"),
    ("transit", "the Green Line", "the Blue Line", "name", None),
    ("battery", "营收86.4亿元", "营收68.4亿元", "number", "86.4亿元"),
    ("battery", "近四成", "近六成", "number", "39%"),
    ("battery", "以28.5亿元居首", "以14.2亿元居首", "number", None),
    ("battery", "1280万只", "1280亿只", "number", "1280万"),
    ("battery", "82%对交付速度满意，35%", "35%对交付速度满意，82%", "number", "82%"),
    ("battery", "下滑2.1个百分点", "下滑2.1%", "number", "2.1个百分点"),
    ("battery", "有1850人", "有2900人", "number", "1850"),
    ("battery", "同比减少8%", "同比增长8%", "negation", None),
    ("battery", "今年不会进入", "今年会进入", "negation", None),
    ("battery", "德国是", "法国是", "name", "德国"),
    ("battery", "长兴县", "安吉县", "name", "长兴县"),
    ("battery", "与浙江大学", "与复旦大学", "name", "浙江大学"),
    ("battery", "据财务总监王晓梅", "据财务总监李晓东", "name", "王晓梅"),
    ("battery", "王晓梅则认为", "陈立群则认为", "speaker", "王晓梅"),
    ("battery", "已经过去", "即将到来", "quotation", "已经过去"),
    ("battery", "146项专利[1]", "146项专利[2]", "citation", "[1]"),
    ("earnings", "climbed 18%", "climbed 24%", "number", "18%"),
    ("earnings", "sales were $84.5", "sales were $27.0", "number", None),
    ("earnings", "in August", "in June", "number", "August"),
    ("earnings", "CFO Daniel Weiss", "CEO Priya Raman", "speaker", "Daniel Weiss"),
    ("earnings", "did not differ", "differed", "negation", None),
    ("statistics", "约2.9万元", "约5.6万元", "number", "2.894万元"),
    ("statistics", "出口增长", "出口下降", "negation", None),
    ("statistics", "周建国表示", "林芳表示", "speaker", "周建国"),
    ("translated", "3.5 billion yuan", "35 billion yuan", "number", "3.5 billion yuan"),
    ("translated", "12.8 million", "1,280 million", "number", "12.8 million"),
    ("translated", "up 23.5%", "up 32.5%", "number", "23.5%"),
]


@pytest.mark.parametrize(("name", "true", "false", "kind", "replacement"), PLANTED)
def test_a_planted_error_is_found(name, true, false, kind, replacement):
    draft, sources = article(name)
    assert true in draft
    claims = claims_in(draft.replace(true, false, 1), sources)
    assert (kind, replacement) in [(found[0], found[2]) for found in differences_in(claims)]
    if kind != "citation":
        assert all(claim.verdict != "supported" for claim in claims if claim.differences)
