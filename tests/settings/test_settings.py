import shutil
import socket

import pytest

from penumbra.common.errors import InputError
from penumbra.settings import RemoteSettings, Settings, load_settings
from penumbra.settings.changes import RefusedError, RemoteChanges
from tests.support.released import V1

BED = {"name": "bed", "kind": "rest", "polygon": [[0, 0.5], [0.4, 0.5], [0.4, 1], [0, 1]]}
BOW_TIE = [[0, 0], [1, 0], [0, 1], [1, 1]]


@pytest.fixture
def load(tmp_path):
    def load(content, **flags):
        (path := tmp_path / "node.toml").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return load_settings(path, **flags)

    return load


def test_flags_override_the_file_whose_paths_are_relative_to_it(load, tmp_path):
    settings = load(
        '\ufeffnode = "a"\r\nstate_dir = "state"\r\nconfirm_after_s = 20', node="b", source=None
    )
    assert (settings.node, settings.confirm_after_s) == ("b", 20)
    assert settings.state_folder == tmp_path / "state"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("fall_treshold = 0.5", "'fall_treshold' (did you mean 'fall_threshold'?)"),
        ("Confirm-After = 5", "did you mean 'confirm_after_s'"),
        ("fall_threshold = 60", "fall_threshold: should be less than or equal to 1"),
        ("fall_threshold = nan", "fall_threshold: should be a finite number"),
        ("fall_threshold = 0,6", "line 1"),
        ("fall_threshold =\N{NO-BREAK SPACE}0.6", "no-break spaces"),
        ('[[zones]]\nname = "bed"\nkind = "rest"\npoligon = []', "did you mean 'polygon'"),
        ('[[zones]]\nname = "bed"\nconfirm_after_s = 3', "above the first [[zones]]"),
        ("node = 'a'".encode("utf-16"), "not UTF-8"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('state_dir = "~penumbra-state"', "unknown user"),
        ('alert_program = "cat | mail me"', "without a shell"),
        ("#" * 300_000, "over 256 KB"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_names_the_cause(load, content, said):
    with pytest.raises(InputError) as refusal:
        load(content)
    assert said in str(refusal.value)


@pytest.mark.parametrize("name", ["a.b", "a b", "a/b", "+", "#", "", "a\n", "x" * 65])
def test_a_name_that_is_unsafe_in_a_topic_is_refused(name):
    with pytest.raises(InputError, match="such as"):
        load_settings(node=name)


def test_the_hosts_name_is_made_safe(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "pi.home.lan")
    assert Settings().node == "pi-home-lan"


@pytest.mark.parametrize(
    "place", ["", "hub:0", "hub:99999", "hub:x", "[::1", "a b", "a..b", "hub/topic"]
)
def test_a_bad_broker_address_is_refused_without_its_password(place):
    with pytest.raises(InputError, match="mqtt://HOST:PORT") as refusal:
        load_settings(broker=f"mqtt://flat:secret@{place}")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"fall_treshold": 0.6}, "did you mean 'fall_threshold'"),
        ({"thumbnail_style": "person"}, "only on the device"),
        ({"broker": "mqtt://localhost"}, "only on the device"),
        ({"fall_threshold": float("nan")}, "finite"),
        ({"fall_threshold": True}, "number"),
        ({"fall_threshold": "0.6"}, "number"),
        ({"fall_threshold": None}, "number"),
        ({"remind_every_s": -1}, "greater than"),
        ({"seen_by": "03:00"}, "outside the night"),
        ({"zones": [BED, BED]}, "two zones are named 'bed'"),
        ({"zones": [BED | {"polygon": BOW_TIE}]}, "in order round the edge"),
        ({"zones": [BED | {"polygon": [[0, 0], [320, 0], [320, 240]]}]}, "less than or equal to 1"),
    ],
)
def test_a_bad_change_is_refused_whole(tmp_path, values, said):
    changes = RemoteChanges(RemoteSettings(), tmp_path / "settings.json")
    with pytest.raises(RefusedError, match=said):
        changes.change({"confirm_after_s": 20, **values})
    assert changes.in_force == RemoteSettings()
    assert not list(tmp_path.iterdir())


def test_the_later_change_wins(tmp_path):
    def start(**file):
        return RemoteChanges(RemoteSettings(**file), tmp_path / "settings.json")

    start(confirm_after_s=10).change({"confirm_after_s": 20, "zones": [BED]})
    assert start(confirm_after_s=10).in_force == RemoteSettings(confirm_after_s=20, zones=[BED])
    assert start(confirm_after_s=30).in_force == RemoteSettings(confirm_after_s=30, zones=[BED])
    assert start(confirm_after_s=10).in_force.confirm_after_s == 10
    start().reset()
    assert start().in_force == RemoteSettings()


def test_a_new_default_is_no_edit_of_the_file(tmp_path):
    class NextRelease(RemoteSettings):
        fall_threshold: float = 0.7

    RemoteChanges(RemoteSettings(), tmp_path / "ours.json").change({"fall_threshold": 0.5})
    shutil.copy(V1 / "settings.json", tmp_path / "released.json")
    for name in ("ours.json", "released.json"):
        assert RemoteChanges(NextRelease(), tmp_path / name).in_force.fall_threshold == 0.5
