"""Notices, sent by the real Apprise to a webhook on loopback."""

import json
import ssl

import pytest
import trustme

from tests.support.mock_model import Held, MockModel, fails
from tests.support.notice_services import MailServer, web_service
from tests.support.waiting import until


class Hook(MockModel):
    def __init__(self):
        super().__init__()
        self.received, self.status = [], {}

    def address(self, name):
        return f"json://127.0.0.1:{self.server_port}/{name}"

    def answer(self, exchange):
        name = exchange.path.strip("/")
        if (status := self.status.get(name, 200)) == 200:
            self.received.append((name, exchange.body["title"], exchange.body["message"]))
        exchange.begin(status, "text/plain")

    def subjects(self):
        return sorted((name, subject) for name, subject, _ in self.received)


@pytest.fixture
async def hook(bench):
    with Hook() as listening:
        bench.start_notifier()
        yield listening


async def settled(bench):
    await until(lambda: not bench.sql("SELECT 1 FROM notices WHERE state = 'due' AND occasion != 'reminder'"))


async def test_each_gate_and_each_halt_gives_one_notice_whose_link_only_opens_the_page(bench, model, hook):
    bench.configure(f'notify = ["{hook.address("desk")}"]\npublic_url = "{bench.url}"')
    model.next("outline", fails(402, "Pay up"))
    run = await bench.at_title(brief="Tea <!channel> @all")
    for action, fields in (("pick", {"choice": 1}), ("approve", {})):
        await settled(bench)
        run = await bench.answer(run, action, **fields)
    await settled(bench)
    assert "has no credit" in hook.received[1][2]
    said = ("A run has halted: Leaf and water", "Approve the article: Leaf and water", "Pick a title: ")
    assert [subject.startswith(start) for (_, subject), start in zip(hook.subjects(), said, strict=True)] == [True] * 3
    assert not set("<@") & set(str(hook.received))
    (link,) = {body.split()[-1] for _, _, body in hook.received}
    assert (link, (await bench.http.get(link)).status_code) == (f"{bench.url}/runs/{run['id']}", 200)
    assert await bench.read(run) == run


async def test_a_reminder_comes_once_and_only_while_the_gate_is_open(bench, hook):
    bench.configure(f'notify = ["{hook.address("desk")}"]\nnotify_language = "zh"')
    answered = await bench.at_write(title="Answered", expires_in=12)
    await settled(bench)
    await bench.answer(answered, "approve")
    await bench.reaches(await bench.at_write(title="茶", expires_in=12, replans=0), "expired")
    assert [subject for _, subject in hook.subjects()] == ["提醒：请终审：茶", "请终审：Answered", "请终审：茶"]


async def test_titles_go_to_who_asked_and_writes_to_editors(bench, hook):
    people = {"wang": "writer", "zhao": "writer", "li": "editor", "ann": "admin"}
    headers = {name: await bench.user(name, role) for name, role in people.items()}
    bench.configure("".join(f'[users.{name}]\nnotify = ["{hook.address(name)}"]\n' for name in (*people, "gone")))
    run = await bench.at_title(headers=headers["wang"])
    await settled(bench)
    await bench.answer(run, "pick", headers["wang"], choice=1)
    await settled(bench)
    assert [(name, subject.split()[0]) for name, subject in hook.subjects()] == [
        ("ann", "Approve"),
        ("li", "Approve"),
        ("wang", "Pick"),
    ]


@pytest.mark.both_databases
async def test_a_batch_gives_one_digest_once_it_is_at_rest(bench, copydesk, model, hook):
    bench.configure(f'notify = ["{hook.address("desk")}"]')
    model.next("title", slow := Held(rest={"titles": list("ABCDE")}))
    (bench.home / "rows.csv").write_text("brief\n" + "".join(f"Tea {n}\n" for n in range(15)))
    await copydesk("batch", "rows.csv")
    await until(lambda: bench.sql("SELECT count(*) FROM gates") == [(14,)])
    slow.release.set()
    await until(lambda: hook.received)
    await settled(bench)
    assert hook.subjects() == [("desk", "15 runs wait for a decision")]


async def test_a_dead_channel_is_retried_and_recorded_and_holds_up_nothing(bench, hook, caplog):
    bench.variables["HOOK_KEY"], hook.status["s3cret"] = "s3cret", 503
    bench.configure(f"notify = {json.dumps([hook.address('${HOOK_KEY}'), hook.address('live')])}")
    waiting, done = await bench.at_write(title="Waits"), await bench.answer(await bench.at_write(), "approve")
    await until(lambda: bench.sql("SELECT 1 FROM notices WHERE tries >= 2 AND run = ?", waiting["id"]))
    (notice,) = (await bench.client.history(waiting["id"])).notices
    assert (done["status"], notice.state, notice.problem) == ("done", "due", "json:// answered 503.")

    hook.status.clear()
    await settled(bench)
    told = [name for name, subject in hook.subjects() if "Waits" in subject]
    assert (told, "s3cret" in str(bench.sql("SELECT * FROM notices")) + caplog.text) == (["live", "s3cret"], False)
    history = (await bench.http.get(f"/runs/{waiting['id']}/history")).text
    assert ("Notice to the desk" in history, "Sent" in history, "answered 503" in history) == (True, True, False)


async def test_nobody_is_asked_for_a_decision_that_has_been_made(bench):
    with Hook() as hook:
        bench.configure(f'notify = ["{hook.address("desk")}"]')
        await bench.answer(await bench.at_write(title="Decided"), "approve")
        await bench.at_write(title="Open")
        bench.start_notifier()
        await settled(bench)
        assert hook.subjects() == [("desk", "Approve the article: Open")]


@pytest.mark.both_databases
async def test_a_writer_is_told_how_her_draft_ended_unless_she_ended_it(bench, hook):
    wang, li = await bench.user("Wang", "writer"), await bench.user("li", "editor")
    bench.configure(f'[users.wang]\nnotify = ["{hook.address("wang")}"]')
    good = await bench.answer(await bench.at_write(title="Good", headers=wang), "approve", li)
    await bench.answer(await bench.at_write(title="Thin", headers=wang), "reject", li, reason="No figures")
    await bench.reaches(await bench.start(title="Late", headers=wang, expires_in=0.1, replans=0), "expired")
    own = await bench.at_write(title="Dropped", headers=wang)
    await bench.http.post(f"/v1/runs/{own['id']}/cancel", headers=wang)
    await settled(bench)
    told = {subject: body.splitlines()[:-1] for _, subject, body in hook.received}
    assert told == {
        "Approved and written: Good": ["Decided by li."],
        "Rejected: Thin": ["Decided by li.", "Reason: No figures"],
        "Expired: Late": [],
    }
    history = (await bench.http.get(f"/v1/runs/{good['id']}/history", headers=wang)).json()
    assert [(notice["occasion"], notice["state"]) for notice in history["notices"]] == [("ended", "sent")]


async def test_the_ends_of_a_batch_are_one_digest_in_the_writers_language(bench):
    with Hook() as hook:
        bench.configure(f'[users.wang]\nnotify = ["{hook.address("wang")}"]\nlanguage = "zh"')
        for title in "AB":
            await bench.answer(await bench.at_write(title=title, requester="wang", batch="b"), "reject")
        bench.start_notifier()
        await settled(bench)
        ((_, subject, body),) = hook.received
        assert (subject, body.count("/runs/")) == ("你有 2 项任务已结束", 2)


@pytest.mark.parametrize("mode", ["starttls", "ssl"])
async def test_a_gate_is_mailed_over_tls_with_a_password_to_a_trusted_server_alone(bench, mode, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    tls = {"tls_context": context} if mode == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    with MailServer(**tls) as mail:
        mail.password = bench.variables["MAIL_PASSWORD"] = "p@ss#w/o?rd"
        login = "mailtos://desk:${MAIL_PASSWORD}"
        bench.configure(f'notify = ["{login}@{mail.host}?from=desk@example.com&to=li@example.com&mode={mode}"]')
        bench.start_notifier()
        run = await bench.at_write(title="茶 R&D")
        await until(lambda: bench.sql("SELECT 1 FROM notices WHERE problem IS NOT NULL"))
        assert mail.logins == []

        authority.cert_pem.write_to_path(trusted := tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
        await settled(bench)
    (sent,) = mail.mails
    assert (mail.logins, sent["Subject"]) == ([("desk", mail.password)], "Approve the article: 茶 R&D")
    assert f"/runs/{run['id']}" in sent.get_body().get_content()


async def test_doctor_names_an_address_that_apprise_does_not_take_without_its_token(bench, copydesk):
    bench.configure('notify = ["slak://s3cret/x"]')
    result = await copydesk("doctor")
    assert (result.code, "does not take slak://" in result.out, "s3cret" in result.out) == (1, True, False)


async def test_a_notice_that_wecom_refuses_stays_due_with_the_reason_until_it_is_taken(bench, monkeypatch, caplog):
    with web_service(monkeypatch) as wecom:
        wecom.reply = lambda _: (200, {"errcode": 45009, "errmsg": "api freq out of limit for s3cret-key"})
        bench.variables["WECOM_KEY"] = "s3cret-key"
        bench.configure('notify = ["wecombot://${WECOM_KEY}"]')
        bench.start_notifier()
        run = await bench.at_write()
        await until(lambda: bench.sql("SELECT 1 FROM notices WHERE problem IS NOT NULL"))
        (notice,) = (await bench.client.history(run["id"])).notices
        assert notice.problem == "wecombot:// refused it: 45009 api freq out of limit for [key]."
        assert (notice.state, "s3cret" in caplog.text) == ("due", False)

        wecom.reply = lambda _: (200, {"errcode": 0, "errmsg": "ok"})
        await settled(bench)
        assert (await bench.client.history(run["id"])).notices[0].state == "sent"


async def test_doctor_names_a_table_of_users_that_is_for_no_user(bench, copydesk):
    await bench.user("Li", "editor")
    bench.configure('[users.li]\nlanguage = "zh"\n[users.lee]\nlanguage = "zh"')
    result = await copydesk("doctor")
    assert (result.code, "[users.lee]" in result.out, "[users.li]" in result.out) == (1, True, False)
