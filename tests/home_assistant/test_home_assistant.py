"""Discovery and the blueprint in a real Home Assistant, under the example ACL."""

import json
import os
import re
import shutil
import subprocess
import time
from datetime import timedelta
from pathlib import Path

import pytest

from penumbra.care import tuning
from penumbra.daemon import wall_clock
from tests.support.broker import Mosquitto, wait_until
from tests.support.contract import ACL, REPOSITORY
from tests.support.home import Home, a_fall, darkness, lying_still, nothing
from tests.support.living_room import a_short_walk, filmed

pytestmark = [pytest.mark.extended, pytest.mark.timeout(600)]

FALL = "binary_sensor.penumbra_flat_fall"
PROBLEM = "binary_sensor.penumbra_flat_problem"
ALERT = "binary_sensor.penumbra_flat_alert"
MEMORY = "text.penumbra_flat_announced"
SETTLE_S = 6  # longer than any wait in the blueprint


class HomeAssistant:
    def __init__(self, folder, broker, inputs):
        (blueprints := folder / "blueprints/automation").mkdir(parents=True)
        shutil.copy(REPOSITORY / "contrib/alerts.blueprint.yaml", blueprints / "penumbra.yaml")
        (folder / "configuration.yaml").touch()
        python, driver = os.environ["HOME_ASSISTANT_PYTHON"], Path(__file__).with_name("driver.py")
        self.log = folder / "log"
        self.expected_error = None
        login = [str(broker.port), "carer", "secret"]
        self._command = [python, driver, folder, *login, json.dumps(inputs)]

    def start(self):
        with self.log.open("a") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._process = subprocess.Popen(self._command, text=True, **pipes)
        wait_until(lambda: FALL in self.ask("states"), "discovery")

    def stop(self):
        self._process.communicate(timeout=60)

    def ask(self, *request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def wait_for_state(self, entity, state):
        wait_until(lambda: self.ask("states")[entity]["state"] == state, f"{entity} to be {state}")

    def rung(self):
        return list(filter(is_loud, self.ask("notifications")))

    def remember(self, began_s_ago, rang_s_ago):
        """Make the ringing older, in the blueprint's memory."""
        incidents = [w for w in self.ask("states")[MEMORY]["state"].split() if w[0] not in "@~"]
        now = int(time.time())
        value = " ".join([*incidents, f"@{now - began_s_ago}", f"~{now - rang_s_ago}"])
        self.ask("call", "text", "set_value", {"entity_id": MEMORY, "value": value})

    def told(self, words, to="first"):
        notifications = self.ask("notifications")
        return [each for each in notifications if words in each["message"] and each["to"] == to]

    def answer(self, notification, title):
        (choice,) = (each for each in notification["data"]["actions"] if each["title"] == title)
        self.ask("fire", "mobile_app_notification_action", {"action": choice["action"]})

    def press(self, button):
        self.ask("call", "button", "press", {"entity_id": f"button.penumbra_flat_{button}"})


@pytest.fixture
def broker(tmp_path):
    node_block = ACL[ACL.index("user flat\n") : ACL.index("user carer")]
    acl = f"{ACL}\n{node_block.replace('flat', 'hall')}"
    with Mosquitto(
        tmp_path, users=dict.fromkeys(["flat", "hall", "carer"], "secret"), acl=acl
    ) as broker:
        yield broker


@pytest.fixture
def carer(broker):
    return broker.subscribe(user="carer", password="secret")


@pytest.fixture
def home(tmp_path, broker):
    with Home(tmp_path / "state", broker.url.replace("//", "//flat:secret@")) as home:
        yield home


@pytest.fixture
def inputs():
    return {}


def with_inputs(**inputs):
    return pytest.mark.parametrize("inputs", [inputs], ids=[""])


@pytest.fixture
def assistant(tmp_path, broker, home, inputs):
    patient = dict.fromkeys(["repeat_minutes", "escalate_minutes", "problem_minutes"], 60)
    assistant = HomeAssistant(tmp_path / "assistant", broker, patient | inputs)
    home.play(nothing(3))  # until its first `health`
    try:
        assistant.start()
        assistant.wait_for_state(FALL, "off")
        yield assistant
    finally:
        assistant.stop()
        print(assistant.log.read_text())
    errors = [line for line in assistant.log.read_text().splitlines() if "ERROR" in line]
    expected = assistant.expected_error
    assert [line for line in errors if not (expected and re.search(expected, line))] == []


def is_loud(notification):
    data = notification["data"]
    return data.get("channel") == "alarm_stream" and data["push"]["sound"]["critical"] == 1


def set_the_clock_back(monkeypatch, **span):
    now = wall_clock.now
    monkeypatch.setattr(wall_clock, "now", lambda: now() - timedelta(**span))


def told_while(assistant, home, scene, words):
    """The scripted clock must go on, or no `health` comes and the node counts as offline."""

    def told():
        time.sleep(3)
        home.play(scene(2))
        return assistant.told(words)

    return wait_until(told, words, timeout_s=150)


def fall(home):
    home.play(a_fall(), lying_still(16))


def test_every_entity_appears_and_the_controls_reach_the_node(assistant, home, carer):
    components = carer.wait_for("penumbra_flat/config").json["components"].values()
    expected = {component["default_entity_id"] for component in components}
    wait_until(lambda: expected <= assistant.ask("states").keys())

    control = "number.penumbra_flat_fall_threshold"
    wait_until(lambda: assistant.ask("states")[control]["state"] != "unavailable")
    assistant.ask("call", "number", "set_value", {"entity_id": control, "value": 0.35})
    carer.wait_for("flat/config", lambda message: message.json["fall_threshold"] == 0.35)
    assistant.wait_for_state(control, "0.35")
    assistant.press("reset_config")
    assistant.press("test")
    for contact in ("first", "second", "third"):
        assert is_loud(wait_until(lambda to=contact: assistant.told("This is a test", to))[0])

    fall(home)
    assistant.wait_for_state(FALL, "on")
    assert (
        assistant.ask("image", "image.penumbra_flat_thumbnail")
        == carer.on("thumbnail")[-1].payload.hex()
    )
    assistant.press("resolve")
    assistant.wait_for_state(FALL, "off")
    wait_until(lambda: assistant.told("resolved"))


def test_modes_presence_and_lessons_have_their_entities(assistant, home):
    assistant.wait_for_state("sensor.penumbra_flat_question", "nothing")
    assert {MEMORY, "sensor.penumbra_flat_cpu"} <= set(assistant.ask("hidden"))
    assert ALERT not in assistant.ask("hidden")
    home.play(a_fall(), lying_still(4))
    assistant.wait_for_state("sensor.penumbra_flat_presence", "in_room")
    assistant.wait_for_state("binary_sensor.penumbra_flat_occupancy", "on")
    assistant.wait_for_state("binary_sensor.penumbra_flat_in_bed", "off")
    assistant.press("learn")
    assistant.wait_for_state("sensor.penumbra_flat_lessons", "1")
    assistant.press("forget")
    assistant.wait_for_state("sensor.penumbra_flat_lessons", "0")

    mode = "select.penumbra_flat_mode"
    assistant.press("pause")
    assistant.wait_for_state(mode, "paused")
    assistant.wait_for_state("binary_sensor.penumbra_flat_occupancy", "unknown")
    assistant.ask("call", "select", "select_option", {"entity_id": mode, "option": "away"})
    assistant.wait_for_state(mode, "away")


def test_a_question_is_shown_and_answered(assistant, home, carer, monkeypatch):
    monkeypatch.setattr(tuning, "HOMECOMING_S", 0)
    assert carer.ask("flat", "command", {"command": "mode", "mode": "away", "duration_s": 9e4})[
        "ok"
    ]
    home.play(filmed(a_short_walk()))
    assistant.wait_for_state("sensor.penumbra_flat_question", "back")
    assistant.press("answer_yes")
    assistant.wait_for_state("select.penumbra_flat_mode", "watching")


def test_a_private_node_loses_its_occupancy_sensors(assistant, home, tmp_path, broker):
    sensors = {"binary_sensor.penumbra_flat_occupancy", "binary_sensor.penumbra_flat_in_bed"}
    wait_until(lambda: sensors <= assistant.ask("states").keys())
    home.close()
    with Home(
        tmp_path / "state", broker.url.replace("//", "//flat:secret@"), publish_presence=False
    ):
        wait_until(lambda: not sensors & assistant.ask("states").keys())
        assistant.wait_for_state("sensor.penumbra_flat_presence", "private")
    assistant.stop()
    assistant.start()
    assert not sensors & assistant.ask("states").keys()


@with_inputs(
    alert_sensor=[ALERT, "binary_sensor.deleted", "binary_sensor.penumbra_hall_alert"],
    event_entity=["event.penumbra_flat_event", "event.penumbra_hall_event"],
    problem_sensor=[],
    repeat_minutes=0.15,
    problem_minutes=0.5,
)
def test_one_automation_serves_two_nodes(assistant, home, tmp_path, broker, carer):
    def about(node, words):
        return [each for each in assistant.told(words) if node in each["title"]]

    with Home(tmp_path / "hall", broker.url.replace("//", "//hall:secret@"), node="hall") as hall:
        assistant.stop()
        fall(home)
        fall(hall)
        assistant.start()
        wait_until(lambda: about("flat", "reminder") and about("hall", "reminder"), timeout_s=60)
        assert all(
            "reminder" not in about(each, "fallen")[0]["message"] for each in ("flat", "hall")
        )
        assistant.answer(about("hall", "fallen")[0], "Acknowledge")
        assert carer.wait_for_event("acknowledged")["node"] == "hall"
        wait_until(lambda: about("hall", "has acknowledged"))
        rung = len(about("flat", "fallen")), len(about("hall", "fallen"))
        wait_until(lambda: len(about("flat", "fallen")) >= rung[0] + 2, timeout_s=90)
        assert len(about("hall", "fallen")) == rung[1]
        home.close()
    wait_until(lambda: about("flat", "offline") and about("hall", "offline"), timeout_s=90)


def test_a_fall_rings_once_even_across_a_restart_and_is_answered(assistant, home, carer):
    fall(home)
    wait_until(lambda: assistant.told("fallen"))
    time.sleep(SETTLE_S)
    notification, picture = assistant.ask("notifications")
    assert is_loud(notification)
    assert notification["data"]["importance"] == "high"
    assert "image" not in notification["data"]
    assert not is_loud(picture)
    assert picture["data"]["image"] == "/api/image_proxy/image.penumbra_flat_thumbnail"
    assert picture["data"]["tag"] != notification["data"]["tag"]

    assistant.stop()
    assistant.start()
    assistant.wait_for_state(FALL, "on")
    time.sleep(SETTLE_S)
    assert assistant.ask("notifications") == []

    home.play(lying_still(121))
    wait_until(lambda: assistant.told("reminder"))
    assistant.answer(notification, "Acknowledge")
    assert carer.wait_for_event("acknowledged")["by"] == "First"
    assert not is_loud(wait_until(lambda: assistant.told("First has acknowledged"))[0])
    cleared, outcome = wait_until(
        lambda: assistant.told("", "third")[1:] and assistant.told("", "third")
    )
    assert cleared["message"] == "clear_notification"
    assert cleared["data"]["tag"] == notification["data"]["tag"] != outcome["data"]["tag"]

    home.play(nothing(901))
    wait_until(lambda: len(assistant.told("reminder")) == 2)
    assistant.answer(notification, "False alarm")
    assert carer.wait_for_event("closed")["reason"] == "false_alarm"


@with_inputs(repeat_minutes=0.15, escalate_minutes=0.3)
@pytest.mark.parametrize("node_dies", [False, True])
def test_it_repeats_and_adds_contacts_until_one_acknowledges(assistant, home, carer, node_dies):
    fall(home)
    if node_dies:
        home.close()
    rung = wait_until(lambda: assistant.told("saw", to="third") and assistant.rung(), timeout_s=150)
    contacts = [each["to"] for each in rung]
    assert contacts[:2] == ["first", "first"]
    assert contacts.count("first") > contacts.count("second") > contacts.count("third") == 1
    assert [len(assistant.told("saw", to)) for to in ("first", "second", "third")] == [1, 1, 1]

    assistant.answer(rung[-1], "Acknowledge")
    if not node_dies:
        carer.wait_for_event("acknowledged")
    time.sleep(SETTLE_S)
    count = len(assistant.rung())
    time.sleep(25)  # two turns of the blueprint's timer
    assert len(assistant.rung()) == count


def test_a_phone_that_is_gone_keeps_no_other_from_ringing(assistant, home):
    assistant.expected_error = "not found"
    assistant.ask("lose_action", "first")
    assistant.press("test")
    wait_until(lambda: assistant.told("saw", "third"))
    assert [each["to"] for each in assistant.rung()] == ["second", "third"]
    assert all(len(each["data"]["tag"]) <= 64 for each in assistant.ask("notifications"))
    assert not any("flat" in each["data"]["tag"] for each in assistant.ask("notifications"))

    assistant.ask("lose_device", "first")
    fall(home)
    (notification,) = wait_until(lambda: assistant.told("fallen", "second"))
    assert "no longer registered" in notification["message"]


@with_inputs(repeat_minutes=0.15, escalate_minutes=0.3)
def test_ringing_goes_on_without_the_broker_and_an_answer_waits_for_it(
    assistant, home, broker, carer
):
    assistant.expected_error = "MQTT|never retrieved"  # Home Assistant's own client
    fall(home)
    wait_until(assistant.rung)
    broker.stop()
    assistant.wait_for_state(ALERT, "unavailable")
    (last,) = wait_until(lambda: assistant.told("broker is down", "third"), timeout_s=150)
    assert len(assistant.told("broker is down")) > len(assistant.told("broker is down", "second"))

    time.sleep(1)
    assistant.answer(last, "Acknowledge")
    time.sleep(SETTLE_S)
    count = len(assistant.rung())
    time.sleep(20)
    broker.start()
    assert carer.wait_for_event("acknowledged", timeout_s=120)["by"] == "First"
    wait_until(lambda: assistant.told("has acknowledged"))
    assert len(assistant.rung()) == count


@with_inputs(repeat_minutes=0.15, escalate_minutes=3)
def test_a_long_alert_slows_down_and_keeps_its_contacts_over_a_reconnect(assistant, home, broker):
    assistant.expected_error = "MQTT|never retrieved"  # Home Assistant's own client
    fall(home)
    wait_until(lambda: "~" in assistant.ask("states")[MEMORY]["state"])
    assistant.remember(began_s_ago=3 * 3600, rang_s_ago=300)
    time.sleep(1)
    count = len(assistant.rung())
    home.play(lying_still(121))  # the node's reminder does not ring either
    time.sleep(21)
    assert len(assistant.rung()) == count

    broker.stop()
    assistant.wait_for_state(ALERT, "unavailable")
    broker.start()
    assistant.wait_for_state(ALERT, "on")
    time.sleep(SETTLE_S)
    count = len(assistant.rung())
    memory = assistant.ask("states")[MEMORY]["state"]
    value = f"{memory.partition(' ~')[0]} ~{int(time.time()) - 600}"
    assistant.ask("call", "text", "set_value", {"entity_id": MEMORY, "value": value})
    rung = wait_until(lambda: len(assistant.rung()) >= count + 3 and assistant.rung()[count:])
    assert [each["to"] for each in rung] == ["first", "second", "third"]


def test_a_fall_while_home_assistant_is_down_rings_with_its_age(assistant, home, monkeypatch):
    assistant.stop()
    set_the_clock_back(monkeypatch, minutes=95)
    fall(home)
    home.close()
    assistant.start()
    wait_until(lambda: assistant.told("fallen"))
    time.sleep(SETTLE_S)
    (notification,) = assistant.rung()
    assert "1 h 35 min ago" in notification["message"]


def test_inactivity_rings_like_a_fall_and_a_zones_name_stays_text(assistant, home, carer):
    name = "bed \"{{ 6 * 7 }}\" 'one'"
    zone = {"name": name, "kind": "rest", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    assert carer.ask("flat", "config/set", {"zones": [zone | {"limit_s": 20}]})["ok"]
    home.play(a_fall(), lying_still(25))
    wait_until(lambda: assistant.told("too long"))
    time.sleep(SETTLE_S)
    (notification,) = assistant.rung()
    assert name in notification["message"]
    assistant.press("acknowledge")
    assistant.answer(wait_until(lambda: assistant.told("acknowledged"))[0], "They are all right")
    assert carer.wait_for_event("closed")["reason"] == "resolved"


@with_inputs(help_triggers=[{"trigger": "event", "event_type": "pendant_pressed"}])
def test_any_button_calls_for_help_with_or_without_the_node(assistant, home, carer):
    assistant.ask("fire", "pendant_pressed", {})
    carer.wait_for_event("help")
    wait_until(lambda: assistant.told("called for help"))
    time.sleep(SETTLE_S)
    assert len(assistant.rung()) == 1

    home.close()
    assistant.wait_for_state(PROBLEM, "unavailable")
    assistant.ask("fire", "pendant_pressed", {})
    assert is_loud(wait_until(lambda: assistant.told("cannot be reached", to="third"))[0])


def test_the_residents_all_right_is_passed_on_and_leaves_the_alarm(assistant, home, broker, carer):
    fall(home)
    ring = wait_until(assistant.rung)[0]
    said = {"id": "e-1", "event_type": "resident_all_right", "kind": "fall"}
    as_node = broker.subscribe(user="flat", password="secret")
    as_node.publish("penumbra/flat/event", carer.wait_for_event("fall_confirmed") | said)
    (news,) = wait_until(lambda: assistant.told("I am all right"))
    assert not is_loud(news)
    assert news["data"]["tag"] != ring["data"]["tag"]
    assert not assistant.told("clear_notification")
    assistant.answer(news, "They are all right")
    assert carer.wait_for_event("closed")["reason"] == "resolved"


@with_inputs(problem_minutes=0.1)
def test_darkness_wakes_nobody_and_hides_no_other_problem(assistant, home):
    home.play(darkness(20))
    (dark,) = told_while(assistant, home, darkness, "is dark")
    assert dark["data"]["push"]["interruption-level"] == "passive"
    assert dark["data"]["importance"] == "low"

    home.play(nothing(25))
    (blind,) = told_while(assistant, home, nothing, "no_frames")
    assert "push" not in blind["data"]
    assert "Check the camera's power" in blind["message"]

    home.close()
    assistant.stop()
    assistant.start()
    wait_until(lambda: assistant.told("offline"), timeout_s=150)
    assert {each["to"] for each in assistant.ask("notifications")} == {"first"}


@with_inputs(problem_minutes=0.1)
def test_a_node_that_falls_silent_without_a_last_will_counts_as_offline(assistant, carer):
    """As behind a bridge that is cut. The scripted clock stands still, so no `health` comes."""
    wait_until(lambda: assistant.told("offline"), timeout_s=200)
    assert carer.on("availability")[-1].payload == b"online"


@with_inputs(problem_minutes=0.1)
def test_a_fault_is_told_with_its_remedy_and_marked_as_seen(assistant, home):
    (home.settings.state_folder / "settings.json.0.damaged").touch()
    home.play(lying_still(11))
    (fault,) = told_while(assistant, home, lying_still, "was damaged")
    assert "replace the memory card" in fault["message"]
    assistant.press("dismiss_faults")
    wait_until(lambda: not list(home.settings.state_folder.glob("*.damaged")))
    home.play(lying_still(11))
    assistant.wait_for_state(PROBLEM, "off")


def test_night_limits_have_controls_that_also_switch_them_off(assistant, carer):
    number = "number.penumbra_flat_night_inactivity_after_s"
    select = "select.penumbra_flat_seen_by"
    assistant.wait_for_state(number, "0")
    assistant.wait_for_state(select, "off")
    for seconds, time_of_day in [(600.0, "09:30"), (0, "off")]:
        assistant.ask("call", "number", "set_value", {"entity_id": number, "value": seconds})
        assistant.ask(
            "call", "select", "select_option", {"entity_id": select, "option": time_of_day}
        )
        assistant.wait_for_state(number, str(seconds))
        assistant.wait_for_state(select, time_of_day)
    assert carer.ask("flat", "config/set", {"seen_by": "09:10"})["ok"]
    assistant.wait_for_state(select, "unknown")


def test_evidence_and_later_news_are_put_into_words(assistant, broker):
    """The events are written here, since no generated scene leads to all of them."""
    node = broker.subscribe("nothing", user="flat", password="secret")
    floor = {"reason": "still", "zone": None, "situation": "on_floor"}
    for number, (incident, event_type, details, words, loud) in enumerate(
        [
            (1, "inactivity", floor, "is on the floor", True),
            (1, "resident_all_right", {}, "I am all right", False),
            (2, "inactivity", {"situation": "not_back", "not_back_to": "Bed"}, 'is "Bed"', True),
            (2, "someone_seen", {"where": "elsewhere"}, "in another room", False),
            (
                2,
                "closed",
                {"reason": "resolved", "by": "Second", "note": "{{ 1 }}"},
                "{{ 1 }}",
                False,
            ),
            (3, "fall_confirmed", {"situation": "possible_fall"}, "cannot tell whether", True),
            (4, "inactivity", {"situation": "smoke"}, "may need help", True),
        ]
    ):
        event = {"id": f"e-{number}", "event_type": event_type, "incident": f"i-{incident:016}"}
        stamp = {"time": wall_clock.rfc_3339(), "time_trusted": True}
        node.publish("penumbra/flat/event", event | details | stamp)
        (notification,) = wait_until(lambda words=words: assistant.told(words), words)
        assert is_loud(notification) == loud
