"""A joined board whose first board has lost its name. Only the name service is stood in for."""

import socket

import pytest
import trustme

from penumbra.link.broker import BrokerSettings
from penumbra.link.connection import BrokerError, connect
from tests.link.test_security import tls_broker
from tests.support.home import Home


@pytest.fixture
def names(monkeypatch):
    known, look_up = {"127.0.0.1": "127.0.0.1", "office.local": "127.0.0.1"}, socket.getaddrinfo

    def from_the_table(host, *more, **options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up(known[host], *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", from_the_table)
    return known


def test_a_node_finds_its_broker_at_the_last_good_address_also_after_a_restart(tmp_path, names):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    with tls_broker(tmp_path, authority.issue_cert("office.local", "127.0.0.1")) as broker:
        url = f"mqtts://office.local:{broker.port}"
        by_name = BrokerSettings(broker=url, broker_ca_file=ca_file).resolve_broker()
        carer = broker.subscribe(tls=by_name.tls)
        for _ in range(2):
            with Home(tmp_path / "state", url, broker_ca_file=ca_file):
                carer.wait_until_online()
            carer.wait_for("availability", lambda message: message.payload == b"offline")
            carer.messages.clear()
            names.pop("office.local", None)
        with pytest.raises(BrokerError):
            connect(by_name, "without-a-memory")
