import pytest

from penumbra.common.errors import InputError
from penumbra_calibration.data.clip import Segment
from penumbra_calibration.data.manifest import read_manifest

CLEAN = "file,start_s,end_s,label,room\nfall0.mp4,0.5,2,sit_down,hall\nfall0.mp4,2,3.5,fall,hall\n"


@pytest.fixture
def read(footage, tmp_path):
    (tmp_path / "fall0.mp4").symlink_to(footage / "fall0.mp4")

    def read_text(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return read_manifest(tmp_path / "labels.csv")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".5", ",5"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My videos,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        CLEAN.replace("file,start_s,end_s,label", "File,Start (s),END,Label"),
        CLEAN.replace("sit_down", "Sit Down").replace("fall,hall", "FALL,Hall"),
        CLEAN.replace("0.5,2,", "0:00.5,0:00:02,"),
        CLEAN.replace("0.5,2,", "5.00E-01,2E+00,"),
        CLEAN + "fall0.mp4,2,3.5,fall,hall",
    ],
)
def test_a_manifest_as_people_save_it_reads_like_a_clean_one(read, text):
    (entry,) = read(text)
    assert entry.room == "hall"
    assert entry.segments == (Segment(0.5, 2, "sit_down"), Segment(2, 3.5, "fall"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gone.mp4,0,1,walk,hall", "gone.mp4"),
        (",0,1,walk,hall", "names no file"),
        ("fall0.mp4,4,1:02.5,walk,hall", "ends at 62.5 s, past the end"),
        ("fall0.mp4,3,2,walk,hall", "does not end after it starts"),
        ("fall0.mp4,nan,2,walk,hall", "not a time"),
        ("fall0.mp4,-1,2,walk,hall", "not a time"),
        ('fall0.mp4,0,"1,500",walk,hall', "decimals or thousands"),
        ("fall0.mp4,0,1,,hall", "label is empty"),
        ("fall0.mp4,0,1,\x1b[32mwalk,hall", "control character"),
        ("fall0.mp4,0,1,walk,den", "is in room 'hall' above"),
        ("fall0.mp4,0,1,5,walk,hall", "more cells than the header"),
    ],
)
def test_a_bad_row_is_named(read, row, cause):
    with pytest.raises(InputError, match=f"row 5: .*{cause}"):
        read(f"{CLEAN}\n{row}")


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("", "utf-8", "no header row"),
        (CLEAN.splitlines()[0], "utf-8", "lists no segment"),
        (CLEAN.replace("room", "video"), "utf-8", "two columns for file"),
        (CLEAN, "utf-16", "not UTF-8"),
    ],
)
def test_a_bad_file_is_explained(read, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        read(text, encoding)


def test_the_real_set_has_its_rooms_beside_it(data):
    entries = read_manifest(data / "home")
    assert len(entries) == 241
    assert all(entry.room for entry in entries)
    assert sum(segment.label == "fall" for entry in entries for segment in entry.segments) == 142
