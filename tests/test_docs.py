import re
from pathlib import Path

from copydesk.checks import draft
from copydesk.checks.copy import Copy
from copydesk.config.house_style import HouseStyle
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile, Style, parse_settings

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}


def test_each_test_that_a_guarantee_names_exists():
    tests = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/*.py"))
    named = re.findall(r"`(test_\w+)`", PAGES[ROOT / "docs/guarantees.md"])
    assert named
    assert [name for name in named if f"def {name}(" not in tests] == []


def test_each_link_leads_to_a_file():
    links = [page.parent / link for page, text in PAGES.items() for link in re.findall(r"]\(([\w./-]+)[)#]", text)]
    assert [link for link in links if not link.exists()] == []


def test_each_example_of_settings_is_valid():
    examples = re.findall(r"```toml\n(.*?)```", "".join(PAGES.values()), re.DOTALL)
    assert examples
    assert all(parse_settings(example, "the docs").model_fields_set for example in examples)


def test_the_example_of_a_new_check_works(monkeypatch):
    monkeypatch.setattr(draft, "CHECKS", [])
    example, _ = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "CONTRIBUTING.md"], re.DOTALL)
    exec(example, dict(vars(draft)))
    copy = Copy("# Tea\n\nIt costs TODO yuan.\n", RunRequest(brief="Tea"), HouseStyle(Profile(), Style()))
    assert [(finding.check, finding.quote) for finding in draft.check_draft(copy)] == [("todo", "It costs TODO yuan.")]
