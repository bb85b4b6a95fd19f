import pytest

from copydesk.checks.copy import Copy
from copydesk.checks.draft import check_draft
from copydesk.config.house_style import HouseStyle
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile, Style
from tests.copydesk.claims.support import sources_of

SOURCES = sources_of(
    "Exports made up 39% of sales at the Hangzhou plant.",
    "“We will double the harvest within a decade,” said Mei Chen.\n\nThe mill polishes brown rice for local schools.",
)


def findings_for(body, **request):
    copy = Copy(
        f"# Tea\n\n{body}\n", RunRequest(**{"brief": "Tea", **request}), HouseStyle(Profile(), Style()), SOURCES
    )
    return [(found, [copy.content[place.start : place.end] for place in found.places]) for found in check_draft(copy)]


@pytest.mark.parametrize(
    ("sentence", "check", "place", "replacement", "message"),
    [
        ("Exports made up 93% of sales.", "number", "93%", "39%", "The draft says 93%, but the source says 39%."),
        (
            "Exports made up 39% of sales at the Suzhou plant.",
            *("name", "Suzhou", "Hangzhou", 'The draft says "Suzhou", but the source says "Hangzhou".'),
        ),
        (
            "“We will double the harvest within a decade,” said Tom Hill.",
            *("name", "Tom Hill", "Mei Chen", "The source gives these words to Mei Chen, not to Tom Hill."),
        ),
        (
            "“We will sell the harvest within a decade.”",
            *("quotation", "sell", "double", 'The quotation has "sell", but the source says "double".'),
        ),
        (
            "The mill polishes brown rice for local schools [1].",
            *("citation", "[1]", "[2]", 'This is in source [2], "source-2.md", and not in [1].'),
        ),
    ],
)
def test_a_finding_says_what_the_source_has(sentence, check, place, replacement, message):
    ((found, places),) = findings_for(sentence)
    assert (found.check, found.message, found.quote) == (check, message, sentence)
    assert (places, found.replacement) == ([place], replacement)


def test_an_invented_figure_is_one_finding_with_all_its_places():
    ((found, places),) = findings_for("It has 47 vans. All 47 are red.")
    assert (found.code, found.params["number"], places) == ("number", "47", ["47", "47"])


def test_the_brief_is_supplied_material():
    assert findings_for("It has 47 vans.", brief="Tea, and its 47 vans") == []


def findings_against(source, body):
    style = HouseStyle(Profile(), Style())
    copy = Copy(f"# Tea\n\n{body}\n", RunRequest(brief="Tea"), style, sources_of(source))
    return [found for found in check_draft(copy) if found.check == "number"]


@pytest.mark.parametrize("marks", ["[{}](https://example.com/report)", "***{}***", "{}[1]"])
@pytest.mark.parametrize(
    ("sentence", "right", "wrong"),
    [
        ("The council spent {} million on the bridge.", "$4.2", "$5.2"),
        ("去年全县茶叶产值达到{}万元。", "1280", "1820"),
        ("Exports to Japan rose {}% over the year.", "39", "93"),
        ("The new road is {} km long.", "14", "41"),
    ],
)
def test_markup_between_a_number_and_its_unit_changes_nothing(marks, sentence, right, wrong):
    source, draft = sentence.format(right), sentence.format(marks.format(wrong))
    assert findings_against(source, sentence.format(marks.format(right))) == []
    (found,) = findings_against(source, draft)
    content, (place,) = f"# Tea\n\n{draft}", found.places
    mended = content[: place.start] + found.replacement + content[place.end :]
    assert mended == f"# Tea\n\n{sentence.format(marks.format(right))}"


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("春茶产量增长15%，夏秋茶产量下降1%。", "夏秋茶表现最好，增幅达到15%。"),
        ("Summer tea output fell 1% last year.", "Summer tea output rose 15% last year."),
    ],
)
def test_the_size_of_a_fall_is_not_offered_for_that_of_a_rise(source, draft):
    assert [found.replacement for found in findings_against(source, draft)] == [None]
