"""`penumbra run --setup-port` and `penumbra page`, as a user types them."""

import re
import socket
import stat
import sys

import psutil
import pytest

from penumbra.setup_page.address import TOKEN_FILE, lasting_token
from tests.support import living_room
from tests.support.broker import free_port, wait_until
from tests.support.home import write_video
from tests.support.node import NodeProcess, penumbra
from tests.support.page import PageClient

_LISTING_IMPORTS = [sys.executable, "-X", "importtime", "-m", "penumbra"]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "empty.mp4"
    return write_video(path, living_room.empty(120))


def flags(tmp_path, broker, video, port):
    common = ["--source", video, "--broker", broker.url, "--state-dir", tmp_path]
    return ["run", *common, "--setup-port", port]


def test_by_default_nothing_listens_and_no_web_framework_is_loaded(tmp_path, broker, carer, video):
    with NodeProcess(tmp_path, video, broker.url, program=_LISTING_IMPORTS) as node:
        carer.wait_for("health")
        process = psutil.Process(node.process.pid)
        assert process.children() == []
    assert re.search(r"\| +paho", node.log)
    assert not re.search(r"\| +(aiohttp|yarl|segno|penumbra.setup_page.bridge)", node.log)
    assert not (node.state_dir / TOKEN_FILE).exists()


def test_the_printed_address_works_until_the_node_is_killed(tmp_path, broker, video):
    port = free_port()
    settings = f"setup_port = {port}"
    with NodeProcess(tmp_path, video, broker.url, settings, program=_LISTING_IMPORTS) as node:
        node.wait_for_log("?token=")
        url = re.search(r"http://\S+", node.log)[0]
        client = PageClient(url)
        assert client.address == ("127.0.0.1", port)
        wait_until(lambda: client.get("live")["view"])
        assert penumbra("page", "--config", node.config, "--state-dir", node.state_dir).stdout == (
            f"{url}\n"
        )
        [server] = psutil.Process(node.process.pid).children()
        listening = [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
        assert listening == [("127.0.0.1", port)]
    wait_until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert not re.search(r"\| +aiohttp", node.log)
    assert node.log.count(client.token) == 1
    assert stat.S_IMODE((node.state_dir / TOKEN_FILE).stat().st_mode) == 0o600


def test_a_taken_port_stops_a_command_but_not_a_service(tmp_path, broker, carer, video):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = penumbra(*flags(tmp_path, broker, video, port))
        assert result.returncode == 2
        assert re.fullmatch(rf"penumbra: .*port {port}: Address already in use.*\n", result.stderr)
        with NodeProcess(tmp_path, video, broker.url, f"setup_port = {port}") as node:
            carer.wait_until_online()
            assert "Watching without it" in node.log


def test_for_a_phone_it_prints_a_qr_code(tmp_path):
    config = tmp_path / "node.toml"
    config.write_text('setup_port = 8080\nsetup_address = "0.0.0.0"\nsetup_hosts = ["gran.lan"]')
    arguments = ["page", "--config", config, "--state-dir", tmp_path]
    before = penumbra(*arguments)
    assert before.returncode == 2
    assert "no token" in before.stderr
    token = lasting_token(tmp_path)
    *code, url = penumbra(*arguments).stdout.splitlines()
    assert url == f"https://gran.lan:8080/?token={token}"
    assert len(code) > 12


@pytest.mark.parametrize("damage", [b"", b"\xff", b'{"version": 1, "token": "short"}'])
def test_a_damaged_token_file_gives_a_new_private_one(tmp_path, damage):
    (tmp_path / TOKEN_FILE).write_bytes(damage)
    (tmp_path / TOKEN_FILE).chmod(0o644)
    token = lasting_token(tmp_path)
    assert len(token) >= 24
    assert lasting_token(tmp_path) == token
    assert stat.S_IMODE((tmp_path / TOKEN_FILE).stat().st_mode) == 0o600
