import logging
import math
import signal
import threading
import time
from fractions import Fraction
from itertools import pairwise

import av
import cv2
import numpy as np
import psutil
import pytest

from penumbra.capture import address
from penumbra.capture.streams import Backlog, _copied
from tests.support.broker import wait_until
from tests.support.cameras import MjpegCamera, RtspCamera, next_frame, next_problem

PASSWORD = "p@ss#%23/:"


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_rtsp_gives_moving_pictures_in_order(opened, codec):
    with RtspCamera(codec) as camera:
        source = opened(camera.url)
        frames = [next_frame(source) for _ in range(6)]
    assert source.live
    assert {frame.luma.shape for frame in frames} == {(120, 160)}
    assert frames[0].colour().shape == (120, 160, 3)
    assert all(a.t < b.t and (a.luma != b.luma).any() for a, b in pairwise(frames))


def test_rtsp_recovers_from_silence_and_from_a_restart_at_another_size(opened):
    with RtspCamera() as camera:
        source = opened(camera.url)
        before = next_frame(source)
        camera.process.send_signal(signal.SIGSTOP)
        assert next_problem(source)
        camera.stop()
        camera.start(320, 180)
        after = next_frame(source, lambda frame: frame.luma.shape == (180, 320))
    assert after.t > before.t + 1


@pytest.mark.parametrize("kind", [RtspCamera, MjpegCamera])
def test_an_awkward_password_works_however_it_is_given(opened, tmp_path, kind):
    (tmp_path / "password").write_text(PASSWORD + "\n")
    with kind(login=("admin", PASSWORD)) as camera:
        for url, settings in [
            (camera.url.replace("//", f"//admin:{PASSWORD}@"), {}),
            (camera.url.replace("//", "//admin:p%40ss%23%2523%2F%3A@"), {}),
            (
                camera.url,
                {"camera_username": "admin", "camera_password_file": tmp_path / "password"},
            ),
        ]:
            source = opened(url, **settings)
            assert next_frame(source).luma.shape == (120, 160)
            source.close()


@pytest.mark.parametrize("kind", [RtspCamera, MjpegCamera])
def test_a_wrong_password_is_explained_and_never_shown(opened, caplog, capfd, kind):
    caplog.set_level(logging.DEBUG)
    with kind(login=("admin", "right")) as camera:
        source = opened(camera.url.replace("//", "//admin:hunter2@"))
        assert next_problem(source) == "it refused the name or password"
        source.close()
    assert "refused the name" in caplog.text
    assert "hunter2" not in caplog.text + "".join(capfd.readouterr())


def test_a_wrong_path_is_explained(opened):
    with RtspCamera() as camera:
        assert next_problem(opened(camera.url + "x")) == "it has no stream at that path"


def test_a_camera_that_opens_and_gives_no_frame_is_picked_up_later(opened):
    with MjpegCamera() as camera:
        camera.silent = True
        source = opened(camera.url, {"open_s": 1.0})
        assert next_problem(source)
        assert not source.ended
        camera.silent = False
        assert next_frame(source)


def test_a_stream_that_turns_to_garbage_is_dropped_and_picked_up_later(opened):
    with MjpegCamera() as camera:
        source = opened(camera.url, {"picture_s": 1.0})
        next_frame(source)
        camera.garbage = True
        assert next_problem(source) == "nothing that it sends can be decoded"
        camera.garbage = False
        camera.size = (64, 48)
        assert next_frame(source, lambda frame: frame.luma.shape == (48, 64))


def test_the_size_may_change_in_mid_stream(opened):
    with MjpegCamera() as camera:
        source = opened(camera.url, {"silence_s": 30.0})
        next_frame(source)
        camera.size = (200, 300)
        assert next_frame(source, lambda frame: frame.luma.shape == (300, 200))
        assert camera.connections == 1


def test_a_camera_above_8k_is_refused(opened):
    with MjpegCamera() as camera:
        camera.jpeg = cv2.imencode(".jpg", np.zeros((4400, 8448), np.uint8))[1].tobytes
        source = opened(camera.url)
        assert "8K" in next_problem(source)
        assert source.read(0) is None


def test_pictures_never_go_by_way_of_a_proxy(opened, monkeypatch):
    with MjpegCamera() as camera, MjpegCamera() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.delenv("no_proxy", raising=False)
        next_frame(opened(camera.url))
        assert proxy.connections == 0


def test_500_reconnects_leave_nothing_behind(opened, caplog):
    process = psutil.Process()

    def after(connections):
        source = opened(camera.url, {"longest_retry_s": 0.001})
        deadline = time.monotonic() + 200
        while camera.connections < connections:
            assert time.monotonic() < deadline
            source.read(0.01)
        assert next_frame(source)
        held = process.memory_info().rss, process.num_fds(), threading.active_count()
        source.close()
        return held

    with MjpegCamera(rate_hz=5000) as camera:
        camera.frames_per_connection = 3
        memory, descriptors, threads = after(50)
        memory_later, descriptors_later, threads_later = after(550)
    assert memory_later - memory < 5 << 20
    # The test's own server may be in the middle of a connection or two.
    assert descriptors_later <= descriptors + 5
    assert threads_later <= threads + 3
    assert len(caplog.records) <= 4


def test_a_link_to_a_usb_camera_is_followed_anew_at_each_try(opened, tmp_path):
    link = tmp_path / "usb-camera-video-index0"
    link.symlink_to("/dev/null")
    source = opened(link)
    assert next_problem(source) == "it is not a camera"
    link.unlink()
    link.symlink_to(tmp_path / "unplugged")
    deadline = time.monotonic() + 60
    while source.problem != "it is not plugged in":
        assert time.monotonic() < deadline
        source.read(0.01)


def test_a_usb_frame_does_not_lie_in_the_drivers_buffer():
    lent = av.Packet(4)
    lent.update(b"room")
    lent.pts, lent.dts, lent.time_base = 7, 7, Fraction(1, 10)
    kept = _copied(lent)
    lent.update(b"gone")
    assert (bytes(kept), kept.pts * kept.time_base) == (b"room", Fraction(7, 10))


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(("decoding_s", "least", "most"), [(0.05, 1.0, 1.0), (0.2, 0.3, 0.55)])
def test_slow_decoding_skips_to_key_frames_and_never_lags(decoding_s, least, most, stamped):
    backlog, decoded, worst_s = Backlog(), [], 0.0
    for number in range(2000):
        if backlog.admits(number / 10 if stamped else math.nan, is_key=number % 20 == 0):
            backlog.spent(decoding_s)
            decoded.append(number)
            worst_s = max(worst_s, backlog.seconds)
    assert worst_s < 2.5
    assert least <= len(decoded) / 2000 <= most
    assert all(b == a + 1 or b % 20 == 0 for a, b in pairwise(decoded))


def test_a_wrong_password_is_not_tried_again_until_it_is_corrected(opened, tmp_path, monkeypatch):
    (password := tmp_path / "password").write_text("wrong")
    tries, read = [], address.read_password
    monkeypatch.setattr(address, "read_password", lambda *a: tries.append(a) or read(*a))
    with MjpegCamera(login=("admin", "right")) as camera:
        source = opened(camera.url, camera_username="admin", camera_password_file=password)
        wait_until(lambda: len(tries) > 10)
        assert (camera.wrong_logins, source.problem) == (1, "it refused the name or password")
        password.write_text("right")
        assert next_frame(source, within_s=25)


@pytest.mark.skipif(int(av.__version__.split(".")[0]) >= 19, reason="it can log in with SHA-256")
def test_a_digest_that_ffmpeg_lacks_is_not_called_a_wrong_password(opened):
    with MjpegCamera(login=("admin", "right")) as camera:
        camera.challenge = 'Digest realm="camera", nonce="1", algorithm=SHA-256, qop="auth"'
        assert "SHA-256" in next_problem(opened(camera.url.replace("//", "//admin:right@")))
