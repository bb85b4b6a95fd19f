"""Deliveries to a real repository, which real Hugo then builds."""

import subprocess

import pytest

from copydesk.destinations.git.checkout import Checkout, GitFailed
from tests.support.hugo import HUGO
from tests.support.publishing import BODY, brought, bytes_of, codes, edited, followed, picture, published, states

BUNDLE = ["content/posts/tea/cups.png", "content/posts/tea/index.md"]


async def test_one_commit_names_the_approver_and_the_digest(bench, site):
    run = await brought(bench, destinations=["site"])
    done = await bench.answer(run, "approve", reason="Not for the public")
    assert (states(done), site.subjects, site.posts) == ({"site": "sent"}, ["Publish: Tea", "By hand"], BUNDLE)
    trailers = site.git("log", "-1", "--format=%(trailers)").splitlines()
    assert trailers[:2] == ["Approved-by: li", f"Copydesk-Digest: {run['gate']['digest']}"]
    assert "Not for the public" not in site.git("log")
    assert done["deliveries"][0]["differences"] == []


def built(site, tmp_path):
    command = [HUGO, "--source", site.folder, "--destination", tmp_path / "public", "--cacheDir", tmp_path / "cache"]
    subprocess.run(command, check=True, capture_output=True)
    return tmp_path / "public/posts"


@pytest.mark.skipif(not HUGO, reason="Hugo is not installed.")
async def test_hugo_builds_the_page_with_its_picture_and_the_editors_shortcode(bench, site, tmp_path):
    body = BODY + '\n{{< figure src="cups.png" title="Ours" >}}\n'
    run = await published(bench, "site", body=body, format="hugo", meta={"slug": "绿茶", "tags": ["a: b", "茶"]})
    folder = built(site, tmp_path) / "绿茶"
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert '<img src="cups.png" alt="Two cups">' in page
    assert "[a: b 茶]" in page
    assert "<h4>Ours</h4>" in page
    assert (folder / "cups.png").read_bytes() == bytes_of(picture())
    in_output = (bench.output / run["file"]["path"]).read_bytes()
    assert (site.folder / "content/posts/绿茶/index.md").read_bytes() == in_output


async def test_a_page_of_someone_elses_is_not_overwritten(bench, site):
    (site.folder / "content/posts").mkdir(parents=True)
    (site.folder / "content/posts/tea.md").write_text("Theirs")
    site.commit()
    run = await published(bench, "site")
    assert 'the slug "tea" is taken by content/posts/tea.md' in run["error"]["message"]
    assert site.posts == ["content/posts/tea.md"]


async def test_a_correction_shows_an_edit_in_the_repository_and_a_retraction_removes_the_files(bench, site):
    first = await published(bench, "site")
    page = site.folder / BUNDLE[1]
    page.write_text(page.read_text().replace("3 minutes", "4 minutes"))
    site.commit()
    run = await edited(bench, await followed(bench, first, "correct"), "![Two cups](cups.png)", "")
    assert "destination.edited" in codes(run)
    run = await bench.answer(await bench.answer(run, "edit", meta={"cover": ""}), "approve")
    assert (site.posts, bench.files()) == (["content/posts/tea.md"], ["tea/index.md"])

    await bench.answer(await followed(bench, run, "retract"), "approve")
    assert (site.posts, site.subjects[:2]) == ([], ["Retract: Tea", "Correct: Tea"])


async def test_a_push_whose_answer_is_lost_is_not_made_twice(bench, site, monkeypatch, quick_retries):
    push = Checkout.push

    async def push_and_hang_up(checkout, commit):
        await push(checkout, commit)
        raise GitFailed("The remote end hung up unexpectedly")

    monkeypatch.setattr(Checkout, "push", push_and_hang_up)
    assert (states(await published(bench, "site")), site.subjects) == ({"site": "sent"}, ["Publish: Tea", "By hand"])


async def test_a_wrong_branch_is_named(bench, site):
    bench.configure(site.settings + 'branch = "master"')
    assert 'no branch "master", only main' in (await published(bench, "site"))["error"]["message"]


async def test_the_gate_says_what_would_be_refused_left_unbuilt_or_moved(bench, site):
    first = await published(bench, "site")
    twin = await bench.at_write(
        brief="", title=None, draft="---\ndraft: true\n---\n# Tea\n\nHot.", destinations=["site"]
    )
    assert {"destination.slug", "meta.draft"} <= set(codes(twin))
    moved = await bench.answer(await followed(bench, first, "correct"), "edit", meta={"slug": "leaf"})
    assert codes(moved) == ["meta.slug"]


async def test_a_retraction_says_so_if_the_page_has_been_moved(bench, site):
    first = await published(bench, "site")
    site.git("mv", "content/posts/tea", "content/posts/moved")
    site.commit()
    run = await followed(bench, first, "retract")
    assert codes(run) == ["destination.not_there"]
    assert "nothing was taken down" in (await bench.answer(run, "approve"))["deliveries"][0]["differences"][0]
