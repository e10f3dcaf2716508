"""Cameras behind TLS, with a certificate that no public authority has signed."""

import asyncio
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from datetime import datetime
from urllib.parse import urlsplit

import pytest
import trustme

from penumbra.capture.network import NetworkCamera
from penumbra.capture.pin import CertificatePin
from penumbra.common.errors import InputError
from penumbra.common.memory_file import memory_file
from tests.support.broker import Mosquitto, wait_until
from tests.support.cameras import MjpegCamera, RtspCamera, next_frame, next_problem
from tests.support.node import NodeProcess


def issued(authority=None, name="127.0.0.1", **dates):
    return (
        (authority or trustme.CA()).issue_cert(name, **dates).private_key_and_cert_chain_pem.bytes()
    )


def self_signed(subject, *options):
    """As cameras make them."""
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:1024", "-keyout", "-"]
    return subprocess.run(
        [*command, "-config", "/dev/null", "-subj", subject, *options],
        capture_output=True,
        check=True,
    ).stdout


@contextmanager
def behind_tls(url, certificate):
    """Yields the address at which the camera at `url` speaks TLS, and a way to change its key."""
    context, plain = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), urlsplit(url)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")

    def show(pem):
        with memory_file(pem) as path:
            context.load_cert_chain(path)

    show(certificate)

    async def pass_on(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data.replace(b"rtsps://", b"rtsp://"))
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", plain.port)
        await asyncio.gather(pass_on(reader, far_writer), pass_on(far_reader, writer))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    starting = asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    try:
        yield f"{plain.scheme}s://127.0.0.1:{server.sockets[0].getsockname()[1]}{plain.path}", show
    finally:
        loop.call_soon_threadsafe(server.close)


@pytest.mark.parametrize("kind", [MjpegCamera, RtspCamera])
def test_the_certificate_is_checked_if_that_is_asked_for(opened, tmp_path, monkeypatch, kind):
    (authority := trustme.CA()).cert_pem.write_to_path(right := tmp_path / "right.pem")
    trustme.CA().cert_pem.write_to_path(wrong := tmp_path / "wrong.pem")
    with kind() as camera, behind_tls(camera.url, issued(authority)) as (url, _):
        for settings in ({}, {"camera_ca_file": right}):
            source = opened(url, **settings)
            assert next_frame(source)
            source.close()
        for settings in ({"camera_verify_tls": True}, {"camera_ca_file": wrong}):
            source = opened(url, **settings)
            assert "certificate was not accepted" in next_problem(source)
            source.close()

        # The connection that carries the pictures is checked too, and not only the one before it.
        monkeypatch.setattr(NetworkCamera, "_certificate", lambda *_: b"")
        source = opened(url, camera_ca_file=wrong)
        assert next_problem(source, within_s=30)
        assert source.read(0) is None


@pytest.mark.parametrize(("scheme", "cause"), [("rtsps", "Cannot load"), ("rtsp", "rtsps://")])
def test_a_certificate_that_cannot_be_used_is_named_at_the_start(opened, tmp_path, scheme, cause):
    with pytest.raises(InputError, match=cause):
        opened(f"{scheme}://127.0.0.1:9/", camera_ca_file=tmp_path / "missing.pem")


CERTIFICATES = {
    "for another name": lambda: issued(name="*.camera.example"),
    "old and weak": lambda: self_signed("/CN=IP Camera 7", "-md5"),
    "with an address as its name": lambda: self_signed("/CN=192.0.2.64"),
    "with an address as its other name": lambda: issued(name="192.0.2.64"),
    "without a name": lambda: self_signed("/O=Cameras"),
    "expired": lambda: issued(not_before=datetime(2001, 1, 1), not_after=datetime(2002, 1, 1)),
}


@pytest.mark.parametrize("certificate", CERTIFICATES)
def test_a_changed_certificate_gets_no_password_until_it_is_accepted(opened, tmp_path, certificate):
    make, path = CERTIFICATES[certificate], tmp_path / "pin.json"
    with (
        MjpegCamera(login=("me", "secret")) as camera,
        behind_tls(camera.url, make()) as (url, show),
    ):
        url = url.replace("//", "//me:secret@")
        source = opened(url, pin=CertificatePin(path, saves=True))
        assert next_frame(source, within_s=15)
        source.close()

        show(make())
        asked = camera.connections
        source = opened(url, pin=(restarted := CertificatePin(path, saves=True)))
        assert "certificate has changed" in next_problem(source)
        assert restarted.changed
        assert camera.connections == asked

        assert restarted.accept()
        assert next_frame(source)
        assert not restarted.changed
        assert not restarted.accept()
        assert next_frame(opened(url, pin=CertificatePin(path)))


@pytest.mark.parametrize("kind", [MjpegCamera, RtspCamera])
def test_the_pin_holds_for_the_connection_that_carries_the_password(opened, monkeypatch, kind):
    first = self_signed("/CN=camera")
    pinned = ssl.PEM_cert_to_DER_cert(first[first.index(b"-----BEGIN CERT") :].decode())
    monkeypatch.setattr(NetworkCamera, "_certificate", lambda *_: pinned)
    with kind() as camera, behind_tls(camera.url, self_signed("/CN=camera")) as (url, show):
        source = opened(url)
        assert next_problem(source, within_s=30)
        assert source.read(0) is None
        show(first)
        assert next_frame(source, within_s=30)


def test_only_the_node_writes_the_pin(tmp_path):
    assert CertificatePin(tmp_path / "pin.json").admits("camera:322", b"first")
    assert not list(tmp_path.iterdir())


def test_a_node_tells_of_a_changed_certificate_and_one_command_accepts_it(tmp_path):
    with (
        Mosquitto(tmp_path) as broker,
        broker.subscribe() as carer,
        MjpegCamera() as camera,
        behind_tls(camera.url, issued()) as (url, show),
        NodeProcess(tmp_path, url, broker.url, "encoder = false") as node,
    ):
        wait_until(lambda: camera.sent, "pictures")
        node.terminate()
        show(issued())
        asked = camera.connections
        node.start()
        carer.wait_for("event", lambda message: message.json.get("cause") == "certificate")
        assert camera.connections == asked
        assert carer.ask("flat", "command", {"command": "accept_certificate"})["ok"]
        carer.wait_for_event("sighted")
