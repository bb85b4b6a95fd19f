"""Which figure in a brief is the article's length, and on which side of it the article must stay."""

import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.editorial.length.numerals import value_of
from copydesk.editorial.length.wanted import Length, figures_passed_over, length_in_a_cell, length_wanted
from copydesk.models.requests import RunRequest


def cases(table):
    return [tuple(cell.strip() for cell in line.rsplit("|", 1)) for line in table.strip().splitlines()]


def wanted(brief):
    return length_wanted(RunRequest(brief=brief))


WHOLE = cases("""
写一篇800字的文章 | 800
关于茶，８００字左右 | 800
写两千五百字 | 2500
一千五百字 | 1500
写一篇一千零五十字的文章 | 1050
1.5万字长文 | 15000
写一篇春茶的文章，1万2千字 | 12000
写春茶，1万2000字 | 12000
写春茶，2千5百字 | 2500
写春茶，一万二字 | 12000
写一篇千字短文 | 1000
寫一篇關於春茶的文章，兩千字 | 2000
字数要求100至200字 | 150
写春茶，800字-1000字 | 900
写春茶，800字到1000字之间 | 900
写春茶，七八百字 | 750
写春茶，1-2千字 | 1500
写春茶，不少于800字，不超过1000字 | 900
写一篇300词的英语作文 | 300
写春茶，800个汉字 | 800
标题不超过30字，正文600字 | 600
开头100字要吸引人，全文1200字 | 1200
每段200字，总共1000字 | 1000
写一篇1500字的文章，附100字摘要 | 1500
写一篇年终总结800字 | 800
写一篇800字的工作总结 | 800
写一段100字的公司简介 | 100
把这份8000字的报告改写成600字的短文 | 600
根据这份5000字的访谈写一篇1000字的文章 | 1000
将原文压缩到300字 | 300
用300字总结这份报告 | 300
字数：1200 | 1200
字数1200左右 | 1200
写1200字段子 | 1200
题目自拟不少于800字 | 800
关于每天跑步的800字文章 | 800
写一篇关于如何写好开头的800字文章 | 800
This year's harvest, 600 words | 600
This year's harvest (600 words) | 600
Tea, about 1,200 words | 1200
Tea - 1 200 words | 1200
Tea in 2026, 500 words | 500
Word count: 1200 | 1200
Bees. Length: 700 | 700
Release on our warehouse opening, 400 words max. | 400
Five sections of about 400 words each, 2,000 words in all | 2000
小红书笔记 平价防晒测评 300字 | 300
An 800-word speech | 800
Bees and their year. An 800-word article for children. | 800
Write a 200 words dialogue | 200
Write a short, 400-word post about bees | 400
Write a detailed 1500-word guide to composting | 1500
I'd like you to write a 100-word summary of the report | 100
Write a summary of the report in 200 words | 200
Write a paragraph about bees in 100 words | 100
Write an article of about 900 words on bees | 900
Write 700 words on bees | 700
1.5k words on tea | 1500
2-3k words | 2500
Between 800 and 1,000 words | 900
Bees: at least 800 words and no more than 1,000 words | 900
Write about bees in two thousand words | 2000
Write about bees in fifteen hundred words | 1500
Write a thousand words on bees | 1000
Write a five-hundred-word essay on bees | 500
Bees, in one thousand two hundred and fifty words | 1250
Sum up this 5,000-word report in 300 words | 300
Turn the 8,000-word report into a 600-word post | 600
The report is 8,000 words. Cut it to 500 words. | 500
How each vaccine works in 800 words | 800
Write about opening a café in 800 words | 800
Write about bees. Aim for 750 words. | 750
Write about bees. The article should be around 750 words long. | 750
Write about bees. Keep sentences under 30 words. 900 words in total. | 900
Write a 1,000-word article with a 50-word summary | 1000
Write about bees and keep it to 500 words | 500
Explain how bees winter, and keep it to 500 words | 500
Write about bees. Include examples. 800 words. | 800
Write a summary of the report. 200 words. | 200
Write 800 words on tea. Add an author bio. 50 words max. | 800
Bees, no fewer than 500 and no more than 700 words | 600
Write at most 700 but at least 500 words on bees | 600
写春茶，不少于500不超过700字 | 600
赏析《岳阳楼记》，800字 | 800
《岳阳楼记》读后感（800字） | 800
解读《心经》（不少于800字） | 800
总结附件报告，300字 | 300
千字文的来历，600字 | 600
Write 272 words on Lincoln | 272
Write 800 words about bees; keep the intro under 60 words | 800
""")


@pytest.mark.parametrize(("brief", "target"), WHOLE)
def test_the_length_of_the_whole_is_understood(brief, target):
    length = wanted(brief)
    assert (length and length.target) == int(target)


@pytest.mark.parametrize(
    "brief",
    """写一篇春茶的文章，开头100字要吸引人
写一篇春茶的文章，前200字交代背景
写一篇春茶的文章，结尾写50字
写一篇春茶的文章，再写一段100字的摘要
写一篇春茶的文章，附100字摘要
写一篇春茶的文章，加一段导语，80字左右
写一篇春茶的文章，每句话不超过30字
写一篇春茶的文章，段落控制在150字以内
写一篇春茶的文章，第二部分写300字
五篇日记，每篇400字左右
写三篇800字的文章
根据这份8000字的报告写一篇博客
总结一份8000字的报告
原文5000字，请改写得通俗些
原文全文5000字，请改写得通俗些
把稿子删掉200字
写一篇文章，谈谈如何日更2000字
介绍《千字文》和24字方针
小学生必背500词
写几百字就行
Write about bees. Include a 50-word summary at the top.
Write about bees, with a 50-word summary at the top
Write about bees. Then write a 50-word summary.
Write about bees. Start with a hook of 40 words.
Write about bees. Add a short bio (about 60 words).
Write about bees. Keep sentences under 30 words.
Write about bees. No paragraph should exceed 120 words.
Write about bees. Paragraphs: 80 words max.
Write about bees. The intro should be about 100 words.
Write about bees. The first 100 words must grab the reader.
Write about bees. Spend 200 words on each season.
Write about bees. Allow 100 words for the conclusion.
Write about bees in short paragraphs of 60 words
Write an article about bees with sections of 200 words
Seven tips on bees, 100 words per tip
Summarise the 8,000-word report for a blog
Summarise a 5,000-word report for a blog
Write a post based on my 3,000-word essay
Write a review of a 900-word poem
The transcript is 12,000 words long. Write a post from it.
Rewrite this essay of 3,000 words for children
Trim it by 200 words
How to write 1,000 words a day
Three posts of 200 words each
Write two 500-word posts
100 words every traveller needs
A list of 100 words every child should know
Write a few hundred words on bees
Either 500 words or 2,900 words, or else 300 words.
Bees, 500 words. Make it 900 words.
Why is a picture worth a thousand words?
Write up the run, and give the sponsors a thank-you of about 75 words.
Expand the piece by another five hundred words
Write up the meeting from my notes (approx. 900 words)
Bees. 50-word TL;DR at the top.
把背景介绍缩到200字，其余部分保持原样
写一篇班级春游的报道，另外配一条50字的朋友圈文案
总结附件报告（8000字）
总结附件报告，8000字
Summarise the annual report (8,000 words)
Write about bees. Add an author bio. 50 words max.
Write about bees. Add an author bio. Keep it under 50 words.
Write about bees, add a note, and keep it to 50 words
Write about bees and add a note and keep it to 50 words
Write about bees. Give each season a section. 400 words.
写一篇春茶的文章。加一段作者简介。50字以内。
US Constitution (4,543 words)
The Declaration of Independence (1,320 words)
解读《心经》（260字）
赏析《岳阳楼记》，368字，写给中学生
Gettysburg Address, 272 words, and why it lasts
Gettysburg Address, 270 words, and why it lasts
千字文
写一篇千字文赏析
《兰亭序》全文324字，写篇赏析
Tea in 2026""".splitlines(),
)
def test_a_figure_for_a_part_a_source_or_a_topic_is_no_length(brief):
    assert wanted(brief) is None


FLOORS = """写春茶，字数不少于1000
写春茶，1000字以上
写春茶，至少一千字
写春茶，篇幅不得低于1000字
写春茶，≥1000字
写春茶，别少于1000字
写春茶，1000字，不能少
写春茶，1000字，只能多不能少
1000 words on tea at the very least
1000 words on tea, no less
At least 1000 words
1000+ words
Write at least a 1000 word report on bees
Bees, no shorter than 1,000 words
Bees, 1000 words minimum
Bees, a minimum of 1000 words
Bees in over a thousand words"""
CEILINGS = """1000字以内
写一篇1000字内的短文
写春茶，不要超过1000字
写春茶，字数控制在1000以内
写春茶，最多1000字
写春茶，限1000字
写春茶，1000字，不能超
1000 words on tea, no more
1000 words on tea. No more.
1000 words on tea, not a word more
Tea, 1000 words and no more, for children
Not more than 1000 words
Write about bees, no longer than 1000 words
Write about bees. Don't exceed 1000 words.
Write about bees. Do not go over 1000 words.
Write about bees. Keep it under 1,000 words.
Bees, 1000 words max
Bees (max. 1000 words)
Bees. Word limit: 1000
Bees, 1000 words or fewer"""


@pytest.mark.parametrize("brief", FLOORS.splitlines())
def test_a_floor_is_kept(brief):
    assert wanted(brief) == Length(target=1000, low=1000, high=1100)


@pytest.mark.parametrize("brief", CEILINGS.splitlines())
def test_a_ceiling_is_kept(brief):
    assert wanted(brief) == Length(target=1000, low=900, high=1000)


@pytest.mark.parametrize(
    "brief",
    [
        "1000 words on tea, no more, no less",
        "1000 words on tea, no more jargon",
        "1000 words on tea. No more, no less.",
        "1000 words on tea. Add one table at most.",
        "写春茶，1000字，不要多用成语",
    ],
)
def test_words_that_only_look_like_a_side_are_none(brief):
    assert wanted(brief) == Length.about(1000)


def test_a_narrow_range_is_not_widened():
    assert wanted("Bees, 800-850 words") == Length(target=825, low=800, high=850)


def test_the_requests_own_length_wins_with_its_side():
    assert length_wanted(RunRequest(brief="800字", length=100)) == Length(target=100, low=90, high=110)
    assert length_wanted(RunRequest(brief="Tea", length=100, length_side="at_most")).high == 100


def test_figures_that_were_passed_over_can_be_named():
    def passed_over(brief):
        return [(mention.text, mention.subject) for mention in figures_passed_over(RunRequest(brief=brief))]

    assert passed_over("Bees. Keep sentences under 30 words.") == [("30 words", "other")]
    assert passed_over("Bees, 500 words. Make it 900 words.") == [("500 words", "whole"), ("900 words", "whole")]
    assert passed_over("Bees, 500 words. Keep sentences under 30 words.") == []


@pytest.mark.parametrize(
    ("cell", "length"),
    [
        ("800字以内", (800, "at_most")),
        ("1500字以上", (1500, "at_least")),
        ("≤800", (800, "at_most")),
        ("at least 20", (20, "at_least")),
        ("约1.2k", (1200, "about")),
        ("800-1000", (900, "about")),
        ("1.200", None),
        ("#REF!", None),
        ("2026-08-01", None),
        ("0", None),
    ],
)
def test_a_cell_needs_no_unit(cell, length):
    assert length_in_a_cell(cell) == length


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 9))
def test_a_number_has_one_value_however_it_is_written(ten_thousands, thousands, hundreds):
    a, b, c = ("零一二三四五六七八九"[digit] for digit in (ten_thousands, thousands, hundreds))
    number = ten_thousands * 10_000 + thousands * 1000 + hundreds * 100
    spellings = [
        f"{number:,}",
        f"{number / 1000}k",
        f"{a}万{b}千{c}百",
        f"{a}万{b}千{c}",
        f"{ten_thousands}万{number % 10_000}",
    ]
    assert {value_of(spelling) for spelling in spellings} == {number}


@given(
    st.lists(st.sampled_from([*"0 19,.-~k万千百两字词 ", "words", " a ", "hundred", "under ", "字数"]), min_size=1).map(
        "".join
    )
)
def test_any_brief_gives_a_possible_length_or_none(brief):
    length = wanted(f"Tea {brief}")
    assert length is None or 0 < length.low <= length.target <= length.high


def test_pieces_of_briefs_in_any_order_give_a_possible_length_or_none():
    chance = random.Random(11)
    briefs = " ".join([*(brief for brief, _ in WHOLE), FLOORS, CEILINGS, "(《》) 0 9999999 \0 ½ ٣ ① 𝟗"])
    pieces = re.findall(r"[a-z]+ ?|\d+|.", briefs, re.DOTALL)
    for _ in range(1000):
        starts = (chance.randrange(len(pieces)) for _ in range(chance.randint(1, 6)))
        brief = "Tea " + "".join("".join(pieces[start : start + chance.randint(1, 6)]) for start in starts)
        length = length_wanted(RunRequest.model_construct(brief=brief))
        assert length is None or 0 < length.low <= length.target <= length.high, brief
