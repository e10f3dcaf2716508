"""What the hub does with a node's bed alert."""

from penumbra.hub.outbox import Need, Urgency
from tests.support.hub import HubProcess, StandInNodes, contact, event, health, stamp, status
from tests.support.hub_core import Core, contacts

PEOPLE = contacts(Night='hours = "22:00-06:00"', Day='hours = "06:00-22:00"', Far='rooms = "hall"')


def test_it_sounds_once_for_those_on_duty_and_opens_nothing(tmp_path):
    core = Core(tmp_path, 'person = "<b>{Mum}"\n' + PEOPLE, nodes=["bedroom", "hall"])
    core.event("sat_up", None)
    core.say("event", core.event("left_bed", None))
    core.wait(1800, 30)
    assert [(each.to, each.title, each.text) for each in core.sent] == [
        ("Night", "Sitting up: <b>{Mum}, bedroom", "Sat up at 03:14."),
        ("Night", "Out of bed: <b>{Mum}, bedroom", "Left the bed at 03:14."),
    ]
    assert all(each.urgency == Urgency.HIGH and not each.buttons for each in core.sent)
    assert not core.hub.database.read("SELECT * FROM incidents")


def test_it_is_dropped_when_stale_and_leaves_the_allowance_for_rings_alone(tmp_path):
    core = Core(tmp_path, contacts(First=""))
    core.say("event", event("left_bed", None, core.clock.now() - 130))
    assert not core.sent
    core.broken.add("First")
    core.event("left_bed", None)
    (waiting,) = core.hub.outbox.routes[0].waiting.values()
    assert waiting.need == Need.QUIET
    core.wait(130, 10)
    core.restart()
    core.broken.clear()
    core.wait(60, 10)
    assert not [each for each in core.sent if each.subject.startswith("bed")]


def test_what_the_broker_kept_for_hours_is_no_news_also_by_clocks_that_are_not_set(tmp_path):
    core = Core(tmp_path, contacts(First=""))
    core.clock.synchronised = False
    core.restart()
    core.say("event", event("left_bed", at=1000, time_trusted=False))
    core.say("event", event("question", at=1000, time_trusted=False, rings_in_s=600))
    core.say("event", event("sat_up", at=8990, time_trusted=False))
    core.say("health", health(time=stamp(9000)), retained=True)
    core.say("status", status(), retained=True)
    assert [each.title for each in core.sent] == ["Sitting up: bedroom"]


def test_a_restless_node_cannot_flood_a_phone(tmp_path):
    core = Core(tmp_path, contacts(First=""))
    for _ in range(20):
        core.event("sat_up", None)
    core.event("left_bed", None)
    assert [each.title[:3] for each in core.sent] == ["Sit"] * 4 + ["Out"]


def test_it_reaches_a_phone_through_the_broker_unless_it_waited_there(tmp_path, broker, first):
    with (
        HubProcess(tmp_path, broker.url, contact("Ann", first)) as hub,
        StandInNodes(broker, "bedroom", "attic") as nodes,
    ):
        nodes.send("bedroom", "event", event("left_bed"))
        assert first.wait_for("bedroom")["priority"] == Urgency.HIGH
        hub.kill()
        nodes.send("attic", "health", health(time=stamp(9000)), retain=True)
        nodes.send("attic", "event", event("left_bed", at=1000, time_trusted=False))
        hub.start()
        nodes.send("bedroom", "event", event("sat_up"))
        first.wait_for("Sat up")
        assert "Out of bed: attic" not in [each["title"] for each in first.messages()]
