"""Deliveries to a mock of WeChat's draft box."""

import pytest

from tests.support.notice_services import running_service
from tests.support.publishing import brought, bytes_of, codes, edited, followed, picture, published, states
from tests.support.wechat import APP_ID, SECRET, DraftBox


@pytest.fixture
def service(bench, quick_retries):
    with running_service() as service:
        service.reply = service.box = DraftBox()
        keys = f'kind = "wechat"\napp_id = "{APP_ID}"\nsecret_env = "WECHAT_SECRET"\napi_url = "http://{service.host}"'
        bench.configure(f'[destinations.account]\n{keys}\n[profiles.wechat]\ncss_file = "house.css"\n')
        (bench.home / "house.css").write_text("h2 { color: #c00 }")
        bench.variables["WECHAT_SECRET"] = SECRET
        yield service


async def test_a_draft_arrives_with_its_pictures_and_the_desks_styles_and_is_corrected_in_place(bench, service):
    first = await published(bench, "account", title="绿茶", profile="wechat", meta={"author": "茶室"})
    ((media, draft),) = service.box.drafts.items()
    assert (draft["title"], draft["author"], first["deliveries"][0]["differences"]) == ("绿茶", "茶室", [])
    assert service.box.pictures[draft["thumb_media_id"]] == bytes_of(picture())
    assert '<img data-src="http://mmbiz.qpic.cn/' in draft["content"]
    assert "#c00" in draft["content"]

    run = await bench.answer(await edited(bench, await followed(bench, first, "correct"), "For 3", "For 2"), "approve")
    assert list(service.box.drafts) == [media]
    assert "For 2 minutes" in service.box.drafts[media]["content"]
    await bench.answer(await followed(bench, run, "retract"), "approve")
    assert service.box.drafts == {}


async def test_a_picture_that_wechat_would_refuse_is_sent_as_a_copy_and_the_gate_says_so(bench, service):
    pictures = [picture("big.png", (800, 600), noisy=True), picture("b.webp")]
    run = await brought(bench, body="![a](big.png) ![b](b.webp)", pictures=pictures, destinations=["account"])
    assert codes(run).count("picture.converted") == 2
    assert states(await bench.answer(run, "approve")) == {"account": "sent"}


async def test_a_stale_token_and_a_lost_answer_give_one_draft(bench, service, monkeypatch):
    monkeypatch.setattr("copydesk.destinations.wechat._SECONDS_IN_FLIGHT", 0)

    def reply(request):
        answer = service.box(request)
        if "uploadimg" in request.path:
            service.box.tokens.clear()
        return (None, None) if "draft/add" in request.path else answer

    service.reply = reply
    assert (states(await published(bench, "account")), len(service.box.drafts)) == ({"account": "sent"}, 1)


async def test_each_refusal_is_said_at_the_gate_if_code_can_know_it_and_else_halts_with_its_fix(bench, service):
    run = await brought(bench, "茶" * 33, "No picture.", destinations=["account"])
    assert {"destination.cover", "destination.limit"} <= set(codes(run))
    assert "no draft without a cover" in (await bench.answer(run, "approve"))["error"]["message"]
    assert "45003" in (await published(bench, "account", title="叶" * 33))["error"]["message"]

    bench.variables["WECHAT_SECRET"] = "a wrong secret"
    assert "copy the AppSecret into WECHAT_SECRET" in (await published(bench, "account"))["error"]["message"]


async def test_an_answer_that_quotes_the_token_does_not_bring_it_into_the_record(bench, service):
    def reply(request):
        return service.box(request) if "stable_token" in request.path else (200, {"errcode": 1, "errmsg": request.path})

    service.reply = reply
    message = (await published(bench, "account"))["error"]["message"]
    assert "uploadimg" in message
    assert "wechat-token" not in message
