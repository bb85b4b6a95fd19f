import pytest

from copydesk.checks.copy import Copy
from copydesk.checks.draft import check_draft
from copydesk.config.house_style import HouseStyle
from copydesk.editorial.sources.source import Source
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile, Style

SOURCE = Source("a.md", "12.5% agree, says https://example.com/report and https://example.com/Tea_(drink).")
STYLE = Style(glossary={"github": "GitHub", "Apple iPhone": "iPhone"})


@pytest.mark.parametrize(
    ("brief", "body", "checks"),
    [
        ("Tea", "12.5% of people agree.", []),
        ("Tea", "## 45.8 million users", ["number"]),
        ("Tea", "[It](https://example.com/report)[1], https://example.com/report[1].", []),
        ("Tea", "[It](https://example.com/Tea_(drink))'s here.", []),
        ("Tea", "See https://example.com/rep", ["link"]),
        ("Tea", "As said [7]: no.", ["citation"]),
        ("Tea", "Run `github`, not an Apple iPhone.", ["glossary"]),
        ("茶", "所谓“高质量发展”。", []),
        ("茶", "**价格（含税）**是这样。", ["emphasis"]),
        ("用法语写一篇关于巴黎的文章", "Paris est belle.", []),
    ],
)
def test_a_check_finds_what_is_there_and_nothing_else(brief, body, checks):
    copy = Copy(f"# T\n\n{body}\n", RunRequest(brief=brief), HouseStyle(Profile(), STYLE), [SOURCE])
    assert [finding.check for finding in check_draft(copy)] == checks
