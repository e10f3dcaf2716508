"""Both pages, when they listen beyond loopback."""

import http.client
import ssl
import stat
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from penumbra.web.certificate import fingerprint, lasting_certificate, server_context
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.home import Home
from tests.support.hub import HubProcess

EVERYWHERE = "0.0.0.0"


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("broker")) as broker:
        yield broker


def fetch(port, path, certificate=None, **headers):
    """Over HTTPS, trusting only that certificate, if one is given."""
    if certificate:
        trust = ssl.create_default_context(cafile=certificate)
        link = http.client.HTTPSConnection("127.0.0.1", port, timeout=PATIENCE_S, context=trust)
    else:
        link = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
    with closing(link):
        link.request("GET", path, headers=headers)
        reply = link.getresponse()
        return reply.status, reply.headers["Location"]


def test_the_set_up_page_serves_https_and_its_old_address_leads_there(tmp_path, broker):
    with Home(tmp_path, broker.url, setup_port=0, setup_address=EVERYWHERE) as home:
        url = urlsplit(home.page.url)
        path = f"/?{url.query}"
        assert url.scheme == "https"
        assert fetch(url.port, path) == (307, f"https://127.0.0.1:{url.port}{path}")
        assert fetch(url.port, f"/api/state?{url.query}")[0] == 307
        assert fetch(url.port, path, Host="elsewhere.example") == (403, None)
        assert fetch(url.port, path, tmp_path / "page-certificate.pem") == (200, None)
        assert fetch(url.port, "/", tmp_path / "page-certificate.pem") == (401, None)


def test_behind_a_proxy_the_set_up_page_stays_plain(tmp_path, broker):
    proxied = {"setup_address": EVERYWHERE, "setup_behind_https_proxy": True}
    with Home(tmp_path, broker.url, setup_port=0, **proxied) as home:
        url = urlsplit(home.page.url)
        assert (url.scheme, *fetch(url.port, f"/?{url.query}")) == ("http", 200, None)


@pytest.mark.parametrize("proxy", ["false", "true"])
def test_the_dashboard_serves_https_unless_a_proxy_does(tmp_path, broker, proxy):
    settings = f'address = "{EVERYWHERE}"\nbehind_https_proxy = {proxy}\n'
    with HubProcess(tmp_path, broker.url, settings) as hub:
        wait_until(lambda: "The dashboard is at" in hub.log)
        assert fetch(hub.port, "/metrics") == (200, None)
        assert fetch(hub.port, "/", **{"X-Forwarded-Proto": "https"}) == (200, None)
        if proxy == "true":
            assert fetch(hub.port, "/") == (200, None)
            return
        certificate = hub.state_dir / "page-certificate.pem"
        assert fetch(hub.port, "/") == (307, f"https://127.0.0.1:{hub.port}/")
        assert fetch(hub.port, "/", certificate) == (200, None)
        assert fingerprint(certificate.read_bytes()) in hub.log


def test_the_certificate_is_private_and_kept_and_a_damaged_one_is_replaced(tmp_path):
    first, path = lasting_certificate(tmp_path, ["gran.lan"]), tmp_path / "page-certificate.pem"
    assert lasting_certificate(tmp_path, ["gran.lan"]) == first
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    for damaged in (b"", first[:300], first[300:]):
        path.write_bytes(damaged)
        assert server_context(lasting_certificate(tmp_path, []))


def test_a_folder_that_cannot_be_written_still_gives_a_certificate(tmp_path):
    assert server_context(lasting_certificate(tmp_path / "missing", []))
