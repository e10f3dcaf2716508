import os
import re
import shutil
import time

import psutil
import pytest

from penumbra.capture.csi import widest_mode
from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError
from tests.support.broker import wait_until
from tests.support.cameras import install_csi_programs, next_frame, next_problem

TWO_CAMERAS = """Available cameras
-----------------
0 : imx219 [3280x2464 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx219@10)
    Modes: 'SRGGB10_CSI2P' : 640x480 [206.65 fps - (1000, 752)/1280x960 crop]
                             1640x1232 [41.85 fps - (0, 0)/3280x2464 crop]
                             1920x1080 [47.57 fps - (680, 692)/1920x1080 crop]
                             3280x2464 [21.19 fps - (0, 0)/3280x2464 crop]

1 : imx708_wide_noir [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@0/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
                             2304x1296 [56.03 fps - (0, 0)/4608x2592 crop]
                             4608x2592 [14.35 fps - (0, 0)/4608x2592 crop]
"""


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    install_csi_programs(tmp_path)
    return tmp_path


def is_whole(frame):
    edge = frame.luma.shape[1] // 4
    return (frame.luma[:, :edge] == 200).all() and (frame.luma[:, edge:] == 50).all()


def programs_of(board):
    return [
        child
        for child in psutil.Process().children(recursive=True)
        if child.status() == psutil.STATUS_ZOMBIE or str(board) in child.cmdline()
    ]


@pytest.mark.parametrize("name", ["picam", "jetson"])
def test_frames_come_whole_through_the_programs_chatter(opened, board, name):
    source = opened(name)
    frames = [next_frame(source) for _ in range(4)]
    assert all(frame.luma.shape == (480, 640) and is_whole(frame) for frame in frames)
    blue, green, red = frames[0].colour()[240, 320]
    assert red > 150 > max(blue, green)
    source.close()
    assert programs_of(board) == []


def test_width_320_is_rounded_and_keeps_its_shape(opened, board):
    frame = next_frame(opened("picam", camera_width=320, camera_height=240))
    assert frame.luma.shape == (288, 384)
    assert is_whole(frame)


@pytest.mark.parametrize(
    ("name", "settings", "mode", "shape"),
    [
        ("picam", {}, "1640:1232", (480, 640)),
        ("picam:1", {}, "2304:1296", (360, 640)),
        ("picam", {"camera_mode": "1920:1080:10:P"}, "1920:1080:10:P", (360, 640)),
    ],
)
def test_a_pi_sees_the_whole_room_unless_told(opened, board, name, settings, mode, shape):
    install_csi_programs(board, listing=TWO_CAMERAS)
    assert next_frame(opened(name, **settings)).luma.shape == shape
    assert f"--mode {mode} --autofocus-mode manual" in (board / "calls").read_text()


@pytest.mark.parametrize("name", ["picam", "jetson"])
def test_a_program_that_dies_or_hangs_is_replaced_and_garbles_nothing(opened, board, name):
    install_csi_programs(board, faults=["dies", "mute", "hangs"])
    source = opened(name, {"open_s": 2.0, "silence_s": 0.5})
    while (frame := next_frame(source)) and (board / "calls").read_text().count("\n") < 4:
        assert is_whole(frame)
    assert is_whole(frame)
    source.close()
    assert programs_of(board) == []


def test_a_dead_programs_error_is_passed_on(opened, board):
    install_csi_programs(board, faults=["absent"] * 1000)
    assert (
        next_problem(opened("picam")) == "rpicam-vid stopped: ERROR: *** no cameras available ***"
    )


def test_500_restarts_leave_no_child_or_descriptor(opened, board):
    (board / "gst-launch-1.0").write_text(f"#!/bin/sh\nprintf x >> {board}/starts\n")
    (board / "starts").touch()
    descriptors = psutil.Process().num_fds()
    source = opened("jetson", {"longest_retry_s": 0.001})
    deadline = time.monotonic() + 200
    while (board / "starts").stat().st_size < 500:
        assert time.monotonic() < deadline
        source.read(0.05)
    source.close()
    assert psutil.Process().num_fds() <= descriptors
    assert programs_of(board) == []


def test_real_gstreamer_accepts_the_jetson_pipeline_after_its_nvidia_elements(opened, board):
    real = shutil.which("gst-launch-1.0", path=os.defpath)
    swap = (
        "s/nvarguscamerasrc[^!]*/videotestsrc is-live=true /;"
        "s/(memory:NVMM)//;s/nvvidconv/videoconvert/"
    )
    (board / "gst-launch-1.0").write_text(f"#!/bin/sh\nexec {real} $(echo \"$*\" | sed '{swap}')\n")
    source = opened("jetson")
    for _ in range(3):
        bars = next_frame(source).colour()[10]
        assert bars[10].min() > 200  # white
        assert bars[-10, 0] > 200 > bars[-10, 1:].max()  # blue


def test_a_missing_program_names_its_package(opened, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install rpicam-apps"):
        opened("picam")


@pytest.mark.parametrize(("name", "mode"), [("picam", "2"), ("jetson", "1640:1232")])
def test_the_other_boards_kind_of_mode_is_refused(opened, board, name, mode):
    with pytest.raises(InputError, match="camera_mode"):
        opened(name, camera_mode=mode)


@pytest.mark.parametrize(("number", "size"), [(0, (1640, 1232)), (1, (2304, 1296))])
def test_a_busy_pi_cameras_listing_still_gives_the_whole_view(number, size):
    busy = re.sub(r"\[[\d.]+ fps.*", "[30.00 fps - (65535, 65535)/65535x65535 crop]", TWO_CAMERAS)
    mode = widest_mode(busy, number, CameraSettings())
    assert (mode.width, mode.height) == size


def test_a_jetsons_wide_mode_keeps_its_shape(opened, board):
    listing = "GST_ARGUS: Available Sensor modes :\nGST_ARGUS: 3840 x 2160 FR = 29.999999 fps"
    install_csi_programs(board, listing=listing)
    assert next_frame(opened("jetson")).aspect == pytest.approx(16 / 9)


def test_a_program_that_gives_no_frame_is_quoted(opened, board):
    install_csi_programs(board, faults=["mute"] * 50)
    source = opened("picam", {"open_s": 1.0}, camera_mode="1640:1232")
    wait_until(lambda: "gives no frame: ERROR: Device timeout" in (source.problem or ""))
