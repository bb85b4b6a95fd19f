import re
from pathlib import Path

from copydesk.models.settings import parse_settings

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}


def test_each_test_that_a_guarantee_names_exists():
    tests = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/*.py"))
    named = re.findall(r"`(test_\w+)`", PAGES[ROOT / "docs/guarantees.md"])
    assert named
    assert [name for name in named if f"def {name}(" not in tests] == []


def test_each_link_leads_to_a_file():
    links = [page.parent / link for page, text in PAGES.items() for link in re.findall(r"]\(([\w./-]+)[)#](?!`)", text)]
    assert [link for link in links if not link.exists()] == []


def test_each_link_to_a_heading_finds_it():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", PAGES[page.resolve()], re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [(page, *link) for page, text in PAGES.items() for link in re.findall(r"]\(([\w./-]*)#([\w-]+)\)", text)]
    assert links
    assert [link for page, *link in links if link[1] not in anchors(page.parent / link[0] if link[0] else page)] == []


def test_each_example_of_settings_is_valid():
    examples = re.findall(r"```toml\n(.*?)```", "".join(PAGES.values()), re.DOTALL)
    assert examples
    assert all(parse_settings(example, "the docs").model_fields_set for example in examples)


def test_each_path_that_a_page_names_exists():
    named = r"`((?:activities|api|benchmarks|cli|copydesk|scripts|tests|worker|workflows)/[\w./]+)`"
    paths = {path for text in PAGES.values() for path in re.findall(named, text)}
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
