"""What the page's routes show and change, and the limits that they keep."""

import base64
import json
import time

import numpy as np
import pytest

from penumbra.capture.hold import Hold
from penumbra.care.zones import Zone
from penumbra.link.requests import BURST, LARGEST_BYTES, RATE_HZ
from penumbra.setup_page.coverage import CELLS
from penumbra.vision.motion.salience_map import GRID
from tests.support import living_room
from tests.support.broker import wait_until
from tests.support.home import Home, a_fall, lying_still
from tests.support.page import PageClient

BED = {"name": "Bed", "kind": "rest", "polygon": [[0.1, 0.1], [0.3, 0.1], [0.3, 0.3]]}


def levels(encoded, side):
    return np.frombuffer(base64.b64decode(encoded), np.uint8).reshape(side, side)


def live_after(home, client, *scenes):
    """A view is sent on the node's turn after its frame, and may be dropped on a busy machine."""
    home.play(living_room.filmed(*scenes))
    client.post("config/set")
    return client.get("live")


def test_a_change_goes_the_way_of_config_set_and_outlasts_a_restart(tmp_path, broker, carer):
    with Home(tmp_path, broker.url, setup_port=0) as home:
        first = PageClient(home.page.url)
        answer = first.post("config/set", confirm_after_s=20, zones=[BED], request_id=7)
        assert answer == {"ok": True, "request_id": 7}
        assert first.get("state")["config"]["confirm_after_s"] == 20
        carer.wait_for("flat/config", lambda message: message.json["confirm_after_s"] == 20)
    with Home(tmp_path, broker.url, setup_port=0) as home:
        second = PageClient(home.page.url)
        assert second.token == first.token
        assert second.get("state")["config"]["zones"][0]["name"] == "Bed"
        assert carer.ask("flat", "config/set", {"fall_threshold": 0.7})["ok"]
        second.wait_for(lambda state: state["config"]["fall_threshold"] == 0.7)


def test_bad_requests_name_their_cause_and_change_nothing(client):
    before = client.get("state")["config"]
    for leaf, body, status, cause in [
        ("config/set", '{"confirm_after_s": 20, "fall_threshold": 7}', 400, "fall_threshold"),
        ("config/set", '{"fall_threshold": NaN}', 400, "fall_threshold"),
        ("config/set", '{"thumbnail_style": "person"}', 400, "only on the device"),
        ("config/set", '{"setup_address": "0.0.0.0"}', 400, "only on the device"),
        ("config/set", '{"zones": [', 400, "not valid JSON"),
        ("config/set", b"\xff\xfe{", 400, "UTF-8"),
        ("config/set", "[" * 30_000, 400, "not valid JSON"),
        ("config/set", '{"zones": [[[[[[[[]]]]]]]]}', 400, "nested too deeply"),
        ("config/set", " " * LARGEST_BYTES + "{}", 413, "too large"),
        ("config/set", iter([b" " * LARGEST_BYTES, b"  {}"]), 413, "too large"),
        ("command", '{"command": "resolve", "incident": "gone"}', 400, "unknown"),
        ("calibration", '{"do": "apply"}', 400, "no calibration"),
        ("calibration", '{"do": "fall"}', 400, "do:"),
        ("calibration", '{"do": "start", "self": 1}', 400, "self"),
    ]:
        reply = client.request("POST", f"/api/{leaf}", body)
        assert (reply.status, reply.json["ok"]) == (status, False), cause
        assert cause in reply.json["error"]
    assert client.get("state")["config"] == before


def test_a_request_that_grows_on_its_way_to_the_node_blocks_no_other(client):
    filler = "é" * (LARGEST_BYTES // 2 - 20)
    for fields in ({"zones": filler}, {filler: 1}):
        body = json.dumps(fields, ensure_ascii=False).encode().ljust(LARGEST_BYTES)
        assert client.request("POST", "/api/config/set", body).status == 400
    numbers = f'{{"zones": [{",".join(["1e15"] * (LARGEST_BYTES // 5 - 10))}]}}'
    assert client.request("POST", "/api/config/set", numbers).status == 413
    assert client.post("config/set", zones=[BED])["ok"]


def test_a_flood_of_settings_is_refused_and_holds_up_no_command(client, carer):
    body = json.dumps({"confirm_after_s": 20})
    request = (
        f"POST /api/config/set?token={client.token} HTTP/1.1\r\nHost: localhost\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    began = time.monotonic()
    connections = [client.connect() for _ in range(2 * BURST)]
    for connection in connections:
        connection.sendall(request.encode())
    statuses = [int(connection.recv(12)[-3:]) for connection in connections]
    for connection in connections:
        connection.close()
    assert set(statuses) == {200, 429}
    assert statuses.count(200) <= BURST + 1 + RATE_HZ * (time.monotonic() - began)
    assert client.post("command", command="test")["ok"]
    carer.wait_for_event("test")


def test_the_live_view_holds_motion_and_nothing_of_the_room(home, client):
    still = live_after(home, client, living_room.empty(2))
    assert not levels(still["view"]["grid"], GRID).any()
    assert not levels(still["coverage"], CELLS).any()

    walked = live_after(home, client, living_room.a_tour())
    assert set(walked["view"]) == {"t", "aspect", "grid", "tracks"}
    assert levels(walked["view"]["grid"], GRID).any()
    assert "walk" in [track["label"] for track in walked["view"]["tracks"]]
    coverage = levels(walked["coverage"], CELLS)
    x, y = living_room.place_of(-0.9, 0.9, -0.6)
    assert coverage[int(y * CELLS), int(x * CELLS)] > 100
    assert not coverage[:3].any()
    assert "thumbnail" not in client.get("state")

    assert client.post("coverage/clear")["ok"]
    assert not levels(client.get("live")["coverage"], CELLS).any()


def test_a_paused_node_shows_nothing(home, client):
    home.play(a_fall())
    assert client.post("command", command="mode", mode="paused")["ok"]
    wait_until(lambda: client.get("live")["view"] is None)
    assert client.get("outline/5") == {"polygon": None}


def test_the_guide_finds_the_sofa_from_motion(home, client):
    live_after(home, client, living_room.empty(2))
    assert client.get("outline/6") == {"polygon": None}
    live_after(home, client, living_room.on_the_sofa())
    zone = Zone(name="Sofa", kind="rest", polygon=client.get("outline/6")["polygon"])
    x, z = living_room.SOFA
    assert zone.contains(living_room.place_of(x, 0.8, z))
    assert not zone.contains(living_room.place_of(0, 0, 0))
    assert client.request("GET", "/api/outline/99").status == 400


@pytest.mark.parametrize("ending", ["resolve", "false_alarm"])
def test_a_fall_can_be_replayed_and_closed(home, client, carer, ending):
    home.play(a_fall(), lying_still(1))
    incident = carer.wait_for_event("fall_suspected")["incident"]
    [entry] = client.wait_for(lambda state: state["history"])["history"]
    assert (entry["incident"], entry["kind"], entry["ended"]) == (incident, "fall", None)
    assert any(levels(grid, GRID).any() for grid in client.get(f"replay/{incident}")["grids"])

    assert client.post("command", command=ending, incident=incident)["ok"]
    reason = carer.wait_for_event("closed")["reason"]
    assert client.get("state")["history"][0]["ended"] == reason
    assert client.request("GET", "/api/replay/other").status == 404


def test_frames_are_not_held_back_while_a_browser_watches(home, monkeypatch):
    holds = []
    monkeypatch.setattr(Hold, "allow", lambda _, seconds: holds.append(seconds))
    home.play(lying_still(4))
    assert max(holds) > 0
    PageClient(home.page.url).get("live")
    wait_until(lambda: home.page.in_use)
    holds.clear()
    home.play(lying_still(1))
    assert max(holds) == 0
