import fcntl
import os
import pty
import resource
import signal
import struct
import subprocess
import sys
import termios
import wave
from contextlib import suppress

import av
import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.cli import main
from tests.support.broker import wait_until
from tests.support.footage import filmed, texture, walk, write_video
from tests.support.node import PENUMBRA, penumbra

TITLE = "the bedroom at number 12"
STAMPS_MS = [100 * index + 30 * (index % 3) for index in range(20)]
FOOTAGE = filmed(walk(-20, 212, 2))


@pytest.fixture
def anonymize(monkeypatch, capsys, tmp_path):
    """Runs the command in `tmp_path`, and gives its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["penumbra", "anonymize", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, "".join(capsys.readouterr())

    return run


@pytest.fixture
def short(tmp_path):
    return write_video(tmp_path / "in.mp4", FOOTAGE.pictures[8:13])


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_copy_has_the_size_and_timing_and_nothing_else_of_the_source(anonymize, tmp_path):
    source = write_video(tmp_path / "in.mp4", FOOTAGE.pictures, STAMPS_MS, TITLE, sound=True)
    assert anonymize(source, "out.mp4", "--mask-out", "mask.mkv") == (
        0,
        "Wrote 20 frames to out.mp4.\n",
    )
    with av.open("out.mp4") as container:
        [stream] = container.streams
        assert (stream.name, stream.pix_fmt, stream.width, stream.height) == (
            ("h264", "yuv420p", 192, 144)
        )
    files = files_in(tmp_path)
    assert {name: TITLE.encode() in content for name, content in files.items()} == (
        {"in.mp4": True, "out.mp4": False, "mask.mkv": False}
    )
    for name in ("out.mp4", "mask.mkv"):
        assert [round(1000 * frame.t) for frame in VideoFile(name)] == STAMPS_MS
    for mask, truth in zip(VideoFile("mask.mkv"), FOOTAGE.truths, strict=True):
        assert set(np.unique(mask.luma)) <= {0, 255}
        assert (mask.luma > 0)[:, 2:-2][truth[:, 2:-2]].all()  # a sliver at the edge may show
        assert mask.luma.mean() < 255 / 3


@pytest.mark.parametrize(
    "options",
    [
        *(["--method", name] for name in ("salience", "blur", "lic", "LIC-Blur", "silhouette")),
        ["--method", "vlic-5-blur-4", "--compress-intensity"],
    ],
    ids=" ".join,
)
def test_no_method_leaves_fine_detail_in_the_file(anonymize, short, options):
    def speckle(video):
        return np.mean([np.abs(cv2.Laplacian(each.luma, cv2.CV_32F)) for each in VideoFile(video)])

    assert anonymize(short, "out.mp4", *options)[0] == 0
    assert speckle("out.mp4") < 0.25 * speckle(short)


@pytest.mark.parametrize("name", ["a.MP4", "a.mov", "a.mkv", "a.avi", "a.webm", "é 10:30 %d.mp4"])
def test_another_player_opens_each_kind_of_file(anonymize, short, tmp_path, name):
    status, words = anonymize(short, name)
    assert (status, "5 of them are covered whole" in words) == (0, True)
    player = cv2.VideoCapture(str(tmp_path / name))
    assert [player.read()[0] for _ in range(6)] == [True] * 5 + [False]
    assert player.get(cv2.CAP_PROP_FPS) == pytest.approx(10)


@pytest.mark.parametrize("shape", [(2, 2), (75, 101), (8, 900), (640, 360)])
def test_any_size_is_kept(anonymize, tmp_path, shape):
    source = write_video(tmp_path / "in.mp4", [texture(0, shape)] * 12)
    assert anonymize(source, "out.mp4")[0] == 0
    assert [frame.luma.shape for frame in VideoFile("out.mp4")] == [shape] * 12


def test_an_uncompressed_avi_is_read_whole(anonymize, data):
    assert "Wrote 41 frames" in anonymize(data / "awkward" / "raw-bgr24.avi", "out.mp4")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.mp4 old.mp4", "no video file"),
        ("empty.mp4 old.mp4", "is empty"),
        ("sound.wav old.mp4", "no video stream"),
        ("cut.mkv old.mp4 --mask-out mask.mkv", "cut off"),
        ("cut.mkv old.mp4 --method salience", "cut off"),
        ("in.mp4 ./in.mp4", "the input itself"),
        ("in.mp4 symbolic.mp4", "the input itself"),
        ("in.mp4 hard.mp4", "the input itself"),
        ("cut.mkv old.mp4 --mask-out cut.mkv", "the input itself"),
        ("in.mp4 new.mkv --mask-out ./new.mkv", "would both be"),
        ("in.mp4 .", "is a folder"),
        ("in.mp4 nowhere/new.mp4", "Cannot write nowhere/new.mp4"),
        ("in.mp4 old.mp4 --mask-out nowhere/mask.mkv", "Cannot write nowhere/mask.mkv"),
        ("in.mp4 new.gif", "End its name with .mp4"),
        ("in.mp4 old.mp4 --mask-out mask.mp4", "End its name with .mkv"),
        ("in.mp4 old.mp4 --method pixelate", "lic-blur"),
        ("in.mp4 old.mp4 --method silhouette --compress-intensity", "no colours to fade"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(anonymize, short, tmp_path, arguments, cause):
    (tmp_path / "old.mp4").write_text("an earlier result")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "symbolic.mp4").symlink_to(short)
    (tmp_path / "hard.mp4").hardlink_to(short)
    cut = write_video(tmp_path / "cut.mkv", FOOTAGE.pictures[:10])
    os.truncate(cut, cut.stat().st_size // 2)
    with wave.open("sound.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    before = files_in(tmp_path)

    status, words = anonymize(*arguments.split())
    assert (status, words.count("\n")) == (2, 1)
    assert cause in words
    assert files_in(tmp_path) == before


def tree(folder):
    return sorted(str(each.relative_to(folder)) for each in folder.rglob("[!.]*.*"))


@pytest.fixture
def visits(short, tmp_path):
    (tmp_path / "visits" / "day 2").mkdir(parents=True)
    for name in ("a.mp4", "day 2/a.MP4", "day 2/b.m4v", "day 2/._a.mp4", "notes.txt"):
        (tmp_path / "visits" / name).write_bytes(short.read_bytes())
    return tmp_path / "visits"


def test_a_folders_tree_is_mirrored_with_its_videos_alone(anonymize, visits, tmp_path):
    assert anonymize(visits, "new/out", "--mask-out", "masks")[0] == 0
    assert tree(tmp_path / "new" / "out") == ["a.mp4", "day 2/a.MP4", "day 2/b.m4v.mp4"]
    assert tree(tmp_path / "masks")[:2] == ["a.mp4.mask.mkv", "day 2/a.MP4.mask.mkv"]
    assert len(list(VideoFile("new/out/day 2/b.m4v.mp4"))) == 5


def test_one_bad_video_loses_no_other_and_shows_in_the_exit_status(anonymize, visits, tmp_path):
    (visits / "b.mp4").write_text("no video")
    (visits / "c.mp4").symlink_to("gone.mp4")
    status, words = anonymize(visits, "out")
    assert (status, words.count("No copy of"), "b.mp4" in words) == (2, 2, True)
    assert tree(tmp_path / "out") == ["a.mp4", "day 2/a.MP4", "day 2/b.m4v.mp4"]


def test_copies_inside_the_folder_are_never_taken_for_originals(anonymize, visits):
    for name in ("out", "out", "other"):
        assert anonymize(visits, visits / name, "--method", "salience")[0] == 0
        assert tree(visits / name) == ["a.mp4", "day 2/a.MP4", "day 2/b.m4v.mp4"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["visits", "visits/../visits"], "the input itself"),
        (["visits", "out", "--mask-out", "visits"], "the input itself"),
        (["visits", "visits/day 2"], "may hold originals"),
        (["visits", "."], "among the originals"),
        (["linked", "visits"], "among the originals"),
        (["twins", "out"], "would both be"),
        (["visits", "in.mp4"], "is not"),
        (["nothing", "out"], "no video"),
    ],
)
def test_a_folder_is_refused_before_any_file_changes(anonymize, visits, tmp_path, arguments, cause):
    for name in ("visits/visits", "linked", "twins", "nothing"):
        (tmp_path / name).mkdir()
    for name in ("visits/visits/a.mp4", "linked/a.mp4", "twins/a.ts", "twins/a.ts.mp4"):
        (tmp_path / name).symlink_to(visits / "a.mp4")
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}
    status, words = anonymize(*arguments)
    assert (status, words.count("\n"), cause in words) == (2, 1, True)
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_without_the_encoder_it_says_once_why_all_is_covered(anonymize, visits, monkeypatch):
    monkeypatch.setenv("PENUMBRA_ENCODER_DIR", "nowhere")
    for source, target in ((visits, "out"), (visits / "a.mp4", "out.mp4")):
        status, words = anonymize(source, target)
        assert (status, words.count("never moves"), "fetch-encoder" in words) == (0, 1, True)


def test_running_out_of_room_leaves_no_output(short, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    result = penumbra(
        "anonymize", short, tmp_path / "out.mp4", preexec_fn=little_room, env=environment
    )
    assert (result.returncode, "Cannot write" in result.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [short]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_terminal_shows_progress_and_stopping_leaves_no_output(tmp_path, stop):
    source = write_video(tmp_path / "in.mp4", FOOTAGE.pictures * 30)
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with subprocess.Popen(
        [*PENUMBRA, "anonymize", source, tmp_path / "out.mp4"],
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        assert b"%|" in os.read(screen, 999)
        wait_until(lambda: list(tmp_path.glob(".*.part")), "the unfinished file")
        process.send_signal(stop)
        with suppress(OSError):
            while shown := os.read(screen, 9999):
                assert b"Traceback" not in shown
    os.close(screen)
    assert process.returncode == 128 + stop
    assert list(tmp_path.iterdir()) == [source]
