"""Cameras that are found, answers as people type them, and flags that are refused."""

import os
import pty
import shutil
import subprocess

import pytest

from penumbra.common.errors import InputError
from penumbra.hub.settings import load_hub_settings
from penumbra.settings import load_settings
from penumbra.wizard import time_zones
from penumbra.wizard.cameras import find_cameras
from penumbra.wizard.node_file import node_name_for
from penumbra.wizard.time_zones import zone_from
from tests.support.boards import Script
from tests.support.node import PENUMBRA, penumbra
from tests.wizard.conftest import CAMERA, FIRST

PI_LISTING = """Available cameras
-----------------
0 : imx708_wide_noir [4608x2592 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx708@1a)
    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]
1 : C270 HD WEBCAM [1280x960] (/base/scb/pcie@7d500000/pci@0,0/usb@0,0-1.1:1.0-046d:0825)
"""


def plug_in(board, number, name, *links):
    device = board.path(f"/dev/video{number}")
    label = board.path(f"/sys/class/video4linux/video{number}/name")
    for path, text in [(device, ""), (label, f"{name}\n")]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    for link in (board.path(f"/dev/v4l/{each}-video-index0") for each in links):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"../../video{number}")


def test_each_camera_is_found_once_and_no_codec(board):
    program = board.path("/usr/bin/rpicam-vid")
    program.parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\ncat <<'END'\n{PI_LISTING}END\n")
    program.chmod(0o755)
    plug_in(board, 0, "C270", "by-id/usb-C270", "by-path/usb-0:1.1")
    plug_in(board, 2, "C270", "by-path/usb-0:1.2")
    plug_in(board, 4, "vi-output, imx219 9-0010", "by-path/platform-tegra-capture-vi")
    plug_in(board, 10, "bcm2835-codec-decode", "by-path/platform-bcm2835-codec")
    assert list(find_cameras(board)) == [
        "picam",
        "jetson",
        "/dev/v4l/by-id/usb-C270-video-index0",
        "/dev/v4l/by-path/usb-0:1.2-video-index0",
    ]


def test_the_only_free_camera_is_taken_and_two_need_a_choice(board):
    flags = f"{board.as_first} {FIRST.replace(CAMERA, '')}"
    with pytest.raises(InputError, match="Give --source"):
        board.setup(flags)
    plug_in(board, 0, "One", "by-id/one")
    plug_in(board, 2, "Two", "by-id/two")
    with pytest.raises(InputError, match="--source with one of"):
        board.setup(flags)
    board.setup(flags, Script("4", "2", "", "", "", "", "2", "", "", "", ""))
    board.setup("--camera hall --room Hall")
    assert board.values()["source"] == "/dev/v4l/by-id/two-video-index0"
    assert board.values(board.config / "hall.toml")["source"] == "/dev/v4l/by-id/one-video-index0"


def test_a_camera_in_use_under_another_name_is_not_offered(board):
    plug_in(board, 0, "One", "by-id/one", "by-path/port-1")
    plug_in(board, 2, "Two", "by-id/two")
    board.setup(f"{board.as_first} {FIRST}")
    (board.config / "bath.toml").write_text('source = "/dev/video0"')
    board.setup("--camera hall --room Hall")
    assert board.values(board.config / "hall.toml")["source"] == "/dev/v4l/by-id/two-video-index0"


ANSWERS = [
    *("x", "1"),
    *("ftp://camera", "rtsp://127.0.0.1:9/room", "viewer", "s3cret"),
    *("", '  Mum\'s "big"   room \\ '),
    "Mum",
    *("Mars", "new york"),
    *("Klingon", "Deutsch"),
    "Y",
    *("Zoë", "http://127.0.0.1:9/topic", "http://127.0.0.1:9/", "1"),
    *("Bo", "2", "bo@example.org", "u" * 30, "", "t" * 30, ""),
    *("y", "+44 20 7946 0000", "x" * 121, '1 "High" St', ""),
]


def test_a_person_is_asked_again_after_each_slip(board):
    assert board.setup(script=Script(*ANSWERS, "", "", "")) == 0
    node, hub = load_settings(board.main), load_hub_settings(board.hub)
    assert (node.node, hub.room_name(node.node)) == ("mums-big-room", 'Mum\'s "big" room \\')
    assert (node.camera_username, node.camera_password_file.read_text()) == ("viewer", "s3cret\n")
    assert (str(hub.timezone), node.setup_port) == ("America/New_York", 8080)
    assert [contact.name for contact in hub.contacts] == ["Zoë", "Bo"]
    zoe, bo = hub.contacts
    assert board.script.links[0] == f"{zoe.ntfy.replace('http', 'ntfy', 1)}?secure=false"
    assert board.script.links[1].startswith("https://")  # an iPhone cannot scan a topic
    assert bo.ntfy in board.script.text and bo.ntfy != zoe.ntfy
    assert (zoe.pushover_user, bo.pushover_user, hub.pushover_token) == (None, "u" * 30, "t" * 30)
    assert (hub.phone, hub.home_address) == ("+44 20 7946 0000", '1 "High" St')
    assert "can read them" in board.script.text
    assert (hub.key_holder, hub.language, node.language) == (None, "de", "de")

    board.setup("--source rtsp://127.0.0.2:9/room")
    assert load_settings(board.main).camera_password_file is None


def test_a_stop_at_any_question_changes_nothing(board):
    before = board.files()
    for count in range(len(ANSWERS)):
        assert board.setup(script=Script(*ANSWERS[:count], SystemExit("stopped"))) == "stopped"
        assert (board.files(), board.controlled) == (before, [])


@pytest.mark.parametrize(
    ("text", "zone"),
    [
        ("europe/london", "Europe/London"),
        ("Sao Paulo", "America/Sao_Paulo"),
        ("utc", "UTC"),
        ("Oslo", "Europe/Oslo"),
        ("Buenos Aires", "America/Argentina/Buenos_Aires"),
        ("America/Buenos_Aires", "America/Argentina/Buenos_Aires"),
        ("US/Pacific", "America/Los_Angeles"),
        ("Kiev", "Europe/Kyiv"),
        ("calcutta", "Asia/Kolkata"),
    ],
)
def test_a_time_zone_is_taken_as_typed(text, zone):
    assert zone_from(text) == zone


def test_only_a_zone_that_has_a_file_is_ever_set(board, tmp_path, monkeypatch):
    """As on a system that has dropped the old names."""
    for name in ("zone.tab", "tzdata.zi", "America/Los_Angeles"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(time_zones.ZONES / name, tmp_path / name)
    monkeypatch.setattr(time_zones, "ZONES", tmp_path)
    for text in ("Pacific", "Oslo", "EST", "Etc/GMT+2", "zone.tab"):
        with pytest.raises(InputError, match="not known"):
            zone_from(text)
    board.hub.parent.mkdir()
    board.hub.write_text('timezone = "US/Pacific"')
    assert board.setup(f"{board.as_first} {FIRST} --timezone US/Pacific") == 0
    assert board.path("/etc/localtime").resolve() == tmp_path / "America/Los_Angeles"


def test_rooms_in_any_script_get_distinct_and_lasting_node_names():
    rooms = [
        "Спальня",
        "Кухня",
        "Спальня 1",
        "Кухня 1",
        "寝室",
        "居間",
        "غرفة",
        "🛏",
        "🛁",
        "ø",
        "æ",
    ]
    rooms += ["Flat 2 спальня", "Flat 2 кухня", "x" * 60 + "я", "x" * 60 + "ю"]
    names = [node_name_for(room) for room in rooms]
    assert len(set(names)) == len(rooms)
    assert all(load_settings(node=name) for name in names)
    assert node_name_for("СПАЛЬНЯ") == names[0]
    assert [node_name_for(each) for each in ("Zoë's room", "12")] == ["zoes-room", "12"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--timezone Europe/Londn", "Try Europe/London"),
        ("--timezone ../../etc/passwd", "not known"),
        ("--timezone GMT+2", "not known"),
        ("--room ''", "no name"),
        (f"--room {'x' * 65}", "no name"),
        ("--person a\x1bb", "no name"),
        ("--node 'a b'", "cannot change"),
        ("--camera ../x", "cannot have that name"),
        ("--source nowhere.mp4", "--source"),
        ("--remove-contact Ann", "Nobody would be rung"),
        ("--remove-contact Anne", "No contact is named"),
        ("--contact http://127.0.0.1:9/topic", "no name"),
        ("--contact Bo=http://127.0.0.1:9/", "should look like"),
        ("--contact Bo=nonsense", "Apprise cannot use"),
        ("--ntfy-server http://127.0.0.1:9", "does nothing alone"),
        ("--broker-port 1", "has its ports"),
        ("--first-board --broker mqtt://127.0.0.1:9", "does not go with"),
        ("--invite --room Hall", "does not go with"),
        ("--join 127.0.0.1:9 --code 12345678", "cannot join another"),
        ("--code 12345678", "does nothing alone"),
        ("--language sv", "does not have that language"),
        ("--phone 'a\nb'", "one line"),
        ("--manager ''", "no name"),
        ("--dashboard-port 8080", "is taken"),
        ("--page-port 8090", "is taken"),
        (f"--pushover Bo={'u' * 30}", "names no contact"),
        ("--pushover Ann=short", "30 letters"),
        (f"--pushover Ann={'u' * 30}", "Give --pushover-token-file"),
        ("--boards 2", "does nothing alone"),
    ],
)
def test_bad_flags_are_refused_and_change_nothing(board, flags, cause):
    board.setup(f"{board.as_first} {FIRST}")
    before = board.files()
    with pytest.raises(InputError, match=cause):
        board.setup(flags)
    assert board.files() == before


def test_no_ntfy_server_is_chosen_for_the_user(board):
    with pytest.raises(InputError, match="Give --ntfy-server"):
        board.setup(f"{board.as_first} {CAMERA} --room Hall --contact Ann")


def test_without_a_terminal_the_missing_flag_is_named(tmp_path):
    result = penumbra("setup", "--root", tmp_path, stdin=subprocess.DEVNULL)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--first-board, --join or --broker" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_in_a_real_terminal(tmp_path):
    keyboard, terminal = pty.openpty()
    os.write(
        keyboard,
        b"1\nrtsp://127.0.0.1:9/room\n\nHall\n\n\n\n\nAnn\nhttp://127.0.0.1:9\n1\n\n\n\n\n",
    )
    command = [*PENUMBRA, "setup", "--root", tmp_path]
    result = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert result.returncode == 0, result
    assert "█" in result.stdout
    assert (
        load_hub_settings(tmp_path / "etc/penumbra/hub/hub.toml").contacts[0].ntfy in result.stdout
    )
