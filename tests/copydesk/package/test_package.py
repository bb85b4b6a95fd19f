"""What goes out with a text: its meta, its pictures and its citations."""

import io
import zipfile

import pytest

from tests.support.bench import refusal
from tests.support.mock_model import says
from tests.support.publishing import BODY, brought, bytes_of, codes, picture

SOURCES = [
    {"name": "q3-internal.docx", "text": "Sales rose 39%."},
    {"name": "stats.pdf", "text": "Prices fell 4%.", "label": "Tea Board, 2026", "url": "https://example.com/tea"},
]


def written(bench, run):
    return (bench.output / run["file"]["path"]).read_bytes()


def on_the_shelf(bench, name="photo.jpg"):
    (bench.home / "sources").mkdir(exist_ok=True)
    (bench.home / "sources" / name).write_bytes(bytes_of(picture(name)))


async def test_meta_is_proposed_with_no_further_call_and_an_edit_reaches_the_front_matter(bench, model):
    run = await bench.at_write(format="hugo")
    calls, meta = run["usage"]["calls"], run["gate"]["meta"]
    assert (calls, meta["slug"], meta["description"]) == (2, "leaf-and-water", "Tea is a leaf, and hot water wakes it.")
    run = await bench.answer(run, "edit", meta={"slug": "Green Tea", "tags": ["tea", "Tea"], "date": "2026/3/4"})
    assert (run["gate"]["meta"]["description"], run["usage"]["calls"]) == (meta["description"], calls)
    page = written(bench, await bench.answer(run, "approve")).decode()
    assert all(line in page for line in ('slug: "green-tea"', 'tags: ["tea"]', 'date: "2026-03-04"')), page


async def test_a_bundle_is_listed_at_the_gate_and_appears_whole_or_not_at_all(bench):
    run = await brought(bench, format="hugo")
    assert [file["path"] for file in run["gate"]["files"]] == ["tea/index.md", "tea/cups.png"]
    (bench.output / "tea").mkdir(parents=True)
    (bench.output / "tea/cups.png").write_bytes(b"Someone else's")
    run = await bench.answer(run, "approve")
    assert (run["status"], bench.files()) == ("waiting", ["tea/cups.png"])

    files = [file["path"] for file in run["gate"]["files"]]
    await bench.answer(run, "approve")
    assert bench.files() == sorted(["tea/cups.png", *files])
    assert (bench.output / files[1]).read_bytes() == bytes_of(picture())


async def test_word_and_html_hold_their_pictures(bench):
    page, word = [await bench.answer(await brought(bench, format=form), "approve") for form in ("html", "docx")]
    assert f'src="data:image/png;base64,{picture()["base64"]}" alt="Two cups"' in written(bench, page).decode()
    with zipfile.ZipFile(io.BytesIO(written(bench, word))) as parts:
        assert [parts.read(name) for name in parts.namelist() if "media/" in name] == [bytes_of(picture())]
        assert b'descr="Two cups"' in parts.read("word/document.xml")


async def test_a_picture_that_only_a_model_names_is_a_finding_and_is_not_read(bench, model):
    on_the_shelf(bench)
    model.usual["article"] = says("Tea.\n\n![A photo](photo.jpg)")
    run = await bench.at_write(format="hugo")
    assert ("picture.unnamed" in codes(run), run["gate"]["pictures"]) == (True, [])
    run = await bench.answer(run, "edit", content=run["gate"]["content"] + "\nAnother line.\n")
    assert run["gate"]["pictures"] == []
    assert len((await bench.answer(run, "edit", pictures=["photo.jpg"]))["gate"]["files"]) == 2


@pytest.mark.parametrize("name", ["photo.jpg", "./photo.jpg", "sources/photo.jpg"])
async def test_a_picture_that_a_person_types_is_taken_from_the_sources(bench, name):
    on_the_shelf(bench)
    run = await brought(bench, body=f"Tea.\n\n![]({name})\n", format="html")
    assert (len(run["gate"]["pictures"]), codes(run)) == (1, ["picture.alt"])


async def test_a_picture_is_checked_by_its_bytes_and_cannot_lead_out(bench):
    (bench.home / "secret.png").write_bytes(bytes_of(picture()))
    assert (await brought(bench, body="![a](../secret.png)"))["gate"]["pictures"] == []
    page = {"name": "a.png", "base64": "PHN2Zz48L3N2Zz4="}
    cut_off = picture() | {"base64": picture()["base64"][:80]}
    for bad in (page, cut_off, picture() | {"name": "../a.png"}, picture() | {"name": "a.html"}, "missing.png"):
        assert refusal(await bench.http.post("/v1/runs", json={"brief": "Tea", "pictures": [bad]}))[1] == "bad_picture"


async def test_an_editors_front_matter_and_shortcodes_are_kept_and_a_models_are_text(bench, model):
    model.usual["article"] = says("Tea.\n\n{{< theirs >}}")
    run = await bench.at_write(format="hugo")
    typed = f'---\nweight: 3 # first\nslug: mine\n---\n{run["gate"]["content"]}\n{{{{< youtube id="a_b_c" >}}}}\n'
    run = await bench.answer(run, "edit", content=typed)
    page = written(bench, await bench.answer(run, "approve")).decode()
    assert (run["gate"]["meta"]["slug"], page.count("slug:")) == ("mine", 1)
    assert "weight: 3 # first\n" in page
    assert '{{< youtube id="a_b_c" >}}' in page
    assert "{{< theirs >}}" not in page


@pytest.mark.parametrize(
    ("citations", "shown", "hidden"),
    [
        ("list", ["Sales rose 39%. Prices fell 4% [1].", "Tea Board, 2026"], ["[2]"]),
        ("links", ['Prices fell 4% <a href="https://example.com/tea">[1]</a>.'], ["Tea Board"]),
        ("none", ["Sales rose 39%. Prices fell 4%."], ["Tea Board", "example.com"]),
    ],
)
async def test_readers_get_the_profiles_citations_and_no_file_name(bench, model, citations, shown, hidden):
    bench.configure(f'[profiles.ours]\nformat = "html"\ncitations = "{citations}"')
    model.usual["article"] = says("Sales rose 39% [1]. Prices fell 4% [2].")
    run = await bench.at_write(profile="ours", sources=SOURCES)
    assert "39% [1]. Prices fell 4% [2]." in run["gate"]["content"]
    page = written(bench, await bench.answer(run, "approve")).decode()
    assert [text for text in shown if text not in page] == []
    assert [text for text in (*hidden, "q3-internal", "stats.pdf") if text in page] == []


async def test_xiaohongshu_gets_text_with_no_markup(bench):
    run = await brought(
        bench,
        "绿茶",
        "## 水温\n\n用**八十度**的水。\n\n- 一\n- 二\n\n#绿茶 #泡茶\n",
        profile="xiaohongshu",
        format="txt",
    )
    assert run["gate"]["meta"]["tags"] == ["绿茶", "泡茶"]
    text = written(bench, await bench.answer(run, "approve")).decode()
    assert text == "绿茶\n\n水温\n\n用八十度的水。\n\n• 一\n• 二\n\n#绿茶 #泡茶\n"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"destinations": ["nowhere"]}, "unknown_destination"),
        ({"publish_at": "2027-03-04T09:00"}, "invalid_request"),
        ({"publish_at": "2999-03-04T09:00Z"}, "invalid_request"),
        ({"meta": {"date": "3/4/2027"}}, "invalid_request"),
    ],
)
async def test_a_package_that_cannot_be_meant_is_refused_before_anything_is_stored(bench, fields, code):
    assert refusal(await bench.http.post("/v1/runs", json={"draft": BODY, **fields}))[1] == code
    assert bench.sql("SELECT id FROM runs") == []
