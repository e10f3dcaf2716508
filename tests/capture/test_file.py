import time
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from penumbra.capture.decoding import to_frame
from penumbra.capture.file import VideoFile
from penumbra.common.errors import InputError

FRAMES = 60
CONTAINERS = [
    ("mp4", "libx264", "aac"),
    ("mp4", "libx265", "aac"),
    ("mov", "mjpeg", "pcm_s16le"),
    ("mkv", "libx264", "libopus"),
    ("mkv", "ffv1", "flac"),
    ("webm", "libvpx-vp9", "libopus"),
    ("avi", "mpeg4", "mp3"),
    ("avi", "libx264", "pcm_s16le"),
    ("avi", "rawvideo", "pcm_s16le"),
    ("ts", "libx264", "aac"),
    ("mpg", "mpeg2video", "mp2"),
    ("flv", "libx264", "aac"),
    ("wmv", "wmv2", "mp2"),
]


def picture(number):
    """Noise keeps the frames alike in size. A red corner marks the top left."""
    bgr = np.random.default_rng(number).integers(40, 80, (48, 64, 3), np.uint8)
    bgr[:16, :16] = (60, 60, 255)
    return av.VideoFrame.from_ndarray(bgr, format="bgr24")


def write(path, codec="libx264", *, stamps=range(FRAMES), sound=None, prepare=None, **options):
    """At 25 frames a second. `sound` is a codec and its seconds."""
    with av.open(str(path), "w", options=options) as container:
        if codec:
            quiet = {"x265-params": "log-level=none"} if codec == "libx265" else {}
            video = container.add_stream(codec, rate=25, width=64, height=48, options=quiet)
            video.pix_fmt = {"mjpeg": "yuvj420p", "rawvideo": "bgr24"}.get(codec, "yuv420p")
            if prepare:
                prepare(video)
        if sound:
            audio = container.add_stream(sound[0], rate=48_000, layout="mono")
            samples = np.zeros((1, int(48_000 * sound[1])), np.int16)
            silence = av.AudioFrame.from_ndarray(samples, layout="mono")
            silence.sample_rate, silence.pts = 48_000, 0
            container.mux(audio.encode(silence) + audio.encode())
        if codec:
            for number, stamp in enumerate(stamps):
                frame = picture(number)
                frame.pts, frame.time_base = stamp, Fraction(1, 25)
                container.mux(video.encode(frame))
            container.mux(video.encode())
    return path


def bright_corner(luma):
    corners = {"top left": luma[:8, :8], "top right": luma[:8, -8:]}
    corners |= {"bottom left": luma[-8:, :8], "bottom right": luma[-8:, -8:]}
    return max(corners, key=lambda name: corners[name].mean())


@pytest.mark.parametrize("sound_s", [0, 1, 5])
@pytest.mark.parametrize(("suffix", "codec", "sound_codec"), CONTAINERS)
def test_a_good_file_is_read_whole(tmp_path, suffix, codec, sound_codec, sound_s):
    path = write(tmp_path / f"a.{suffix}", codec, sound=sound_s and (sound_codec, sound_s))
    frames = list(VideoFile(path))
    assert [frame.t for frame in frames] == pytest.approx(np.arange(FRAMES) / 25, abs=0.09)
    assert bright_corner(frames[-1].luma) == "top left"
    assert frames[-1].colour()[4, 4].argmax() == 2


@pytest.mark.parametrize(("suffix", "codec"), [row[:2] for row in CONTAINERS])
@pytest.mark.parametrize(
    "stamps",
    [[0], range(250, 280), [*range(20), *range(40, 100, 5)], range(0, 500, 25)],
    ids=["one frame", "late start", "dropped frames", "slower than stated"],
)
def test_odd_timing_is_not_taken_for_damage(tmp_path, suffix, codec, stamps):
    times = [frame.t for frame in VideoFile(write(tmp_path / f"a.{suffix}", codec, stamps=stamps))]
    assert len(times) == len(stamps)
    assert times[0] == 0
    assert all(a < b for a, b in pairwise(times))


@pytest.mark.parametrize(
    ("name", "options", "stamps", "count"),
    [
        ("fragments.mp4", {"movflags": "frag_keyframe+empty_moov"}, range(FRAMES), FRAMES),
        ("trimmed.mp4", {}, range(-20, 40), 40),
        ("streamed.mkv", {"live": "1"}, range(FRAMES), FRAMES),
        ("bare.h264", {}, range(FRAMES), FRAMES),
        ("pipe:0 %d é.mp4", {}, range(FRAMES), FRAMES),
    ],
)
def test_files_as_cameras_and_editors_leave_them(tmp_path, name, options, stamps, count):
    assert len(list(VideoFile(write(tmp_path / name, stamps=stamps, **options)))) == count


@pytest.mark.parametrize("into_frame", [-8, 0, 10])
@pytest.mark.parametrize("kept", [0.2, 0.85])
@pytest.mark.parametrize(
    ("suffix", "codec", "options"),
    [
        ("mp4", "libx264", {"movflags": "faststart"}),
        ("mkv", "libx264", {}),
        ("avi", "mpeg4", {}),
        ("avi", "rawvideo", {}),
    ],
)
def test_a_cut_off_file_gives_what_it_has_then_an_error(
    tmp_path, suffix, codec, options, kept, into_frame
):
    path = write(tmp_path / f"a.{suffix}", codec, **options)
    with av.open(str(path)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size]
    path.write_bytes(path.read_bytes()[: starts[int(kept * FRAMES)] + into_frame])
    frames = []
    with pytest.raises(InputError, match="cut off"):
        frames.extend(VideoFile(path))
    assert 5 < len(frames) < FRAMES


def test_files_that_are_no_video_are_refused_at_once_with_the_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video\n" * 100)
    (tmp_path / "notes.txt").write_text("not a video\n" * 1000)
    (tmp_path / "cut.mp4").write_bytes(write(tmp_path / "whole.mp4").read_bytes()[:3000])
    write(tmp_path / "sound.m4a", None, sound=("aac", 1))
    for name, cause in [
        ("missing.mp4", "no video file"),
        (".", "no video file"),
        ("empty.mp4", "is empty"),
        ("text.mp4", "not a video"),
        ("notes.txt", "not a video"),
        ("cut.mp4", "cut off"),
        ("sound.m4a", "no video stream"),
    ]:
        with pytest.raises(InputError, match=cause):
            VideoFile(tmp_path / name)


@pytest.mark.parametrize(("suffix", "codec"), [("mkv", "libx264"), ("avi", "mjpeg")])
def test_a_file_above_8k_is_refused_at_once(tmp_path, suffix, codec):
    def enlarge(video):
        video.width, video.height = 8448, 4400
        video.options = {"preset": "ultrafast"} if codec == "libx264" else {}

    path = write(tmp_path / f"a.{suffix}", codec, stamps=[0], prepare=enlarge)
    with pytest.raises(InputError, match="larger than 8K"):
        VideoFile(path)


@pytest.mark.parametrize(
    ("anticlockwise", "shape", "corner"),
    [(90, (64, 48), "bottom left"), (180, (48, 64), "bottom right"), (-90, (64, 48), "top right")],
)
def test_a_rotation_tag_is_obeyed(tmp_path, anticlockwise, shape, corner):
    path = write(
        tmp_path / "a.mp4", prepare=lambda video: video.set_display_rotation(anticlockwise)
    )
    frame = next(iter(VideoFile(path)))
    assert (frame.luma.shape, bright_corner(frame.luma)) == (shape, corner)
    assert bright_corner(frame.colour()[..., 2]) == corner


def test_pixels_that_are_not_square_count_towards_the_shape(tmp_path):
    def widen(video):
        video.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert next(iter(VideoFile(write(tmp_path / "a.mp4", prepare=widen)))).aspect == pytest.approx(
        16 / 9
    )


def test_a_usb_cameras_packed_pixels_give_the_same_luma():
    packed = picture(0).reformat(format="yuyv422")
    planar = packed.reformat(format="yuv422p")
    assert (to_frame(packed, 0).luma == to_frame(planar, 0).luma).all()


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = write(
        tmp_path / "a.avi", "mpeg4", prepare=lambda video: video.metadata.update(title="Kuche")
    )
    assert b"Kuche" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Kuche", "Küche".encode("latin-1")))
    assert len(list(VideoFile(path))) == FRAMES


def test_an_unknown_codec_is_named_as_the_cause(tmp_path):
    path = write(tmp_path / "a.avi", "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"ZZZZ").replace(b"\0\0\1", b"ZZZ"))
    with pytest.raises(InputError, match="unknown codec"):
        VideoFile(path)


@pytest.mark.parametrize("suffix", ["h264", "ts", "mpg"])
def test_recordings_joined_end_to_end_do_not_turn_time_back(tmp_path, suffix):
    path = write(tmp_path / f"a.{suffix}")
    path.write_bytes(path.read_bytes() * 2)
    assert np.diff([frame.t for frame in VideoFile(path)]) == pytest.approx(
        [0.04] * (2 * FRAMES - 1)
    )


def test_the_real_uncompressed_avi_is_read_whole(data):
    path = data / "awkward" / "raw-bgr24.avi"
    with av.open(str(path)) as container:
        stated = container.streams.video[0].frames
    assert len(list(VideoFile(path))) == stated > 0


@pytest.mark.parametrize(
    ("settings", "shape", "corner"),
    [
        ({"rotation": 90}, (64, 48), "top right"),
        ({"rotation": 180}, (48, 64), "bottom right"),
        ({"rotation": 270}, (64, 48), "bottom left"),
        ({"flip_horizontal": True}, (48, 64), "top right"),
        ({"rotation": 90, "flip_vertical": True}, (64, 48), "bottom right"),
    ],
)
def test_settings_turn_and_flip_the_picture(opened, tmp_path, settings, shape, corner):
    frame = opened(write(tmp_path / "a.mp4"), **settings).read(1)
    assert (frame.luma.shape, bright_corner(frame.luma)) == (shape, corner)
    assert bright_corner(frame.colour()[..., 2]) == corner


def test_a_file_plays_no_faster_than_it_was_filmed_and_loses_no_frame(opened, tmp_path):
    path = write(tmp_path / "a.mp4", stamps=range(20))
    source, times, began_at = opened(path), [], time.monotonic()
    while not source.ended:
        if frame := source.read(0.01):
            assert time.monotonic() - began_at >= frame.t
            times.append(frame.t)
            if len(times) == 3:
                time.sleep(0.3)
                assert source.lag_s >= 0.3
    assert times == [frame.t for frame in VideoFile(path)]


def test_playing_a_cut_off_file_ends_in_its_error(opened, tmp_path):
    path = write(tmp_path / "a.avi", "rawvideo", stamps=range(20))
    path.write_bytes(path.read_bytes()[:50_000])
    source = opened(path)
    assert source.read(1)
    with pytest.raises(InputError, match="cut off"):
        for _ in range(20):
            source.read(1)
    assert source.ended


@pytest.mark.parametrize("seconds_to_wrap", [0.5, 2, 3.5])
def test_a_transport_stream_whose_stamps_wrap_is_read_whole(tmp_path, seconds_to_wrap):
    options = {"output_ts_offset": str(2**33 / 90_000 - seconds_to_wrap)}
    with av.open(str(tmp_path / "wraps.ts"), "w", container_options=options) as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast"})
        stream.width, stream.height = 64, 48
        for shade in range(40):
            picture = av.VideoFrame.from_ndarray(np.full((48, 64), shade, np.uint8), format="gray")
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    times = [frame.t for frame in VideoFile(tmp_path / "wraps.ts")]
    assert times == pytest.approx(np.arange(40) / 10)
