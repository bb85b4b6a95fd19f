"""Deliveries to a real WordPress, which the tests share. So each has a title of its own."""

import re
from uuid import uuid4

import httpx2
import pytest

from copydesk.operations.read_back import differences_now
from tests.support.dropping_proxy import dropping_proxy
from tests.support.publishing import BODY, brought, bytes_of, codes, edited, followed, picture, published, states
from worker.embedded.ports import any_free

EVERYTHING = """Tea & "milk" <b>, [gallery] and 茶 [1]: **bold**, *slanted*, ~~struck~~, `a < b` and [a link](https://example.com/?a=1&b=2).[^1]

https://example.com/alone

![Two "cups" [sic]](cups.png "On a tray")

## A heading

### A smaller one

> A quotation.
>
> - With a list

- One
  1. Nested
- [x] Done

3. Third

   And more.

| Tea | Minutes |
|:---|---:|
| Green | 2 |

```python
print("[x] <y> & z")
```

---

A line\\
and the next, with ![a cup](cups.png) in it.

[^1]: A note.
"""


@pytest.fixture
def title():
    return f"Tea {uuid4().hex[:8]}"


async def fetched(address):
    async with httpx2.AsyncClient(trust_env=False, verify=False) as http:
        return await http.get(address)


async def test_the_whole_package_arrives_once_it_is_approved(bench, blog, title):
    meta = {"tags": ["Tea & cake", "绿茶"], "categories": ["Drinks"], "author": "author", "date": "2026-03-04"}
    run = await brought(bench, title, destinations=["blog"], meta=meta)
    assert await blog.posts(title) == []

    run = await bench.answer(run, "approve")
    (post,), (delivery,) = await blog.posts(title), run["deliveries"]
    assert (run["status"], delivery["state"], delivery["differences"]) == ("done", "sent", [])
    assert (delivery["remote_id"], delivery["url"]) == (str(post["id"]), post["link"])
    assert (post["status"], post["slug"], post["date"][:10]) == (
        "publish",
        title.lower().replace(" ", "-"),
        "2026-03-04",
    )
    assert post["excerpt"]["raw"] == "Green tea wants cool water, and black tea wants it hot."
    assert {tag["name"] for tag in await blog.call("GET", "tags", post=post["id"])} == {"Tea &amp; cake", "绿茶"}
    assert (await blog.call("GET", f"users/{post['author']}"))["name"] == "author"
    cover = await blog.call("GET", f"media/{post['featured_media']}")
    assert (await fetched(cover["source_url"])).content == bytes_of(picture())
    assert f'src="{cover["source_url"]}" alt="Two cups"' in post["content"]["raw"]
    assert "copydesk" not in post["content"]["raw"]
    assert (await bench.client.receipt(run["id"])).deliveries[0].url == post["link"]


@pytest.mark.parametrize("user", ["editor", "author"])
async def test_all_markdown_is_read_back_as_it_was_sent_and_text_stays_text(bench, blog, title, user):
    bench.configure(blog.settings(user=user))
    bench.variables["BLOG_PASSWORD"] = blog.passwords[user]
    run = await published(bench, "blog", title=f"{title} & <i>", body=EVERYTHING, meta={"tags": []})
    assert (run["status"], run["deliveries"][0]["differences"]) == ("done", [])
    page = (await fetched(run["deliveries"][0]["url"])).text
    assert re.search(r"&lt;b&gt;, &#0?91;gallery]", page)
    assert f"{title} &amp; &lt;i&gt;</h" in page


async def test_its_editor_opens_every_block_with_no_warning(bench, blog, browser, title):
    run = await published(bench, "blog", title=title, body=EVERYTHING)
    context = await browser.new_context()
    await context.route(lambda address: not address.startswith(blog.url), lambda route: route.abort())
    await context.request.get(f"{blog.url}/wp-login.php")
    await context.request.post(f"{blog.url}/wp-login.php", form={"log": "editor", "pwd": "login"}, max_redirects=0)
    page = await context.new_page()
    await page.goto(f"{blog.url}/wp-admin/post.php?action=edit&post={run['deliveries'][0]['remote_id']}")
    editor = "window.wp?.data?.select('core/block-editor')"
    await page.wait_for_function(f"{editor}?.getBlocks().length")
    blocks = await page.evaluate(f"{editor}.getClientIdsWithDescendants().map((id) => {editor}.getBlock(id))")
    await context.close()
    assert [block["name"] for block in blocks if not block["isValid"]] == []
    kinds = {"paragraph", "image", "heading", "quote", "list", "list-item", "table", "code", "separator"}
    assert {block["name"].removeprefix("core/") for block in blocks} == kinds


@pytest.mark.parametrize("lost", ["media", "posts", "posts/", "tags"])
async def test_a_lost_answer_makes_no_second_post(bench, blog, title, lost):
    dropped = []

    def drops(request):
        if request.command == "POST" and request.route.rstrip("0123456789") == lost and not dropped:
            dropped.append(request)
        return request in dropped

    with dropping_proxy(blog.url, drops) as url:
        bench.configure(blog.settings(url=url))
        cups = picture(colour=f"#{title[-6:]}")
        run = await published(bench, "blog", title=title, pictures=[cups], meta={"tags": [title]})
    assert dropped
    assert (states(run), [post["status"] for post in await blog.posts(title)]) == ({"blog": "sent"}, ["publish"])


async def test_a_wrong_password_halts_with_its_fix_and_the_run_then_goes_on(bench, blog, title):
    bench.variables["BLOG_PASSWORD"] = "not the password"
    run = await published(bench, "blog", title=title)
    assert (run["status"], states(run)) == ("halted", {"blog": "failed"})
    assert 'does not take the password of "editor"' in run["error"]["message"]
    assert "BLOG_PASSWORD" in run["error"]["message"]
    assert (bench.output / run["file"]["path"]).exists()

    bench.variables["BLOG_PASSWORD"] = blog.passwords["editor"]
    run = await bench.answer(run, "approve")
    assert (run["status"], len(await blog.posts(title))) == ("done", 1)
    stored = b"".join(file.read_bytes() for file in bench.desk.state.rglob("*") if file.is_file())
    history = await bench.handle(run).fetch_history()
    stored += b"".join(event.SerializeToString() for event in history.events)
    assert b"not the password" not in stored
    assert blog.passwords["editor"].encode() not in stored


async def test_a_dead_site_is_tried_again_and_then_halts(bench, blog, title):
    bench.configure(blog.settings(url=f"http://127.0.0.1:{any_free()}"))
    run = await published(bench, "blog", title=title)
    assert (run["status"], run["error"]["params"]["why"]) == ("halted", "down")
    assert "cannot be reached" in run["error"]["message"]

    bench.configure(blog.settings())
    run = await bench.answer(run, "approve")
    assert (run["gate"]["kind"], run["gate"]["error"]["code"]) == ("delivery", "destination_changed")
    assert await blog.posts(title) == []
    assert states(await bench.answer(run, "approve")) == {"blog": "sent"}


async def test_a_taken_slug_is_never_changed_silently(bench, blog, title):
    slug = title.lower().replace(" ", "-")
    theirs = await blog.call("POST", "posts", {"title": "Theirs", "slug": slug, "status": "publish"})
    run = await published(bench, "blog", title=title)
    assert f'the slug "{slug}" is taken by {theirs["link"]}' in run["error"]["message"]
    assert await blog.posts(title) == []

    run = await bench.answer(await bench.answer(run, "back"), "edit", meta={"slug": f"{slug}-b"})
    run = await bench.answer(run, "approve")
    assert (run["status"], (await blog.post_of(run))["slug"]) == ("done", f"{slug}-b")
    assert bench.files() == sorted(file.path for file in (await bench.client.receipt(run["id"])).files)


async def test_a_role_that_may_not_publish_leaves_nothing_behind(bench, blog, title):
    bench.configure(blog.settings(user="contributor"))
    bench.variables["BLOG_PASSWORD"] = blog.passwords["contributor"]
    run = await published(bench, "blog", title=title)
    assert 'the role of "contributor" may not publish or upload pictures' in run["error"]["message"]
    assert await blog.posts(title) == []


async def test_a_picture_that_is_too_large_is_named_and_can_be_replaced(bench, blog, title):
    run = await published(bench, "blog", title=title, pictures=[picture(size=(800, 600), noisy=True)])
    assert 'the picture "cups.png", of 1,44' in run["error"]["message"]
    assert await blog.posts(title) == []

    run = await bench.answer(await bench.answer(run, "back"), "edit", pictures=[picture()])
    assert states(await bench.answer(run, "approve")) == {"blog": "sent"}


async def test_a_difference_in_what_is_read_back_is_reported(bench, blog, title):
    run = await published(bench, "blog", title=title, meta={"author": "Nobody there"})
    assert run["deliveries"][0]["differences"] == ['author: "nobody there" was sent, and it has "editor".']


async def test_a_correction_keeps_the_path_the_date_and_the_post(bench, blog, title):
    first = await published(bench, "blog", title=title)
    before = await blog.post_of(first)
    run = await edited(bench, await followed(bench, first, "correct", note="The time was too long."), "For 3", "For 2")
    run = await edited(bench, run, f"# {title}", f"# {title}, anew")
    assert run["gate"]["changes_from"] == "published"
    assert ("3", "2") in [(change["removed"], change["added"]) for change in run["gate"]["changes"]]
    assert await blog.post_of(first) == before

    run = await bench.answer(run, "approve")
    (after,) = await blog.posts(title)
    assert [after[key] for key in ("id", "date", "slug")] == [before[key] for key in ("id", "date", "slug")]
    assert "For 2 minutes." in after["content"]["raw"]
    assert "The time was too long." in after["content"]["raw"]
    assert (run["file"]["path"], run["deliveries"][0]["differences"]) == (first["file"]["path"], [])


async def test_an_edit_at_the_site_is_shown_before_it_is_overwritten_even_if_it_comes_late(bench, blog, title):
    first = await published(bench, "blog", title=title)

    async def change_there(old, new):
        post = await blog.post_of(first)
        await blog.call("POST", f"posts/{post['id']}", {"content": post["content"]["raw"].replace(old, new)})

    await change_there("cool", "tepid")
    run = await edited(bench, await followed(bench, first, "correct"), "For 3", "For 2")
    assert "destination.edited" in codes(run)
    assert [(edit["removed"], edit["added"]) for edit in run["gate"]["parcels"][0]["edits"]] == [("cool", "tepid")]

    await change_there("hot", "boiling")
    run = await bench.answer(run, "approve")
    assert (run["gate"]["kind"], run["gate"]["error"]["code"]) == ("delivery", "edited_there")
    assert "boiling" in (await blog.post_of(first))["content"]["raw"]
    assert (await bench.answer(run, "approve"))["status"] == "done"
    assert "boiling" not in (await blog.post_of(first))["content"]["raw"]


async def test_a_retraction_waits_for_its_own_yes_and_a_correction_undoes_it(bench, blog, title):
    first = await published(bench, "blog", title=title, body=BODY)
    run = await followed(bench, first, "retract")
    assert (run["gate"]["kind"], (await blog.post_of(first))["status"]) == ("retract", "publish")

    run = await bench.answer(run, "approve")
    assert (run["status"], (await blog.post_of(first))["status"]) == ("done", "draft")
    assert states(await bench.read(first)) == {"blog": "withdrawn"}

    await blog.call("POST", f"posts/{first['deliveries'][0]['remote_id']}", {"status": "publish"})
    assert await differences_now(bench.desk, bench.client.record, first["id"]) == {
        "blog": ["It was retracted, and is back."]
    }
    await bench.answer(await followed(bench, first, "retract"), "approve")
    assert (await blog.post_of(first))["status"] == "draft"

    await bench.answer(await followed(bench, first, "correct"), "approve")
    assert [post["status"] for post in await blog.posts(title)] == ["publish"]


async def test_a_draft_stays_a_draft_until_someone_at_the_site_publishes_it(bench, blog, title):
    bench.configure(blog.settings(status="draft"))
    first = await published(bench, "blog", title=title)
    assert ((await blog.post_of(first))["status"], first["deliveries"][0]["differences"]) == ("draft", [])

    await blog.call("POST", f"posts/{first['deliveries'][0]['remote_id']}", {"status": "publish"})
    run = await edited(bench, await followed(bench, first, "correct"), "For 3", "For 2")
    assert "destination.edited" not in codes(run)
    assert (await blog.post_of(await bench.answer(run, "approve")))["status"] == "publish"
