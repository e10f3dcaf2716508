"""The page says what is so, and keeps it over a restart."""

import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from penumbra.care.zones import Zone
from penumbra.contract.events import Event
from penumbra.contract.situations import wording_of
from penumbra.room_calibration.record import RECORD_FILE, CalibrationRecord
from penumbra.settings.changes import RefusedError
from penumbra.setup_page.history import HISTORY_FILE, MOST_KEPT, History
from penumbra.setup_page.zone_edits import edited
from penumbra.stored import notices
from tests.capture.test_tls import behind_tls, issued
from tests.support import living_room
from tests.support.broker import Mosquitto, wait_until
from tests.support.cameras import MjpegCamera
from tests.support.home import Home, a_fall, lying_still
from tests.support.node import NodeProcess
from tests.support.page import PageClient

BED = {"name": "Bed", "kind": "rest", "polygon": [[0.1, 0.1], [0.3, 0.1], [0.3, 0.3]]}
DOOR = {"name": "Door", "kind": "exit", "polygon": [[0.7, 0.1], [0.9, 0.1], [0.9, 0.6]]}
ELSEWHERE = {"polygon": [[0.5, 0.5], [0.6, 0.5], [0.6, 0.7]]}


def test_a_broker_that_refuses_alerts_is_not_watching_and_takes_no_test(tmp_path, visit):
    with (
        Mosquitto(tmp_path, acl="topic read #\n") as broker,
        Home(tmp_path / "state", broker.url, setup_port=0) as home,
    ):
        visitor = visit(f"{home.page.url}#alerts")
        visitor.press("Send a test alert")
        visitor.sees("the MQTT broker does not take it")
        expect(visitor.page.locator("#condition")).to_have_text("Cannot alert")


def test_a_hung_node_is_not_called_watching(tmp_path, broker, visit):
    with (
        MjpegCamera() as camera,
        NodeProcess(tmp_path, camera.url, broker.url, "setup_port = 0") as node,
    ):
        node.wait_for_log("Set-up page: ")
        page = visit(re.search(r"Set-up page: (\S+)", node.log)[1]).page
        expect(page.locator("#health")).to_contain_text("Frames a second")
        node.process.send_signal(signal.SIGSTOP)
        expect(page.locator("#condition")).to_have_text("Not running")
        expect(page.locator("#health")).not_to_contain_text("Frames a second")
        node.process.send_signal(signal.SIGCONT)
        expect(page.locator("#health")).to_contain_text("Frames a second")


def test_one_button_accepts_a_camera_s_new_certificate(tmp_path, broker, carer, visit):
    with (
        MjpegCamera() as camera,
        behind_tls(camera.url, issued()) as (url, show),
        NodeProcess(tmp_path, url, broker.url, "setup_port = 0\nencoder = false") as node,
    ):
        camera.frames_per_connection = 20
        node.wait_for_log("Set-up page: ")
        visitor = visit(re.search(r"Set-up page: (\S+)", node.log)[1])
        wait_until(lambda: camera.sent > 5, "pictures")
        show(issued())
        visitor.sees("certificate has changed")
        asked, camera.frames_per_connection = camera.connections, 100_000
        visitor.press("What to do")
        visitor.press("Accept the new certificate")
        visitor.press("No, go back")
        assert camera.connections == asked
        visitor.press("What to do")
        visitor.agree("Accept the new certificate")
        assert "gets its password" in visitor.questions[0]
        carer.wait_for_event("sighted")
        expect(visitor.page.locator("#banners")).not_to_contain_text("certificate")
        assert camera.connections > asked


def test_resume_leaves_an_absence_and_the_header_names_the_timers_that_are_off(client, visitor):
    assert client.post("config/set", timers_off=["unseen"])["ok"]
    visitor.sees(f"Timers that are off: “{wording_of('unseen').title}”.")
    for mode in "away", "paused":
        assert client.post("command", command="mode", mode=mode)["ok"]
    for before, after in ("Paused", "Away"), ("Away", "Watching"):
        expect(visitor.page.locator("#condition")).to_have_text(before)
        time.sleep(1)  # or it is taken for a second tap
        visitor.press("Resume")
        expect(visitor.page.locator("#condition")).to_have_text(after)
    assert client.post("zone", was=None, zone=BED)["ok"]
    client.wait_for(lambda state: state["status"]["changed_by"] == "the set-up page")


def test_a_wrong_token_is_explained_at_a_size_that_a_phone_can_read(client, visit):
    visitor = visit(f"{client.origin}/?token=old")
    visitor.sees("Open the whole address")
    assert visitor.page.evaluate("innerWidth") == 390


def test_alerts_and_a_broken_off_calibration_are_told_after_a_restart(tmp_path, broker, visit):
    with Home(tmp_path, broker.url, setup_port=0) as home:
        client = PageClient(home.page.url)
        assert client.post("calibration", do="start")["ok"]
        home.play(a_fall(), lying_still(16))
        [fall] = client.wait_for(lambda state: state["history"])["history"]
        assert client.post("command", command="resolve", incident=fall["incident"], by="First")[
            "ok"
        ]
    with Home(tmp_path, broker.url, setup_port=0) as home:
        visitor = visit(f"{home.page.url}#alerts")
        recent = visitor.page.locator("#ended-incidents")
        expect(recent).to_contain_text(re.compile("Fall.*oday.*Closed by First"))
        expect(recent.get_by_role("button")).to_have_text(
            ["Why?", "Teach: not a fall"]
        )  # no replay
        visitor.press("Why?")
        account = "threshold of 0.55.*It rings.*Closed by a carer"
        expect(visitor.page.get_by_role("dialog")).to_contain_text(re.compile(account))
        visitor.press("Close")
        visitor.page.clock.set_system_time(time.time() + 86400)
        expect(recent).to_contain_text("esterday")
        visitor.press("What to do")
        visitor.press("See why")
        visitor.sees("because the camera restarted")


def test_a_damaged_history_is_a_fault_that_can_be_marked_as_seen(tmp_path, broker, visit):
    (tmp_path / HISTORY_FILE).write_text('{"entries": [')
    with Home(tmp_path, broker.url, setup_port=0) as home:
        visitor = visit(home.page.url)
        visitor.sees("Stored data was damaged")
        visitor.press("What to do")
        visitor.sees("replace the memory card")
        visitor.press("I have seen to it")
        expect(visitor.page.locator("#condition")).to_have_text("Watching")


def test_the_first_versions_of_its_files_open(tmp_path):
    for name in (HISTORY_FILE, RECORD_FILE):
        shutil.copy(Path(__file__).with_name("stored") / name, tmp_path)
    [fall] = History(tmp_path).described
    assert (fall["confirmed"], fall["ended"], fall["answers"][0]["by"]) == (
        True,
        "resolved",
        "First",
    )
    latest = CalibrationRecord(tmp_path).latest
    assert (latest.before, latest.zones[0].kind) == ({"motion_sensitivity": 0.5}, "ignore")
    assert notices.faults_in(tmp_path) == []


def test_a_lesson_that_would_be_refused_is_not_offered(home, client, monkeypatch):
    monkeypatch.setattr("penumbra.learning.learner.MOST_LESSONS", 0)
    home.play(a_fall(), lying_still(3))
    [fall] = client.wait_for(lambda state: state["history"])["history"]
    assert client.post("command", command="resolve", incident=fall["incident"])["ok"]
    [offer] = client.wait_for(lambda state: state["teaching"])["teaching"].values()
    assert not offer["possible"]
    assert "as many lessons as it can" in offer["refusal"]


def test_after_the_camera_has_moved_one_saved_zone_vouches_for_no_other(home, client, visit):
    assert client.post("config/set", zones=[BED, DOOR])["ok"]
    turned = (picture[:, list(range(40, 320)) + [319] * 40] for picture in living_room.empty(14))
    home.play(living_room.filmed(living_room.empty(12), turned))
    client.wait_for(lambda state: state["zones_to_check"] == ["Bed", "Door"])
    assert client.post("zone", was=DOOR, zone=DOOR | ELSEWHERE)["ok"]
    assert client.post("config/set", zones=[BED, DOOR | ELSEWHERE | {"limit_s": 600}])["ok"]
    home.play(living_room.filmed([]))
    assert client.get("state")["zones_to_check"] == ["Bed"]

    visitor = visit(f"{client.url}#zones")
    visitor.agree("Confirm the view")
    assert "moved: “Bed”." in visitor.questions[0]
    client.wait_for(lambda state: state["zones_to_check"] is None)


@pytest.mark.parametrize(
    ("tab", "zones", "told"), [("aim", [], False), ("aim", [BED], True), ("alerts", [], True)]
)
def test_a_turn_is_told_unless_the_camera_is_first_being_aimed(
    home, client, carer, visit, tab, zones, told
):
    assert client.post("config/set", zones=zones)["ok"]
    visitor = visit(f"{client.url}#{tab}")
    expect(visitor.page.locator("#condition")).to_have_text("Watching")
    turned = (picture[:, list(range(40, 320)) + [319] * 40] for picture in living_room.empty(14))
    home.play(living_room.filmed(living_room.empty(12), turned))
    carer.sync()
    assert [each["reason"] for each in carer.events("blind")] == ["moved"] * told
    client.wait_for(lambda state: (state["zones_to_check"] is not None) == told)


@pytest.mark.parametrize(
    ("present", "was", "zone", "result"),
    [
        ([BED], None, DOOR, [BED, DOOR]),
        ([BED, DOOR], None, DOOR, [BED, DOOR]),
        ([BED, DOOR], BED, None, [DOOR]),
        ([BED | ELSEWHERE], BED, BED | {"limit_s": 60}, [BED | ELSEWHERE | {"limit_s": 60}]),
        ([BED | {"limit_s": 90}], BED, BED | {"limit_s": 60}, "changed the same thing"),
        ([DOOR], BED, BED | ELSEWHERE, "deleted or replaced"),
        ([DOOR], BED, None, "deleted or replaced"),
        ([BED], None, DOOR | {"name": "Bed"}, "two zones are named"),
        ([], None, BED | {"polygon": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "^the shape is too thin"),
    ],
)
def test_an_edit_touches_only_what_was_edited(present, was, zone, result):
    arguments = [Zone(**each) for each in present], {"was": was, "zone": zone}
    if isinstance(result, str):
        with pytest.raises(RefusedError, match=result):
            edited(*arguments)
    else:
        assert edited(*arguments) == [Zone(**each) for each in result]


def test_cancelled_suspicions_crowd_out_no_alert_that_rang(tmp_path):
    history = History(tmp_path)
    history.note(Event("help", 0, {"incident": "call"}))
    history.end_all_but([])
    for number in range(3 * MOST_KEPT):
        for event_type in ("fall_suspected", "fall_cancelled"):
            history.note(Event(event_type, 0, {"incident": f"i-{number}"}))
    history.save()
    kept = History(tmp_path).described
    assert (len(kept), kept[-1]["incident"], kept[-1]["ended"]) == (
        MOST_KEPT + 1,
        "call",
        "unknown",
    )
