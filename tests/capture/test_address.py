from pathlib import Path

import pytest

from penumbra.capture.address import CsiPort, UsbDevice, holds_password, parse_source
from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError


def parse(source, **settings):
    return parse_source(CameraSettings(source=source, **settings))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("picam", CsiPort("picam", 0)),
        (" Jetson:1 ", CsiPort("jetson", 1)),
        ("/dev/video7", UsbDevice(Path("/dev/video7"))),
        (
            "/dev/v4l/by-id/usb-Cam-video-index0",
            UsbDevice(Path("/dev/v4l/by-id/usb-Cam-video-index0")),
        ),
        ("clips/12:30 hall.mp4", Path("clips/12:30 hall.mp4")),
    ],
)
def test_each_kind_of_source_is_told_apart(source, expected):
    assert parse(source) == expected


@pytest.mark.parametrize(
    ("url", "host", "path", "password"),
    [
        ("RTSP://cam.local/live", "cam.local", "/live", ""),
        ("rtsp://admin:p@ss#%23/:@10.0.0.2:554/a?b=1", "10.0.0.2:554", "/a?b=1", "p@ss#%23/:"),
        ("rtsp://admin:p@ss#%23/:@cam/a", "cam", "/a", "p@ss#%23/:"),
        ("rtsp://admin:p%40ss@[fe80::1]:554", "[fe80::1]:554", "", "p@ss"),
        ("rtsp://admin:100%@cam/a", "cam", "/a", "100%"),
        ("rtsp://admin:123/x@10.0.0.2/a", "10.0.0.2", "/a", "123/x"),
        ("rtsp://admin:why?@10.0.0.2/a", "10.0.0.2", "/a", "why?"),
        ("rtsp://admin:x@10.0.0.2/live@main", "10.0.0.2", "/live@main", "x"),
        ("http://cam:81/v.cgi?user=me@x.org&pwd=s3", "cam:81", "/v.cgi?user=me@x.org&pwd=s3", ""),
    ],
)
def test_a_url_is_split_as_its_author_meant_and_shows_only_its_host(url, host, path, password):
    address = parse(url)
    assert (address.host, address.path, address.password) == (host, path, password)
    assert str(address) == f"{url[:4].lower()}://{host}"
    assert not any(secret and secret in repr(address) for secret in (path, password))


@pytest.mark.parametrize(
    "source",
    [
        None,
        "ftp://admin:hunter2@cam/a",
        "rtsp:/admin:hunter2@cam/a",
        "admin:hunter2@cam/a",
        "rtsp://admin:hunter2@",
        "rtsp://admin:hunter2",
        "rtsp://admin:hunter2@cam:99999/a",
    ],
)
def test_a_bad_source_is_refused_without_quoting_it(source):
    with pytest.raises(InputError) as refusal:
        parse(source)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "saved", [b"s3 \xc3\xa9", b"s3 \xc3\xa9\n", b"\xef\xbb\xbfs3 \xc3\xa9\r\n"]
)
def test_a_password_file_reads_the_same_from_any_editor(tmp_path, saved):
    (tmp_path / "p").write_bytes(saved)
    assert parse("rtsp://me@cam/a", camera_password_file=tmp_path / "p").password == "s3 é"


def test_a_password_file_needs_a_name_and_must_exist(tmp_path):
    with pytest.raises(InputError, match="camera_username"):
        parse("rtsp://cam/a", camera_password_file=tmp_path / "p")
    with pytest.raises(InputError, match="No such file"):
        parse("rtsp://me@cam/a", camera_password_file=tmp_path / "p")


def test_passwords_on_the_command_line_are_noticed():
    assert holds_password("rtsp://a:b@cam/")
    assert holds_password("http://cam/v?user=a&password=b")
    assert not holds_password("rtsp://cam:554/live")
