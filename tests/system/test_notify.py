import os
import secrets
import socket

import pytest

from penumbra.system import notify


@pytest.fixture(params=["path", "abstract"])
def manager_socket(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    address = "notify" if request.param == "path" else f"@penumbra-test-{secrets.token_hex(8)}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address.replace("@", "\0"))
        listener.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", address)
        monkeypatch.setenv("WATCHDOG_USEC", "30000000")
        yield listener


def test_the_watchdog_is_fed_often_enough_and_no_more(manager_socket, monkeypatch):
    manager = notify.ServiceManager()
    manager.ready()
    with monkeypatch.context() as patch:
        for now in range(100, 130):
            patch.setattr(notify.time, "monotonic", lambda now=now: now)
            manager.feed_watchdog()
    manager.stopping()
    messages = [manager_socket.recv(99) for _ in range(6)]
    assert messages == [b"READY=1", *[b"WATCHDOG=1"] * 4, b"STOPPING=1"]
    assert "NOTIFY_SOCKET" not in os.environ


def test_a_manager_that_does_not_listen_holds_nothing_up(manager_socket):
    manager = notify.ServiceManager()
    for _ in range(2000):
        manager.ready()
    assert manager_socket.recv(99) == b"READY=1"
    manager_socket.close()
    manager.stopping()
