"""One notice to one address, through the real Apprise. The web services are mocks, and the SMTP server is real."""

import ssl
from base64 import b64encode
from datetime import timedelta
from urllib.parse import parse_qs, quote, unquote, urlsplit

import pytest
import trustme
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from copydesk.common.clock import now
from copydesk.desk import Desk
from copydesk.record.notices import DueNotice
from tests.support.notice_services import MailServer, web_service
from worker.notices import channels
from worker.notices.letters import letter_for

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")

DESK = "https://desk.example.com"
TOKEN = "a1b2c3d4e5f6a7b8c9d0e1f2a3b4c5d6"
PASSWORDS = [
    "p@ss#w/o?rd",
    "a:b:c",
    "100%",
    "50%ab",
    "R&D=x+y;z",
    "two words",
    "密码：口令＠１",
    "a, json://b",
    "[x]\\",
]


@pytest.fixture
def service(monkeypatch):
    with web_service(monkeypatch) as mock:
        yield mock


@pytest.fixture
def mail():
    with MailServer(auth_require_tls=False) as server:
        yield server


@pytest.fixture
def send(tmp_path, service):
    def sending(address, letter=None, **variables):
        return channels.send(Desk(tmp_path, variables), address, letter or letter_about("Tea"))

    return sending


def letter_about(*titles, language="en"):
    common = {"kind": "write", "occasion": "opened", "requester": "li", "expires_at": now() + timedelta(days=3)}
    common = dict.fromkeys(DueNotice.model_fields) | common
    notices = [
        DueNotice.model_construct(**common | {"run": f"run{number:09}", "title": title})
        for number, title in enumerate(titles)
    ]
    return letter_for(notices, DESK, language)


def mail_address(mail, login="desk:${PASSWORD}@", more=""):
    return f"mailto://{login}{mail.host}?from=desk@example.com&to=li@example.com{more}"


@pytest.mark.parametrize(
    ("address", "taken", "refused", "why"),
    [
        (
            "wecombot://${KEY}",
            {"errcode": 0, "errmsg": "ok"},
            {"errcode": 93000, "errmsg": "invalid webhook url, more info at https://example.com/query?e=93000"},
            "93000 invalid webhook url, more info at [address]",
        ),
        (
            "https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=${KEY}",
            {"errcode": 0, "errmsg": "ok"},
            {"errcode": 93000, "errmsg": "invalid webhook url"},
            "93000 invalid webhook url",
        ),
        (
            "dingtalk://SEC0123456789@${KEY}",
            {"errcode": "0", "errmsg": "ok"},
            {"errcode": 310000, "errmsg": "keywords not in content"},
            "310000 keywords not in content",
        ),
        (
            "feishu://${KEY}",
            {"code": 0, "data": {}, "msg": "success", "StatusCode": 0},
            {"code": 19024, "msg": "Key Words Not Found"},
            "19024 Key Words Not Found",
        ),
        ("lark://${KEY}", {"code": 0}, {"code": 19021, "msg": "sign match fail"}, "19021 sign match fail"),
        (
            "slack://xoxb-1234-1234-${KEY}/#desk",
            {"ok": True},
            {"ok": False, "error": "not_in_channel"},
            "not_in_channel",
        ),
        ("pushplus://${KEY}", {"code": 200}, {"code": 903, "msg": "无效的用户令牌"}, "903 无效的用户令牌"),
        ("pushdeers://${KEY}", {"code": 0}, {"code": 80501, "error": "Bad key"}, "80501 Bad key"),
        ("spugpush://${KEY}", {"code": 200}, {"code": 400, "msg": "No template"}, "400 No template"),
        ("qq://${KEY}", {"success": True, "code": 0}, {"success": False, "reason": "No such key"}, "No such key"),
        ("pushme://${KEY}", "success", "Push failed", "Push failed"),
        (
            "vonage://key:${KEY}@15550000000/15550000001",
            {"messages": [{"status": "0"}]},
            {"messages": [{"status": "4", "error-text": "Bad Credentials"}]},
            "4 Bad Credentials",
        ),
        (
            "smtp2go://desk@example.com/${KEY}/li@example.com",
            {"data": {"succeeded": 1, "failed": 0}},
            {"data": {"succeeded": 0, "failed": 1, "failures": ["Unverified sender"]}},
            '["Unverified sender"]',
        ),
        ("json://relay/${KEY}", {"code": 1, "message": "Queued"}, {"errcode": 7, "errmsg": "No"}, "7 No"),
    ],
)
def test_a_refusal_in_the_body_of_a_200_is_not_sent_and_says_why(send, service, address, taken, refused, why):
    service.reply = lambda _: (200, taken)
    assert send(address, KEY=TOKEN) is None
    service.reply = lambda _: (200, refused)
    assert send(address, KEY=TOKEN) == f"{address.partition('/')[0]}// refused it: {why}."
    assert len(service.requests) == 2


@pytest.mark.parametrize("address", ["wecombot://${KEY}", f"wecombot://{TOKEN}", "${WHOLE}"])
def test_a_reason_never_quotes_the_token_or_the_address(send, service, address):
    quoted = f"key {TOKEN} or {TOKEN[:12].upper()}… at https://example.com/send?key={TOKEN}"
    service.reply = lambda _: (200, {"errcode": 93000, "errmsg": quoted})
    problem = send(address, KEY=TOKEN, WHOLE=f"wecombot://{TOKEN}")
    assert problem == "wecombot:// refused it: 93000 key [key] or [key]… at [address]."


def test_a_failure_gives_its_status_and_its_reason_but_no_web_page(send, service):
    service.reply = lambda _: (404, "no_service")
    assert send("slack://T0000000/B0000000/${KEY}", KEY=TOKEN) == "slack:// answered 404: no_service."
    service.reply = lambda _: (502, "<html>Bad gateway</html>")
    assert send("json://relay/hook") == "json:// answered 502."


@pytest.mark.parametrize("title", ["茶" * 80, "🍵" * 80, "Tea " * 20])
def test_a_digest_fits_wecoms_2048_bytes_and_lists_whole_runs(send, service, title):
    assert send(f"wecombot://{TOKEN}", letter_about(*[title] * 30, language="zh")) is None
    text = service.requests[0].json["text"]["content"]
    head, *listed = text.split("\n\n")
    assert 1400 < len(text.encode()) <= 2048
    assert ("30" in head, head.endswith(f"\n{DESK}/")) == (True, True)
    assert [run.split("\n")[1] for run in listed] == [f"{DESK}/runs/run{number:09}" for number in range(len(listed))]


def test_a_text_message_keeps_its_link_and_the_start_of_its_title(send, service):
    assert send("vonage://key:secret@15550000000/15550000001", letter_about("茶" * 80)) is None
    (text,) = parse_qs(service.requests[0].body.decode())["text"]
    assert len(text.encode()) <= 160
    assert (text.startswith("Approve the article: 茶茶"), text.split()[-1]) == (True, f"{DESK}/runs/run000000000")


def test_a_service_with_room_gets_the_whole_digest(send, service):
    letter = letter_about(*["茶" * 80] * 30)
    send("json://relay/hook", letter)
    assert service.requests[0].json["message"] == letter.body


@pytest.mark.parametrize("password", [*PASSWORDS, "a%41b"])
def test_any_password_logs_in_to_a_mail_server(send, mail, password):
    mail.user, mail.password = "desk@example.com", password
    for address in (
        mail_address(mail, "${USER}:${PASSWORD}@"),
        mail_address(mail, "", "&user=${USER}&pass=${PASSWORD}"),
    ):
        assert send(address, USER=mail.user, PASSWORD=password) is None
    assert (mail.logins, len(mail.mails)) == ([(mail.user, password)] * 2, 2)


@pytest.mark.parametrize("other_mechanism", ["PLAIN", "LOGIN"])
def test_a_chinese_password_logs_in_over_starttls_by_either_mechanism(send, other_mechanism):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with MailServer(tls_context=context, auth_exclude_mechanism=[other_mechanism]) as mail:
        mail.password = "口令@1"
        assert send(mail_address(mail, more="&mode=starttls&verify=no"), PASSWORD="口令@1") is None
    assert (mail.logins, len(mail.mails)) == ([("desk", "口令@1")], 1)


@pytest.mark.parametrize("password", ["p@ss#w/o?rd", "100%", "密码 1"])
def test_a_password_that_its_owner_encoded_still_logs_in_at_once(send, mail, password):
    mail.password = password
    assert send(mail_address(mail), PASSWORD=quote(password, safe="")) is None
    assert mail.logins == [("desk", password)]


def test_a_password_that_only_looks_encoded_is_tried_second_and_then_remembered(send, mail):
    mail.password = "p%40ss"
    assert send(mail_address(mail), PASSWORD="p%40ss") is None
    mail.logins.clear()
    assert send(mail_address(mail), PASSWORD="p%40ss") is None
    assert (mail.logins, len(mail.mails)) == ([("desk", "p%40ss")], 2)


def test_a_wrong_password_is_named_as_the_cause(send, mail):
    problem = send(mail_address(mail), PASSWORD="wr@ng")
    assert problem == "mailto:// answered 535: 5.7.8 Authentication credentials invalid."


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"@#/?:%&+=;, aZ4密", "%40", "%25", "%41"]), min_size=1, max_size=8).map("".join))
def test_any_password_reaches_a_webhook_in_a_login_a_header_or_a_parameter(send, service, secret):
    secret = f"x{secret}x"  # A variable is read without the spaces around it.
    places = {
        "json://li:${SECRET}@relay/hook": lambda request: request.login.removeprefix("li:"),
        "json://relay/hook?+X-Key=${SECRET}": lambda request: request.headers["X-Key"].encode("latin-1").decode(),
        "json://relay/hook?-key=${SECRET}": lambda request: parse_qs(urlsplit(request.path).query)["key"][0],
    }
    for address, secret_of in places.items():
        service.reply = lambda request, secret_of=secret_of: (200 if secret_of(request) == secret else 401, "")
        assert send(address, SECRET=secret) is None


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_password_with_an_accent_logs_in_whichever_encoding_the_server_expects(send, service, encoding):
    expected = f"Basic {b64encode('li:café'.encode(encoding)).decode()}"
    service.reply = lambda request: (200 if request.headers["Authorization"] == expected else 401, "")
    assert send("json://li:${PASSWORD}@relay/hook", PASSWORD="café") is None


@pytest.mark.parametrize("token", ["a#b?c", "a b+c&d", "100%", "口令", "a;b", "a@b:c"])
def test_any_token_reaches_a_webhook_in_its_path(send, service, token):
    assert send("json://relay/hook/${KEY}/send", KEY=token) is None
    assert [unquote(request.path) for request in service.requests] == [f"/hook/{token}/send"]


@pytest.mark.parametrize(
    ("address", "value"),
    [
        ("${PART}", "json://li:pw@relay:81/a/b?-k=v&-l=w"),
        ("${PART}/b?-k=v&-l=w", "json://li:pw@relay:81/a"),
        ("${PART}://li:pw@relay:81/a/b?-k=v&-l=w", "json"),
        ("json://${PART}", "li:pw@relay:81/a/b?-k=v&-l=w"),
        ("json://${PART}@relay:81/a/b?-k=v&-l=w", "li:pw"),
        ("json://li:pw@${PART}/a/b?-k=v&-l=w", "relay:81"),
        ("json://li:pw@relay:${PART}/a/b?-k=v&-l=w", "81"),
        ("json://li:pw@relay:81${PART}?-k=v&-l=w", "/a/b"),
        ("json://li:pw@relay:81/${PART}?-k=v&-l=w", "a/b"),
        ("json://li:pw@relay:81/${PART}", "a/b?-k=v&-l=w"),
        ("json://li:pw@relay:81/a/b?${PART}", "-k=v&-l=w"),
    ],
)
def test_a_variable_may_hold_any_stretch_of_an_address(send, service, tmp_path, address, value):
    assert send(address, PART=value) is None
    (request,), (parsed,) = service.requests, channels.channel_at(Desk(tmp_path, {"PART": value}), address)
    assert (request.login, parsed.host, parsed.port, request.path) == ("li:pw", "relay", 81, "/a/b?k=v&l=w")


def test_a_variable_may_hold_a_webhooks_tokens_or_several_addresses(send, service):
    service.reply = lambda _: (200, "ok")
    assert send("slack://${HOOK}", HOOK=f"T0000000/B0000000/{TOKEN}") is None
    assert send("${ALL}", ALL="json://relay/one, json://relay/two") is None
    assert [request.path for request in service.requests] == [f"/services/T0000000/B0000000/{TOKEN}", "/one", "/two"]


def test_a_mail_has_a_title_as_it_was_written_and_no_markup_from_it(send, mail):
    title = "R&D <b>[2027]</b> @li 茶"
    send(mail_address(mail), letter_about(title), PASSWORD="plain")
    send(mail_address(mail, more="&format=html"), letter_about(title, "See https://example.org"), PASSWORD="plain")
    single, digest = mail.mails
    assert single["Subject"] == f"Approve the article: {title}"
    html = digest.get_body(["html"]).get_content()
    assert ("R&amp;D" in html, "<b>" in html, "https://example.org" in html) == (True, False, False)


def test_a_chat_service_gets_no_mention_or_markup_from_a_title(send, service):
    send(f"wecombot://{TOKEN}", letter_about("R&D <@all> [a](http://b) &#64;all &lt;!here&gt;"))
    subject = service.requests[0].json["text"]["content"].splitlines()[0]
    assert subject == "Approve the article: R&D ＜＠all＞ ［a］(http:／／b) ＆#64;all ＆lt;!here＆gt;"
