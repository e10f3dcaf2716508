"""Values that switch a rule off are refused as a change, and told when a file holds them."""

import pytest
from pydantic import ValidationError

from penumbra.settings import RemoteSettings, load_settings

SQUARE = [[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]]


def bed(**fields):
    return {"zones": [{"name": "bed", "kind": "rest", "polygon": SQUARE} | fields]}


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"night_from": "06:00"}, "begins and ends at 06:00"),
        ({"seen_by": "03:00"}, "outside the night"),
        ({"seen_by": "22:00"}, "outside the night"),
        ({"seen_by": "10:00", "night_from": "08:00", "night_until": "15:00"}, "outside the night"),
        (bed(up_by="05:59"), "“bed” is 05:59"),
        (bed(polygon=[[0, 0], [1, 0], [0.4, 0.5], [0.6, 0.5]]), "cross"),
        (bed(polygon=[[0, 0], [1, 0], [0.5, 0.5], [0.4, 0.6], [0.6, 0.6], [0.5, 0.5]]), "cross"),
    ],
)
def test_a_mistake_is_refused_as_a_change_but_blocks_no_other_change(values, said):
    with pytest.raises(ValidationError, match=said):
        RemoteSettings().changed(values)
    stored = RemoteSettings(**values)
    assert said in stored.mistakes[0]
    assert stored.changed({"confirm_after_s": 20}).confirm_after_s == 20


@pytest.mark.parametrize(
    "values",
    [
        {"seen_by": "06:00"},
        {"seen_by": "03:00", "night_from": "08:00", "night_until": "15:00"},
        bed(polygon=[*SQUARE, SQUARE[0]]),
        bed(polygon=[[0, 0], [0.2, 0], [0.4, 0], [0.6, 0], [0.6, 1], [0.3, 0.2], [0, 1]]),
    ],
)
def test_sound_values_are_taken(values):
    assert RemoteSettings().changed(values).mistakes == []


def test_moving_the_night_over_a_deadline_is_refused():
    with pytest.raises(ValidationError, match="outside the night"):
        RemoteSettings(seen_by="08:00").changed({"night_until": "09:00"})


def test_a_file_with_a_mistake_loads_whole(tmp_path):
    (path := tmp_path / "node.toml").write_text('seen_by = "03:00"\nconfirm_after_s = 20')
    settings = load_settings(path).remote
    assert settings.confirm_after_s == 20
    assert len(settings.mistakes) == 1


def test_the_floors_timer_cannot_be_switched_off():
    assert RemoteSettings(timers_off=["still", "unseen"]).timers_off == ("still", "unseen")
    with pytest.raises(ValidationError):
        RemoteSettings(timers_off=["on_floor"])
