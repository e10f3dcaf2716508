import datetime
import logging
from urllib.parse import quote

import pytest
import trustme

from penumbra.common.errors import InputError
from penumbra.link.broker import BrokerSettings
from penumbra.link.connection import BrokerError, connect
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.outgoing import outgoing

PASSWORD = "p@ss#%23/:"


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return authority


def tls_broker(folder, certificate, more=""):
    certificate.private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
    return Mosquitto(
        folder, config=f"cafile {folder}/ca.pem\ncertfile {pem}\nkeyfile {pem}\n{more}"
    )


def tls_url(broker):
    return broker.url.replace("mqtt:", "mqtts:")


def attempt(url, **settings):
    connect(BrokerSettings(broker=url, **settings).resolve_broker(), "test").close()


def test_alerts_cross_tls_with_a_private_ca(tmp_path, authority, start_link):
    with tls_broker(tmp_path, authority.issue_cert("127.0.0.1")) as broker:
        link = start_link(tls_url(broker), broker_ca_file=tmp_path / "ca.pem")
        tls = BrokerSettings(broker=tls_url(broker), broker_ca_file=tmp_path / "ca.pem")
        carer = broker.subscribe(tls=tls.resolve_broker().tls)
        link.send([outgoing(thumbnail=bytes(200_000))])
        carer.wait_for_event("fall_confirmed")
        assert link.drain(PATIENCE_S)


def test_the_systems_cas_are_used_by_default(tmp_path, authority, monkeypatch):
    with tls_broker(tmp_path, authority.issue_cert("127.0.0.1")) as broker:
        with pytest.raises(BrokerError, match="certificate was not accepted"):
            attempt(tls_url(broker))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        attempt(tls_url(broker))


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("other.example", {}, "mismatch"),
        ("127.0.0.1", {"not_after": datetime.datetime(2020, 1, 1)}, "expired"),
    ],
)
def test_a_bad_certificate_is_named(tmp_path, authority, name, options, reason):
    with (
        tls_broker(tmp_path, authority.issue_cert(name, **options)) as broker,
        pytest.raises(BrokerError, match=reason),
    ):
        attempt(tls_url(broker), broker_ca_file=tmp_path / "ca.pem")


def test_a_client_certificate_lets_the_node_in(tmp_path, authority):
    client = authority.issue_cert("flat.example")
    client.cert_chain_pems[0].write_to_path(tmp_path / "flat.pem")
    client.private_key_pem.write_to_path(tmp_path / "flat.key")
    trust = {"broker_ca_file": tmp_path / "ca.pem"}
    identity = {"broker_cert_file": tmp_path / "flat.pem", "broker_key_file": tmp_path / "flat.key"}
    certificate = authority.issue_cert("127.0.0.1")
    with tls_broker(tmp_path, certificate, "require_certificate true") as broker:
        with pytest.raises(BrokerError, match="client certificate"):
            attempt(tls_url(broker), **trust)
        attempt(tls_url(broker), **trust, **identity)


def test_tls_never_falls_back_to_plain_text(broker):
    with pytest.raises(BrokerError, match="TLS"):
        attempt(tls_url(broker))
    assert "New client connected" not in broker.log


def test_plain_text_to_a_tls_port_suggests_tls(tmp_path, authority):
    with (
        tls_broker(tmp_path, authority.issue_cert("127.0.0.1")) as broker,
        pytest.raises(BrokerError, match="mqtts://"),
    ):
        attempt(broker.url)


def test_certificates_with_a_plain_address_are_refused(tmp_path, authority):
    with pytest.raises(InputError, match="mqtts://"):
        BrokerSettings(broker="mqtt://hub", broker_ca_file=tmp_path / "ca.pem").resolve_broker()


@pytest.mark.parametrize("form", ["file", "file from Windows", "encoded", "as typed"])
def test_an_awkward_password_works_and_is_never_logged(tmp_path, start_link, caplog, form):
    caplog.set_level(logging.DEBUG)
    with Mosquitto(tmp_path, users={"flat": PASSWORD}) as broker:
        if "file" in form:
            text = f"\ufeff{PASSWORD}\r\n" if "Windows" in form else f"{PASSWORD}\n"
            (file := tmp_path / "password").write_text(text)
            link = start_link(broker.url, broker_username="flat", broker_password_file=file)
        else:
            typed = quote(PASSWORD, safe="") if form == "encoded" else PASSWORD
            link = start_link(broker.url.replace("//", f"//flat:{typed}@"))
        assert link.drain(PATIENCE_S)
    assert "Connected" in caplog.text
    assert "ss#" not in caplog.text
    assert "ss%23" not in caplog.text


def test_a_wrong_password_is_said_once(tmp_path, start_link, caplog):
    with Mosquitto(tmp_path, users={"flat": PASSWORD}) as broker:
        start_link(broker.url.replace("//", "//flat:wrong@"))
        wait_until(lambda: broker.log.count("not authorised") >= 3)
    assert caplog.text.count("refused the login") == 1


@pytest.mark.parametrize("content", [None, b"", b"flat\nsecret\n", "secret".encode("utf-16")])
def test_a_bad_password_file_is_named_by_its_setting(tmp_path, content):
    if content is not None:
        (tmp_path / "secret").write_bytes(content)
    settings = BrokerSettings(broker_username="flat", broker_password_file=tmp_path / "secret")
    with pytest.raises(InputError, match="broker_password_file") as refusal:
        settings.resolve_broker()
    assert "secret" not in str(refusal.value)
