"""A page is fetched as a browser would fetch it, and never from a private address that is not trusted."""

import gzip
import socket
import ssl

import pytest
import trustme

from copydesk.common import limits
from copydesk.desk import Desk
from copydesk.editorial.sources import fetch
from copydesk.editorial.sources.fetch import is_public
from copydesk.editorial.sources.gather import read_address
from copydesk.errors import Invalid
from tests.support.documents import pdf_file
from tests.support.mock_model import MockModel
from tests.support.web import page


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """In place of DNS, so that no test here asks anything of the network."""
    known = {"127.0.0.1": ["127.0.0.1"], "www.tea.test": ["127.0.0.1"], "news.tea.test": ["127.0.0.1"]}

    async def addresses_of(host):
        if host not in known:
            raise socket.gaierror
        return known[host]

    monkeypatch.setattr(fetch, "_addresses_of", addresses_of)
    return known


@pytest.fixture
def site():
    with MockModel() as server:
        yield server


def desk_that_trusts(folder, site, more="", **variables):
    hosts = [f"{host}:{site.server_port}" for host in ("WWW.tea.test", "news.tea.test")]
    (folder / "copydesk.toml").write_text(f"[search]\ntrusted_hosts = {hosts}\n{more}")
    return Desk(folder, variables)


@pytest.fixture
def read(tmp_path, site):
    desk = desk_that_trusts(tmp_path, site)
    return lambda path="/", scheme="http": read_address(desk, f"{scheme}://www.tea.test:{site.server_port}{path}")


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (page("<p>綠茶</p>".encode("big5"), "text/html; charset=Big5"), "綠茶"),
        (page(gzip.compress(b"<p>Tea</p>"), Content_Encoding="gzip"), "Tea"),
        (page("a,b\n1,2", "text/csv"), "a,b\n1,2"),
        (page(pdf_file("Tea"), "application/octet-stream"), "Tea"),
    ],
    ids=["charset", "gzip", "text", "pdf"],
)
async def test_a_page_is_read_however_it_is_served(site, read, reply, text):
    site.pages["/"] = reply
    assert (await read()).text == text


async def test_a_cookie_for_the_domain_goes_with_a_redirect(site, read):
    onward = f"http://news.tea.test:{site.server_port}/story"
    site.pages["/"] = page("", status=302, Location=onward, Set_Cookie="seen=1; Domain=tea.test; Path=/")
    site.pages["/story"] = lambda asked: page(f'<p><a href="more">{asked.headers["Cookie"]}</a></p>')(asked)
    assert (await read()).text == f"seen=1 <http://news.tea.test:{site.server_port}/more>"


async def test_each_address_of_a_host_is_tried(site, read, names):
    names["www.tea.test"] = ["::1", "127.0.0.1"]  # The site listens only on the second.
    site.pages["/"] = page("<p>Tea</p>")
    assert (await read()).text == "Tea"


async def test_https_checks_the_certificate_against_the_name(tmp_path, monkeypatch):
    authority, serving, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("www.tea.test").configure_cert(serving)
    authority.configure_trust(trusting)
    monkeypatch.setattr(fetch, "_certificates", lambda: trusting)
    secure = MockModel()
    secure.socket = serving.wrap_socket(secure.socket, server_side=True)
    with secure:
        desk, port = desk_that_trusts(tmp_path, secure), secure.server_port
        secure.pages = {"/": page("<p>Tea</p>"), "/on": page("", status=302, Location=f"https://news.tea.test:{port}/")}
        assert (await read_address(desk, f"https://www.tea.test:{port}/")).text == "Tea"
        with pytest.raises(Invalid, match="certificate is not trusted"):
            await read_address(desk, f"https://www.tea.test:{port}/on")


async def test_no_hop_may_be_private_and_the_message_names_the_setting(site, read):
    with MockModel() as private:
        site.pages["/"] = page("", status=302, Location=f"http://127.0.0.1:{private.server_port}/secret")
        with pytest.raises(Invalid, match=f'add "127.0.0.1:{private.server_port}" to search.trusted_hosts'):
            await read()
    assert private.fetched == []


async def test_a_proxy_is_used_only_if_a_setting_says_so_and_is_never_asked_for_a_private_host(
    tmp_path, site, monkeypatch
):
    site.pages["http://outside.test/a"] = lambda asked: page(f"<p>{asked.headers['Proxy-Authorization']}</p>")(asked)
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{site.server_port}")
    with pytest.raises(Invalid, match=r"host was not found.*set search\.proxy"):
        await read_address(desk_that_trusts(tmp_path, site), "http://outside.test/a")

    desk = desk_that_trusts(tmp_path, site, f'proxy = "http://li:${{PASS}}@127.0.0.1:{site.server_port}"', PASS="a@b")
    assert (await read_address(desk, "http://outside.test/a")).text == "Basic bGk6YUBi"
    for private in (f"127.0.0.1:{site.server_port}", "wiki", "wiki.internal"):
        with pytest.raises(Invalid, match="private address"):
            await read_address(desk, f"http://{private}/")
    assert site.fetched == ["http://outside.test/a"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (page("Gone", status=404), "it answered 404; check the address"),
        (page("No robots", status=403), "it answered 403; save the page from your browser"),
        (page("", status=302, Location="/"), "it redirects too often"),
        (page("", status=302, Location="ftp://www.tea.test/"), "it is not a web address"),
        (page(b"\x89PNG", "image/png"), "it is image, and not text"),
    ],
)
async def test_a_page_that_cannot_be_read_says_why_and_its_query_is_not_repeated(site, read, reply, said):
    site.pages["/"] = reply
    with pytest.raises(Invalid, match=said) as refusal:
        await read("/?key=secret")
    assert "secret" not in refusal.value.detail


async def test_a_page_that_unpacks_past_the_limit_is_cut_and_says_so(site, read):
    endless = b"<p>Start.</p>" + b" " * limits.PAGE_BYTES + b"<p>Beyond.</p>"
    site.pages["/"] = page(gzip.compress(endless), Content_Encoding="gzip")
    source = await read()
    assert (source.text, [found.code for found in source.findings]) == ("Start.", ["source.download"])


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "127.0.0.2", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "::ffff:10.0.0.1"]
)
def test_these_addresses_are_private(address):
    assert (is_public(address), is_public("64:ff9b::a00:1"), is_public("93.184.216.34")) == (False, False, True)
