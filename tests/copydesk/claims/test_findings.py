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
