"""Discovery and the blueprint in a real Home Assistant, under the example ACL."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.broker import Mosquitto, wait_until
from tests.support.contract import ACL, REPOSITORY
from tests.support.home import Home, a_fall, lying_still, nothing

pytestmark = [pytest.mark.extended, pytest.mark.timeout(600)]

FALL = "binary_sensor.penumbra_flat_fall"
SETTLE_S = 5  # longer than any wait in the blueprint


class HomeAssistant:
    def __init__(self, folder, broker):
        (blueprints := folder / "blueprints/automation").mkdir(parents=True)
        shutil.copy(REPOSITORY / "contrib/fall-alert.blueprint.yaml", blueprints / "penumbra.yaml")
        (folder / "configuration.yaml").touch()
        python, driver = os.environ["HOME_ASSISTANT_PYTHON"], Path(__file__).with_name("driver.py")
        self.log = folder / "log"
        self._command = [python, driver, folder, str(broker.port), "carer", "secret"]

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

    def told(self, words):
        return [each for each in self.ask("notifications") if words in each["message"]]

    def press(self, button):
        self.ask("call", "button", "press", {"entity_id": f"button.penumbra_flat_{button}"})


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path, users={"flat": "secret", "carer": "secret"}, acl=ACL) as broker:
        yield broker


@pytest.fixture
def carer(broker):
    return broker.subscribe(user="carer", password="secret")


@pytest.fixture
def home(tmp_path, broker):
    with Home(tmp_path / "state", broker.url.replace("//", "//flat:secret@")) as home:
        yield home


@pytest.fixture
def assistant(tmp_path, broker, home):
    assistant = HomeAssistant(tmp_path / "assistant", broker)
    try:
        assistant.start()
        assistant.wait_for_state(FALL, "off")
        yield assistant
    finally:
        assistant.stop()
        print(assistant.log.read_text())
    assert "ERROR" not in assistant.log.read_text()


def fall(home):
    home.play(a_fall(), lying_still(16))


def test_every_entity_appears_and_the_controls_reach_the_node(assistant, home, carer):
    components = carer.wait_for("penumbra_flat/config").json["components"].values()
    expected = {component["default_entity_id"] for component in components}
    wait_until(lambda: expected <= assistant.ask("states").keys())

    control = "number.penumbra_flat_fall_threshold"
    assistant.ask("call", "number", "set_value", {"entity_id": control, "value": 0.35})
    carer.wait_for("flat/config", lambda message: message.json["fall_threshold"] == 0.35)
    assistant.wait_for_state(control, "0.35")
    assistant.press("reset_config")
    assistant.press("test")
    wait_until(lambda: assistant.told("This is a test"))

    fall(home)
    assistant.wait_for_state(FALL, "on")
    assert (
        assistant.ask("image", "image.penumbra_flat_thumbnail")
        == carer.on("thumbnail")[-1].payload.hex()
    )
    assistant.press("resolve")
    assistant.wait_for_state(FALL, "off")
    wait_until(lambda: assistant.told("resolved"))


def test_a_fall_rings_once_even_across_a_restart_and_is_answered(assistant, home, carer):
    fall(home)
    wait_until(lambda: assistant.told("has not got up"))
    time.sleep(SETTLE_S)
    (notification,) = assistant.ask("notifications")
    assert notification["data"]["push"]["sound"]["critical"] == 1
    assert notification["data"]["image"] == "/api/image_proxy/image.penumbra_flat_thumbnail"
    answers = {each["title"]: each["action"] for each in notification["data"]["actions"]}

    assistant.stop()
    assistant.start()
    assistant.wait_for_state(FALL, "on")
    time.sleep(SETTLE_S)
    assert assistant.ask("notifications") == []

    home.play(lying_still(121))
    wait_until(lambda: assistant.told("still not been seen"))
    assistant.ask("fire", "mobile_app_notification_action", {"action": answers["Acknowledge"]})
    carer.wait_for_event("acknowledged")
    assistant.ask("fire", "mobile_app_notification_action", {"action": answers["False alarm"]})
    assert carer.wait_for_event("closed")["reason"] == "false_alarm"


def test_a_fall_while_home_assistant_is_down_rings_when_it_is_back(assistant, home):
    assistant.stop()
    fall(home)
    assistant.start()
    wait_until(lambda: assistant.told("has not got up"))
    time.sleep(SETTLE_S)
    assert len(assistant.ask("notifications")) == 1


def test_a_blind_node_and_an_offline_one_are_reported(assistant, home):
    home.play(nothing(15))
    wait_until(lambda: assistant.told("no_frames"), timeout_s=150)
    assert assistant.ask("states")[FALL]["state"] == "off"

    home.close()
    assistant.stop()
    assistant.start()
    wait_until(lambda: assistant.told("offline"), timeout_s=150)
