"""A node that loses both copies of its state, as far as a carer's phone."""

from penumbra.hub.outbox import Urgency
from tests.support.broker import Mosquitto
from tests.support.home import Home, a_fall, lying_still
from tests.support.hub_core import Core


def test_losing_a_suspicion_asks_a_carer_to_check_and_starts_a_deadline(tmp_path):
    folder = tmp_path / "state"
    with Mosquitto(tmp_path) as broker:
        carer = broker.subscribe()
        with Home(folder, broker.url) as home:
            home.play(a_fall())
            carer.wait_for_event("fall_suspected")
        for copy in folder.glob("outbox.sqlite*"):
            copy.write_bytes(bytes(copy.stat().st_size))
        with Home(folder, broker.url, inactivity_after_s=20, unseen_after_s=60) as home:
            status = carer.wait_for("status", lambda message: message.json["faults"]).json
            home.play(lying_still(62))
            health = carer.wait_for("health", lambda message: message.json["faults"]).json
            carer.wait_for_event("inactivity")
            assert carer.ask("flat", "command", {"command": "dismiss_faults"})["ok"]
            carer.wait_for("status", lambda m: m.json["incidents"] and not m.json["faults"])
    assert status["faults"] == ["lost_state", "damaged_state"]

    core = Core(tmp_path / "hub")
    core.beating.clear()
    core.say("status", status)
    core.say("health", health)
    core.wait(2)
    assert any(
        "Please check" in each.text and each.urgency >= Urgency.HIGH for each in core.to("First")
    )
