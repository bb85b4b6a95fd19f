"""Which claims and findings the review page marks, where, and in which order it steps through them."""

import html
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from api.web import draft_html
from api.web.line_ends import LineEnds
from api.web.review import Review
from api.web.source_html import pages_of
from copydesk.editorial.sources.source import Source
from copydesk.models.claims import Claim, ClaimCounts
from copydesk.models.place import Place
from copydesk.models.views import Dismissed, Finding
from tests.api.web.test_draft_html import MARKDOWN

DISMISSED = Dismissed(by="li", reason="It is right", at=datetime(2026, 1, 1, tzinfo=UTC))


def place_of(text, content):
    return {"start": content.index(text), "end": content.index(text) + len(text)}


def claim(text, content, verdict="supported", **more):
    return Claim(**place_of(text, content), text=text, verdict=verdict, **more)


def about(text, content, check, **more):
    return Finding(check=check, message="", id=text, places=[Place(**place_of(text, content))], **more)


def shown(content, claims, findings=()):
    review = Review(content, claims, ClaimCounts.of(claims), findings)
    return str(draft_html.article_to_review(content, review.marks))


def pieces_of_claims(page):
    return [re.sub("<.*?>", "", piece) for piece in re.findall(r'data-claim="\d+">(.*?)</span>', page)]


@pytest.mark.parametrize(
    ("content", "text", "pieces"),
    [
        ("Tea. It is **so** [hot](http://a.b). Ice.", "It is **so** [hot](http://a.b).", "It is |so| |hot|."),
        ("**Tea. It is** hot.", "It is** hot.", "It is| hot."),
        ("# Tea\r\n\r\n- 🍵 One\r\n- 茶 Two\r\n", "茶 Two", "茶 Two"),
        ("| a | b |\n|-|-|\n| 12 | 12 kg |\n| 1 | 2 |", "| 12 | 12 kg |", "12|12 kg"),
        ("## Sales rose 4%\n\nTea.", "Sales rose 4%", "Sales rose 4%"),
    ],
)
def test_a_claim_is_marked_where_it_is(content, text, pieces):
    assert "|".join(pieces_of_claims(shown(content, [claim(text, content)]))) == pieces


@settings(max_examples=60)
@given(MARKDOWN, st.data())
def test_claims_change_no_text_and_each_piece_knows_its_offset(content, data):
    start = data.draw(st.integers(0, len(content)))
    page = shown(content, [Claim(start=start, end=min(start + 9, len(content)), text="", verdict="contradicted")])
    assert re.sub("</?span.*?>", "", page) == re.sub("</?span.*?>", "", draft_html.article(content))
    line_ends = LineEnds(content)
    for at, text in re.findall(r'<span data-at="(\d+)"(?! data-end)[^>]*>([^<]*)', page):
        assert content[line_ends.as_stored(int(at)) :].startswith(html.unescape(text))


@pytest.mark.parametrize(
    "typed", ["**bold**", "***both***", "[a **b**](https://a.example/(c))", "`` a`b ``", "![a](b.png)", "~~no~~"]
)
def test_marked_up_text_knows_its_delimiters(typed):
    content = f"Tea {typed} is hot."
    start, end = re.search(r'data-from="(\d+)" data-to="(\d+)"', shown(content, [])).groups()
    assert content[int(start) : int(end)] == typed


def test_the_steps_go_worst_first_and_skip_what_is_dismissed_or_unchecked():
    content = "Alone. Hot tea. Rose 93%. Fell 7%. Foreign. Hello."
    claims = [
        claim("Alone.", content, "unsupported"),
        claim("Hot tea.", content),
        claim("Rose 93%.", content, "contradicted"),
        claim("Fell 7%.", content, "contradicted"),
        claim("Foreign.", content, "unsupported", unchecked=True),
        claim("Hello.", content, "no_claim"),
    ]
    findings = [
        about("Hot", content, "banned"),
        about("93%", content, "number"),
        about("7%", content, "number", dismissed=DISMISSED),
    ]
    assert Review(content, claims, None, findings).steps == ["claim-3", "finding-Hot", "claim-1"]
    states = list(dict.fromkeys(re.findall('class="claim (.*?)"', shown(content, claims, findings))))
    assert states == ["unsupported", "supported", "contradicted", "contradicted dismissed", "unchecked"]


def test_of_too_many_claims_the_worst_are_marked_even_in_a_draft_that_is_shown_as_typed(monkeypatch):
    monkeypatch.setattr("api.web.review._MOST_CLAIMS", 1)
    monkeypatch.setattr("api.web.draft_html.within_limits", lambda *_: None)
    content = "Tea is <b>hot. It is <i>old."
    page = shown(content, [claim("Tea is <b>hot.", content), claim("It is <i>old.", content, "contradicted")])
    assert pieces_of_claims(page) == ["It is &lt;i&gt;old."]


def test_a_passage_is_highlighted_across_the_pages_of_its_source():
    text = "One.\n\n  Sales <rose>\n\n39% then. Two."
    source = Source("report.pdf", text, pages=[0, 6, text.index("39%")])
    passage, figure = Place(**place_of("Sales <rose>\n\n39% then.", text)), Place(**place_of("39%", text))
    assert list(pages_of(source, passage, [figure])) == [
        (1, "One."),
        (2, '<span id="passage" class="passage">Sales &lt;rose&gt;</span>'),
        (3, '<span class="passage"><mark class="differs">39%</mark> then.</span> Two.'),
    ]
