"""A node, a broker or a hub that is dead must not look like a quiet day."""

import pytest

from penumbra.hub.outbox import Urgency
from tests.support.hub import health, status
from tests.support.hub_core import Core, contacts


@pytest.fixture
def core(tmp_path):
    return Core(tmp_path)


def unplug(core, *nodes):
    for node in nodes:
        core.beating.discard(node)
        core.say("availability", "offline", node)


def plug_in(core, node="bedroom"):
    core.beating.add(node)
    core.say("availability", "online", node)
    core.say("status", status(), node)


def test_an_offline_node_is_told_once_and_so_is_its_return(core):
    unplug(core, "bedroom")
    core.wait(295, 5)
    assert not core.sent
    core.wait(15, 5)
    core.restart()
    core.wait(3600, 30)
    (notice,) = core.to("First")
    assert notice.urgency == Urgency.HIGH
    assert "bedroom: The camera is offline. It has been so since 03:14." in notice.text
    plug_in(core)
    core.wait(70, 5)
    assert core.to("First")[1].text == "bedroom: The camera is back online."


def test_a_trouble_that_began_at_night_is_repeated_only_by_day(core):
    unplug(core, "bedroom")
    core.wait(3 * 24 * 3600, 300)
    told = [each.at for each in core.to("First") if each.title.startswith("Offline")]
    assert [core.clock.local(at).hour for at in told] == [3, 9, 9]


def test_a_node_that_hangs_or_never_returns_after_a_power_cut_is_offline(tmp_path):
    core = Core(tmp_path, '[[rooms]]\nnode = "listed"', nodes=["hung", "gone"])
    core.restart()
    core.beating = {"hung"}
    core.wait(1)
    core.beating = set()
    core.wait(310, 5)
    (notice,) = core.to("First")
    assert "gone, hung and listed: The camera is offline." in notice.text


def test_a_ward_without_power_is_one_message(tmp_path):
    nodes = [f"r{n:02}" for n in range(40)]
    core = Core(tmp_path, nodes=nodes)
    for node in nodes:
        unplug(core, node)
        core.wait(1)
    core.wait(400, 5)
    assert [each.title for each in core.to("First")] == ["Offline: 40 rooms"]


@pytest.mark.parametrize(
    ("looks", "words"),
    [
        ({"blind": "dark"}, "cannot see: it is too dark"),
        ({"blind": "new_reason"}, "cannot see: new reason"),
        (
            {
                "faults": ["x"],
                "fault_details": [{"fault": "x", "reason": "Hot.", "remedy": "Cool it"}],
            },
            "has a fault: Hot. It has been so since 03:14. Cool it.",
        ),
        ({"faults": ["new_fault"]}, "has a fault: new fault"),
    ],
)
def test_blindness_and_faults_are_told_and_going_offline_does_not_end_them(core, looks, words):
    core.say("status", status(**looks))
    core.wait(310, 5)
    assert words in core.to("First")[0].text
    unplug(core, "bedroom")
    core.wait(200, 5)
    assert len(core.to("First")) == 1


def test_a_lost_broker_is_one_message_and_no_room_is_called_offline(core):
    core.beating.clear()
    core.hub.on_link("Connection refused")
    core.wait(900, 5)
    assert [each.title for each in core.to("First")] == ["The broker is offline"]


@pytest.mark.parametrize("loss", ["node", "broker"])
def test_a_suspected_fall_rings_when_no_confirmation_can_come(core, loss):
    core.event("fall_suspected")
    unplug(core, "bedroom") if loss == "node" else core.hub.on_link("gone")
    core.wait(12)
    (ring,) = core.rings()
    assert "may have had a fall" in ring.text
    assert ("is offline" if loss == "node" else "lost the broker") in ring.text


def test_trouble_rings_once_even_while_somebody_is_on_the_way(core):
    core.fall()
    core.press(core.sent[0])
    unplug(core, "bedroom")
    core.wait(200)
    assert len(core.rings()) == 2
    assert core.rings()[1].text.startswith("First is on the way.")
    assert core.rings()[1].text.endswith("The camera is offline.")


def test_a_flapping_node_stays_far_inside_the_quota(core):
    for _ in range(24 * 6):
        unplug(core, "bedroom")
        core.wait(400, 40)
        plug_in(core)
        core.wait(200, 40)
    assert 12 <= len(core.to("First")) <= 36


def test_good_news_that_waited_does_not_follow_a_new_outage(core):
    unplug(core, "bedroom")
    core.wait(310, 5)
    core.broken = {"First"}
    plug_in(core)
    core.wait(70, 5)
    unplug(core, "bedroom")
    core.broken = set()
    core.wait(400, 5)
    about_room = [each.title for each in core.to("First") if "bedroom" in each.text]
    assert about_room == ["Offline: bedroom"] * 2


def test_a_node_that_the_broker_only_remembers_is_not_known_and_then_offline(core):
    core.beating.clear()
    core.restart()
    for leaf, payload in [("availability", "online"), ("status", status()), ("health", health())]:
        core.say(leaf, payload, retained=True)
    rooms = core.hub.rooms
    assert rooms.sight(rooms.get("bedroom")) == "unknown"
    core.wait(50, 5)
    assert rooms.sight(rooms.get("bedroom")) == "offline"


def test_a_contact_whose_rooms_match_nothing_is_told(tmp_path):
    core = Core(tmp_path, contacts(First='rooms = ["Bedroom", "hal"]'))
    core.wait(320, 5)
    assert 'First is to be rung for "hal": there is no such room.' in core.sent[0].text


def test_a_node_that_has_lost_its_state_is_told_at_once_and_never_as_good_news(core):
    core.say("status", status(faults=["lost_state"]))
    core.wait(2)
    core.say("status", status())
    core.wait(400, 20)
    assert [each.title for each in core.to("First")] == ["Please check: bedroom"]


def test_a_cleared_node_is_forgotten(core):
    unplug(core, "bedroom")
    core.say("availability", b"")
    core.restart()
    core.wait(400, 20)
    assert not core.sent


def test_a_quiet_test_goes_out_each_week_from_a_week_after_the_start(core):
    core.wait(1)
    core.wait(6 * 86400, 43200)
    core.restart()
    core.wait(43200, 43200)
    assert not core.sent
    core.wait(8 * 86400, 43200)
    assert [(m.title, m.urgency) for m in core.to("Second")] == [("Weekly test", Urgency.QUIET)] * 2
