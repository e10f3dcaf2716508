"""A real clip of somebody getting up from a mattress, through a running node and a real broker."""

import json
import sys

import pytest

from penumbra.capture.file import VideoFile
from tests.support.broker import wait_until
from tests.support.home import STEP_S, Home, with_noise

RECORD = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"
CORNERS = [[0.42, 0.55], [0.9, 0.55], [0.9, 0.82], [0.42, 0.82]]


@pytest.mark.parametrize("shares", [True, False], ids=["shared", "private"])
def test_it_reaches_the_alert_program_and_the_broker_unless_private(
    tmp_path, data, broker, carer, shares
):
    by_slot = {int(f.t / STEP_S): f.luma for f in VideoFile(data / "home/le2i/190.mp4")}
    pictures, told = list(by_slot.values()), tmp_path / "told"
    settings = {
        "zones": [{"name": "bed", "kind": "rest", "polygon": CORNERS, "on_floor": True}],
        "alert_program": [sys.executable, "-c", RECORD, str(told)],
        "alert_program_events": ["left_bed"],
        "publish_presence": shares,
    }
    with Home(tmp_path, broker.url, **settings) as home:
        carer.wait_until_online()
        assert carer.ask("flat", "config/set", {"bed_alert": "Always"})["ok"]
        home.play(pictures[:250], with_noise([pictures[250]] * 50))
        home.wait(60)
        home.play(with_noise([pictures[250]] * 20), pictures[250:])
        event = json.loads(wait_until(lambda: told.exists() and told.read_text()))
        assert (event["event_type"], event["zone"]) == ("left_bed", "bed")
    assert [each["id"] for each in carer.events("left_bed")] == [event["id"]] * shares


def test_a_node_that_may_tell_nobody_says_so(tmp_path, broker, carer):
    with Home(tmp_path, broker.url, publish_presence=False, bed_alert="night"):
        carer.wait_until_online()
        assert "bed_alert" in carer.wait_for("status").json["faults"]
