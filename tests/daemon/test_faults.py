"""Damage, as a carer meets it."""

import hashlib
from importlib.metadata import version

from penumbra.recognition.model import SHIPPED
from tests.support.broker import wait_until
from tests.support.home import Home, a_fall
from tests.support.node import penumbra
from tests.support.released import STATE_FILES, state_folder


def wait_for_faults(carer, names):
    wait_until(lambda: carer.on("status") and carer.on("status")[-1].json["faults"] == names)
    return carer.on("status")[-1].json


def test_damage_is_a_fault_until_a_carer_has_seen_it(tmp_path, broker, carer):
    folder = state_folder(tmp_path / "state" / "main")
    (folder / "settings.json").write_text('{"version":1,"changes":{}}')
    with Home(folder, broker.url):
        carer.wait_for_event("fall_suspected")
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    (folder / "lessons.npz.spare").unlink()  # the lesson would silence the fall below
    for name in STATE_FILES:
        with (folder / name).open("r+b") as file:
            file.write(bytes(512))
    with Home(folder, broker.url) as home:
        status = wait_for_faults(carer, ["damaged_state"])
        assert len(status["incidents"]) == 3
        home.play(a_fall())
        carer.wait_for("event", lambda _: len(carer.events("fall_suspected")) == 2)
        health = carer.wait_for("health", lambda message: message.json["faults"]).json
    (details,) = health["fault_details"]
    assert "lessons, outbox, settings" in details["reason"]
    assert details["dismissible"]

    folders = "--config-dir", tmp_path / "config", "--state-dir", folder.parent
    (folder / "outbox.damaged").write_bytes(b"SQLite format 3\0" + bytes(999))
    assert penumbra("backup", tmp_path / "backup.zip", *folders).returncode == 0

    for faults_at_start in (["damaged_state"], []):
        carer.sync()
        carer.messages.clear()
        with Home(folder, broker.url):
            assert carer.wait_for("status").json["faults"] == faults_at_start
            assert carer.ask("flat", "command", {"command": "dismiss_faults"})["ok"]
            wait_for_faults(carer, [])


def test_health_names_the_software_and_the_model(home, carer):
    home.wait(3)
    health = carer.wait_for("health").json
    assert health["version"] == version("penumbra-node")
    assert hashlib.sha256(SHIPPED.read_bytes()).hexdigest()[:12] == health["model"]
