"""Cameras behind TLS, with a certificate that no public authority has signed."""

import asyncio
import ssl
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
import trustme

from penumbra.capture.network import NetworkCamera
from penumbra.common.errors import InputError
from tests.support.cameras import MjpegCamera, RtspCamera, next_frame, next_problem


@contextmanager
def behind_tls(url, authority):
    """Yields the address at which the camera at `url` speaks TLS."""
    context, plain = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), urlsplit(url)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    async def pass_on(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data.replace(b"rtsps://", b"rtsp://"))
        writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", plain.port)
        await asyncio.gather(pass_on(reader, far_writer), pass_on(far_reader, writer))

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0, ssl=context))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield f"{plain.scheme}s://127.0.0.1:{server.sockets[0].getsockname()[1]}{plain.path}"
    finally:
        loop.call_soon_threadsafe(server.close)


@pytest.mark.parametrize("kind", [MjpegCamera, RtspCamera])
def test_the_certificate_is_checked_if_that_is_asked_for(opened, tmp_path, monkeypatch, kind):
    (authority := trustme.CA()).cert_pem.write_to_path(right := tmp_path / "right.pem")
    trustme.CA().cert_pem.write_to_path(wrong := tmp_path / "wrong.pem")
    with kind() as camera, behind_tls(camera.url, authority) as url:
        for settings in ({}, {"camera_ca_file": right}):
            source = opened(url, **settings)
            assert next_frame(source)
            source.close()
        for settings in ({"camera_verify_tls": True}, {"camera_ca_file": wrong}):
            source = opened(url, **settings)
            assert "certificate was not accepted" in next_problem(source)
            source.close()

        # The connection that carries the pictures is checked too, and not only the one before it.
        monkeypatch.setattr(NetworkCamera, "_check_certificate", lambda *_: None)
        source = opened(url, camera_ca_file=wrong)
        assert next_problem(source, within_s=30)
        assert source.read(0) is None


@pytest.mark.parametrize(("scheme", "cause"), [("rtsps", "Cannot load"), ("rtsp", "rtsps://")])
def test_a_certificate_that_cannot_be_used_is_named_at_the_start(opened, tmp_path, scheme, cause):
    with pytest.raises(InputError, match=cause):
        opened(f"{scheme}://127.0.0.1:9/", camera_ca_file=tmp_path / "missing.pem")
