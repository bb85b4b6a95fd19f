"""What the pages refuse and promise, seen over plain HTTP."""

import re

import pytest

from api.web.visit import language_of
from copydesk.common import limits
from copydesk.record import users


async def token_of(bench, path="/new"):
    return re.search('name="form_token" value="(\\w+)"', (await bench.http.get(path)).text)[1]


def approval(run, **more):
    return {"gate": run["gate"]["id"], "action": "approve", "approver": "li"} | more


async def sign_in(bench, token, **more):
    return await bench.http.post(
        "/sign-in", data={"form_token": await token_of(bench, "/sign-in"), "token": token} | more
    )


async def test_a_form_counts_only_with_its_token_and_from_our_own_page(bench):
    run, token = await bench.at_write(), await token_of(bench)
    for path in (f"/runs/{run['id']}", f"/runs/{run['id']}/cancel", f"/runs/{run['id']}/reopen", "/new", "/sign-out"):
        for sent, headers in (("", {}), ("0" * 64, {}), (token, {"Sec-Fetch-Site": "same-site"})):
            response = await bench.http.post(path, data=approval(run, form_token=sent, brief="Tea"), headers=headers)
            assert response.status_code == 403, path
    assert (await bench.audit(run), len((await bench.client.runs()).items)) == ([], 1)
    assert (await bench.http.post(f"/runs/{run['id']}", data=approval(run, form_token=token))).status_code == 303


async def test_no_page_changes_anything_or_hands_out_an_unapproved_file(bench):
    run = await bench.at_write()
    pages = [f"/runs/{run['id']}{rest}" for rest in ("", "/history", "/live", "/count", "/calls/1")]
    for path in ("/", "/new", "/runs", "/audit", "/usage", *pages):
        for method in ("GET", "HEAD"):
            response = await bench.http.request(method, path, params=approval(run))
            assert response.status_code in (200, 303), path
            assert "default-src 'none'" in response.headers["content-security-policy"]
    for path in (f"/runs/{run['id']}/file", f"/v1/runs/{run['id']}/file", "/runs/nope", f"/runs/{run['id']}/calls/9"):
        assert (await bench.http.get(path)).status_code == 404
    assert (await bench.http.get("/?cursor=x")).status_code == 422
    assert (await bench.read(run), await bench.audit(run)) == (run, [])


@pytest.mark.both_databases
async def test_a_session_ends_with_signing_out_or_with_its_user_and_is_no_key_to_the_api(bench):
    await bench.user("admin", "admin")
    token = await bench.client.record.write(users.add, "li", "editor")
    assert (await bench.http.get("/audit")).headers["location"] == "./sign-in?next=audit"
    before = dict(bench.http.cookies)
    assert (await sign_in(bench, token, next="//elsewhere.example")).headers["location"] == "./"
    session = dict(bench.http.cookies)
    assert (session != before, (await bench.http.get("/v1/inbox")).status_code) == (True, 401)
    assert not any(secret in str(bench.sql("SELECT * FROM sessions")) for secret in (token, *session.values()))

    await bench.http.post("/sign-out", data={"form_token": await token_of(bench)})
    bench.http.cookies = session
    assert (await bench.http.get("/")).status_code == 303
    bench.http.cookies.clear()
    await sign_in(bench, token)
    assert (await bench.http.get("/")).status_code == 200
    await bench.client.record.write(users.remove, "li")
    assert (await bench.http.get("/")).status_code == 303


async def test_a_writer_who_sends_an_approval_anyway_is_refused(bench):
    headers = await bench.user("wang", "writer")
    run = await bench.at_write(headers=headers)
    await sign_in(bench, headers["Authorization"].split()[1])
    response = await bench.http.post(f"/runs/{run['id']}", data=approval(run, form_token=await token_of(bench)))
    assert "Your role does not allow this" in response.text
    assert [(entry["approver"], entry["code"]) for entry in await bench.audit(run)] == [("wang", "forbidden")]


async def test_uploads_of_one_name_stay_apart_and_a_double_click_starts_one_run(bench, model):
    form = {"form_token": await token_of(bench), "once": "a", "brief": "Tea", "title": "Tea"}
    sent = [("../notes.md", b"Alpha"), ("../notes.md", b"Alpha"), ("notes.md", b"Beta " * limits.MIB)]
    places = [(await bench.http.post("/new", data=form, files={"uploads": file})).headers["location"] for file in sent]
    assert places[0] == places[1] != places[2]
    for place, own, other in ((places[0], "Alpha", "Beta"), (places[2], "Beta", "Alpha")):
        run = await bench.rested({"id": place.rpartition("/")[2]})
        call = (await bench.http.get(f"/v1/runs/{run['id']}/history")).json()["calls"][-1]
        prompt = (await bench.http.get(f"/v1/runs/{run['id']}/calls/{call['id']}")).text
        assert (own in prompt, other in prompt) == (True, False)
    assert not list(bench.home.rglob("notes.md"))


async def test_a_bad_field_is_named_in_the_readers_language_and_the_brief_is_kept(bench):
    form = {"form_token": await token_of(bench), "brief": "我的长篇要求", "length": "0"}
    page = (await bench.http.post("/new", data=form, headers={"Accept-Language": "zh-CN"})).text
    assert ("“篇幅”无效" in page, "我的长篇要求" in page) == (True, True)


async def test_findings_are_translated_and_a_replaced_file_is_shown(bench):
    bench.configure('[style]\nbanned = ["hot"]')
    bench.output.mkdir()
    (bench.output / "old.md").write_text("The old words.")
    run = await bench.answer(await bench.at_write(), "edit", path="old.md")
    page = (await bench.http.get(f"/runs/{run['id']}", headers={"Accept-Language": "zh"})).text
    assert all(said in page for said in ("“hot”是禁用词", "将覆盖现有的同名文件（14 字节）", "The old words."))


@pytest.mark.both_databases
async def test_runs_are_found_by_words_and_by_status(bench):
    tea, coffee = await bench.at_title(brief="绿茶 100% pure"), await bench.at_write(brief="Coffee", requester="Ann")
    await bench.answer(coffee, "reject")
    for query, wanted in (("q=绿茶", [tea]), ("q=%25", [tea]), ("q=ann+LEAF", [coffee]), ("status=rejected", [coffee])):
        assert re.findall('id="row-(.*?)"', (await bench.http.get(f"/runs?{query}")).text) == [r["id"] for r in wanted]


async def test_with_no_worker_a_decision_is_said_to_be_stored(bench):
    run = await bench.at_write()
    await bench.stop_worker()
    response = await bench.http.post(f"/runs/{run['id']}", data=approval(run, form_token=await token_of(bench)))
    assert "counts as soon as a worker is running" in response.text


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("", "en"), ("zh-CN,zh;q=0.9,en;q=0.8", "zh"), ("en-US,zh;q=0.9", "en"), ("fr, en;q=0.2, zh-TW;q=0.5", "zh")],
)
def test_the_language_is_the_browsers_favourite_of_those_we_have(accepted, language):
    assert language_of(accepted) == language
