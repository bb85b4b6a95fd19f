import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.models.rules import Rule
from copydesk.rules import notes
from copydesk.rules.edits import habits_in
from copydesk.rules.uses import findings_of_rules


def learnt(before, after):
    return [(habit.wrong, habit.right) for habit in habits_in([(before, after)], after) if not habit.may_be_a_name]


@pytest.mark.parametrize(
    ("before", "after", "wrong", "right"),
    [
        ("We utilize a pot.", "We use a pot.", "utilize", "use"),
        ("Utilize a pot.", "Use a pot.", "utilize", "use"),
        ("Leverage your pot.", "Use your pot.", "leverage", "use"),
        ("Send an e-mail now.", "Send an email now.", "e-mail", "email"),
        ("It is on Github now.", "It is on GitHub now.", "Github", "GitHub"),
        ("It is on the Internet now.", "It is on the internet now.", "Internet", "internet"),
        ("The color is deep.", "The colour is deep.", "color", "colour"),
        ("Our users like it.", "Our customers like it.", "users", "customers"),
        ("It is very hot.", "It is hot.", "very", ""),
        ("Furthermore, the pot is hot.", "The pot is hot.", "furthermore", ""),
        ("It is worth noting that tea is hot.", "Tea is hot.", "it is worth noting that", ""),
        ("At the end of the day, tea is hot.", "Tea is hot.", "at the end of the day", ""),
        ("Boil it in order to brew.", "Boil it to brew.", "in order to", "to"),
        ("We make use of a pot.", "We use a pot.", "make use of", "use"),
        ("It was an additional pot.", "It was a spare pot.", "additional", "spare"),
        ("Sales rose 5% last year.", "Sales rose 5 percent last year.", "%", " percent"),
        ("It is hot!", "It is hot.", "!", "."),
        ("请先注册帐号再使用。", "请先注册账号再使用。", "帐号", "账号"),
        ("登陆以后即可查看。", "登录以后即可查看。", "登陆", "登录"),
        ("技术赋能乡村。", "技术帮助乡村。", "赋能", "帮助"),
        ("我们非常高兴。", "我们高兴。", "非常", ""),
        ("众所周知，茶要热水泡。", "茶要热水泡。", "众所周知", ""),
        ("您可以先试一试。", "你可以先试一试。", "您", "你"),
        ("很多用户喜欢它。", "很多客户喜欢它。", "用户", "客户"),
    ],
)
def test_a_change_of_wording_is_learnt(before, after, wrong, right):
    assert learnt(before, after) == [(wrong, right)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Sales rose 39% there.", "Sales rose 93% there."),
        ("It has three shops.", "It has four shops."),
        ("It cost $4 million there.", "It cost $4 billion there."),
        ("It took 3 weeks there.", "It took 3 months there."),
        ("It feeds 40 people there.", "It feeds 40 families there."),
        ("It opens on Monday now.", "It opens on Tuesday now."),
        ("It opened in March there.", "It opened in May there."),
        ("It is run by Smith now.", "It is run by Jones now."),
        ("Smith runs it now.", "Jones runs it now."),
        ("It is in Ledbury now.", "It is in Hereford now."),
        ("It is sold by Acme now.", "It is sold now."),
        ("Sales rose there.", "Sales fell there."),
        ("It is not open.", "It is open."),
        ("It is likely there.", "It is unlikely there."),
        ("They say he runs it.", "They say she runs it."),
        ("It has a pot.", "It had a pot."),
        ("It is safe for cats.", "It is toxic for cats."),
        ("It may close soon.", "It will close soon."),
        ("茶园可能关闭。", "茶园已经关闭。"),
        ("收入增长了三成。", "收入增长了四成。"),
        ("负责人王明说，茶很好。", "负责人王敏说，茶很好。"),
        ("总部设在杭州。", "总部设在苏州。"),
        ("松砚基金会出资。", "松岩基金会出资。"),
        ("茶价上涨了。", "茶价下跌了。"),
        ("茶园今年丰收。", "茶园去年丰收。"),
        ("投入450万元。", "投入450亿元。"),
    ],
)
def test_a_change_of_fact_is_no_rule(before, after):
    assert learnt(before, after) == []


def test_a_place_is_quoted_as_its_sentence():
    before = "It opened on a Tuesday. Orders come by e-mail each week. Others pack them."
    after = before.replace("e-mail", "email")
    assert [habit.quote for habit in habits_in([(before, after)], after)] == ["Orders come by email each week."]


def test_a_change_that_was_taken_back_or_made_in_one_place_of_many_is_no_habit():
    first, second = "We utilize a pot.", "We use a pot."
    assert habits_in([(first, second), (second, first)], first) == []
    assert learnt("A good pot, a good cup, a good day.", "A fine pot, a good cup, a good day.") == []


@given(st.text("ab A.,!\n%1茶很好", max_size=40), st.text("ab A.,!\n%1茶很好", max_size=40))
def test_any_edit_gives_only_rules_about_words_that_it_had(before, after):
    for habit in habits_in([(before, after)], after):
        assert habit.wrong.strip().casefold() in before.casefold()
        assert not any(character.isdigit() for character in habit.wrong + habit.right)


def applied(text, wrong, right):
    rule = Rule(id="1", state="accepted", kind="replace" if right else "avoid", wrong=wrong, right=right, text="")
    found = findings_of_rules(text, [rule])
    for start, end, new in sorted(
        ((at.start, at.end, each.replacement) for each in found for at in each.places), reverse=True
    ):
        text = text[:start] + new + text[end:]
    return text


@pytest.mark.parametrize(
    ("text", "wrong", "right", "mended"),
    [
        ("Utilize it, as we utilize `utilize`.", "utilize", "use", "Use it, as we use `utilize`."),
        ("On Github, github and GitHub.", "Github", "GitHub", "On GitHub, GitHub and GitHub."),
        ("Internet use is up on the Internet.", "Internet", "internet", "Internet use is up on the internet."),
        ("It is an additional pot.", "additional", "spare", "It is a spare pot."),
        ("Hot. Moreover, it is, moreover, wet.", "moreover", "", "Hot. It is wet."),
        ("A very old pot is very hot.", "very", "", "An old pot is hot."),
        ('She said "we utilize every pot".', "utilize", "use", 'She said "we utilize every pot".'),
        ("茶好。众所周知，水要热。", "众所周知", "", "茶好。水要热。"),
        ("乐队演奏进行曲，我们进行检查。", "进行", "做", "乐队演奏进行曲，我们做检查。"),
        ("Up 5% now.", "%", " percent", "Up 5 percent now."),
    ],
)
def test_a_replacement_leaves_a_whole_sentence(text, wrong, right, mended):
    assert applied(text, wrong, right) == mended


@pytest.mark.parametrize(
    ("one", "other", "is_the_same"),
    [
        ("Make it shorter", "Shorter, please.", True),
        ("No rhetorical questions", "Please avoid rhetorical questions!", True),
        ("段落短一点", "请把段落写得短一些", True),
        ("不要用反问句", "别用反问句", True),
        ("开头太长", "开头有点太长了", True),
        ("开头太长", "开头太短", False),
        ("Make it more formal", "Make it less formal", False),
        ("Use headings", "Don't use headings", False),
        ("Shorter paragraphs", "Shorter title", False),
    ],
)
def test_notes_are_one_habit_if_they_say_the_same(one, other, is_the_same):
    assert (notes.habit_of(other, {one: "known"}) == "known") == is_the_same


def test_a_note_about_a_figure_or_a_name_is_no_rule():
    facts = ["Sales rose 39%", "It opened in 1998", "The founder is Jones", "The date is wrong", "总部在杭州"]
    assert list(filter(notes.could_be_a_rule, facts)) == []
    assert all(
        map(notes.could_be_a_rule, ["Use British spelling", "At most 3 sentences in a paragraph", "不要用感叹号"])
    )
