"""A web page and a text file, in whatever way they were saved."""

import pytest

from copydesk.editorial.sources.readers.documents import read
from copydesk.editorial.sources.readers.result import Gap, Unreadable

PROSE = "The cooperative keeps its ledgers in the old shop by the canal, where any member may come and read them."
MENU = '<a href="/">Home</a> <a href="/in">Sign in</a> <a href="/shop">Shop</a>'
TEXTS = {
    "gb18030": "今年春茶产量四百二十吨，比去年增加一成。",
    "big5": "今年春天的茶葉產量四百二十噸，比去年增加一成。",
    "shift_jis": "今年の新茶は四百二十トンでした。",
    "euc-kr": "올해 봄 차 생산량은 420톤입니다.",
    "windows-1252": "The café’s owner paid £6 – or so.",
    "windows-1250": "Zbiory w Łodzi wzrosły o 12%.",
    "utf-16": "茶, 420",
}


def text_of(html, **options):
    return read(html.encode(), "html", **options).text


@pytest.mark.parametrize(("encoding", "text"), TEXTS.items())
def test_any_encoding_gives_the_same_text(encoding, text):
    declared, undeclared = (f"{head}<p>{text}</p>".encode(encoding) for head in (f'<meta charset="{encoding}">', ""))
    assert read(declared, "html").text == read(undeclared, "html", charset=encoding).text == text
    assert read(f"{text}\r\n".encode(encoding), "text").text == text


@pytest.mark.parametrize("text", [TEXTS["gb18030"], TEXTS["windows-1252"]])
def test_a_stray_byte_or_an_outdated_tag_does_not_garble_a_page(text):
    stray = b'<meta charset="utf-8"><meta name="description" content="\xe8\x8c"><!-- \xe9 --><p>' + text.encode()
    assert read(stray, "html", charset="no-such").text == text_of(f'<meta charset="gb2312"><p>{text}') == text


def test_text_that_went_through_the_wrong_encoding_is_refused_or_named():
    for encoding in ("cp1252", "gbk"):
        with pytest.raises(Unreadable, match="garbled"):
            read(("今年春茶，产量很高。" * 9).encode().decode(encoding, "replace").encode(), "text")
    (gap,) = read(f"{PROSE} The cafÃ© is shut.".encode(), "text").gaps
    assert (gap.kind, "cafÃ©" in gap.where) == ("characters", True)
    assert read("Ångström, naïve, São Paulo, Ελλάδα, Москва, 東京タワー, 5 μg".encode(), "text").gaps == []


def test_no_post_and_nothing_after_a_stray_end_tag_is_lost():
    posts = "".join(f"<article><p>Post {number}. {PROSE * (5 - number)}</p></article>" for number in range(1, 6))
    assert all(f"Post {number}." in text_of(f"<main>{posts}</main>") for number in range(1, 6))
    assert text_of(f"<body><div>{MENU}</div></html><div><p>{PROSE}</p><p>420吨</p></div>").endswith("them.\n\n420吨")


def test_the_sites_furniture_is_left_out_and_the_articles_own_links_are_not():
    cited = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("one", "two", "three"))
    article = f"<article><header><h1>Tea</h1>By Li</header><p>{PROSE}</p><ul>{cited}</ul></article>"
    page = f"<header>{MENU}</header><nav>Menu</nav>{article}<div>{MENU}</div><script>hidden()</script>"
    assert text_of(page, url="https://example.org/a").split("\n\n") == [
        *("# Tea", "By Li", PROSE),
        "\n".join(f"- {name} <https://example.org/{name}>" for name in ("one", "two", "three")),
    ]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("$480<sup>2</sup> a head, 10<sup>6</sup> spores", "$480^2 a head, 10^6 spores"),
        ('420<sup><a href="https://example.org/a#n">[1]</a></sup>', "420[1]"),
        ('420<a href="https://example.org/a#n"><sup>1</sup></a>', "420^1"),
        ('10<span style="vertical-align: super">6</span>', "10^6"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup></math>", "10^6"),
        ('<span class="price">420</span><span class="count">12</span>', "420 12"),
        ("<span>4</span><span>20</span> *tonnes* a_b", "420 *tonnes* a_b"),
        ('<span style="text-decoration: line-through">50</span>40', "~~50~~40"),
        ("<style>.old{text-decoration:red line-through}</style><b class=old>5<i>0</i></b>40", "~~50~~40"),
        ("<strike>50</strike>40", "~~50~~40"),
        ("<style>.n{vertical-align:super}a::after{display:none}</style>480<span class=n>3</span>", "480^3"),
        ("<style>i{position:relative;top:-.5em;font-size:75%}</style>480<i>3</i>", "480^3"),
        ("<style>p{display:flex;gap:2em}</style><p><span>2025</span><span>480</span>", "2025 480"),
        ("<style>b{margin-right:8px}</style><b>2025</b>480", "2025 480"),
        ("<style>i{display:none}i.on{display:inline}</style>Tea 4<i>9</i><i class=on>2</i>", "Tea 42"),
        ("<style>i{display:none}@media (min-width:40em){i{display:inline}}</style>Tea <i>42</i>", "Tea 42"),
        ("<style>@media print{i{display:none}}</style>Tea <i>42</i>", "Tea 42"),
        ("<ol type=a><li>Tea<li>Rice</ol>", "- a. Tea\n- b. Rice"),
        ("<ol reversed><li>Tea<li>Rice<li>Bees</ol>", "3. Tea\n2. Rice\n1. Bees"),
        (
            "<table><tr><td rowspan=2>N<td colspan=2>1<td rowspan=2>2<tr><td>3<td>4</table>",
            "| N | 1 | ← | 2 |\n| --- | --- | --- | --- |\n| ↑ | 3 | 4 | ↑ |",
        ),
        ("<del>50</del>40<br>3", "~~50~~40\n3"),
        ("<table><tr><th>N<th>S<tr><td><p>1</p><p>2</p><td>3</table>", "| N | S |\n| --- | --- |\n| 1 2 | 3 |"),
    ],
)
def test_each_figure_stays_what_it_is(html, text):
    assert text_of(html) == text


def test_hidden_prose_is_left_out_and_named_unless_it_is_the_article():
    reading = read(f'<p>{PROSE * 2}</p><p style="display: none">Secret. {PROSE}</p>'.encode(), "html")
    assert ("Secret" in reading.text, reading.gaps) == (False, [Gap("hidden_text")])
    reading = read(f"<style>.old{{display:none}}</style><p>{PROSE}<p class=old>Was 510".encode(), "html")
    assert (reading.text, reading.gaps) == (PROSE, [Gap("hidden_text")])
    assert PROSE in text_of(f"<p>Tea</p><div hidden>{PROSE}</div>")


def test_a_page_says_who_wrote_it_and_when():
    head = '<meta name="author" content="Li"><meta property="article:published_time" content="2026-05-04">'
    reading = read(f"<title>Harvest</title>{head}<p>{PROSE}</p>".encode(), "html")
    assert (reading.title, reading.author, reading.date) == ("Harvest", "Li", "2026-05-04")


def test_a_page_that_is_only_a_script_is_refused():
    with pytest.raises(Unreadable, match="running a script"):
        text_of("<noscript>Please enable JavaScript.</noscript><div id=app></div><script src=app.js></script>")
