"""The dashboard's routes and logins, the metrics, and the commands beside a running hub."""

import json
import socket
import subprocess

import pytest

from tests.support.broker import Mosquitto, wait_until
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, contact, health
from tests.support.node import penumbra
from tests.support.ntfy import tool

ROOMS = "".join(
    f'[[rooms]]\nnode = "{node}"\nperson = "{person}"\ngroups = "{group}"\n'
    for node, person, group in [("a", "Ada", "east"), ("b", "Bea", "east"), ("c", "Cy", "west")]
)


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    with (
        Mosquitto(folder) as broker,
        HubProcess(folder, broker.url, ROOMS) as hub,
        StandInNodes(broker, "a", "b", "c") as nodes,
    ):
        carer, incident = hub.visitor("Carer"), nodes.fall("a")
        carer.wait_for(lambda state: state["alerts"] and state["alerts"][0]["thumbnail"])
        yield hub, nodes, carer, incident


def test_a_stranger_sees_nothing_and_changes_nothing(ward):
    hub, nodes, _, incident = ward
    stranger = hub.visitor()
    for path in ["state", "history", "incidents.csv", f"thumbnail?node=a&incident={incident}"]:
        assert stranger.ask(f"/api/{path}")[0] == 401
    for path in ["answer", "settings", "test", "logout"]:
        assert stranger.ask(f"/api/{path}", {})[0] == 401
    assert stranger.ask("/")[0] == 200
    assert not nodes.commands


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.example"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_another_site_cannot_answer_with_a_carers_cookie(ward, headers, code):
    _, _, carer, incident = ward
    answer = {"node": "a", "incident": incident, "action": "resolve"}
    assert carer.ask("/api/answer", answer, headers)[0] == code


def test_an_onlooker_cannot_act_and_sees_only_their_rooms(ward):
    hub, _, _, incident = ward
    answer = {"node": "a", "incident": incident, "action": "resolve"}
    onlooker = hub.visitor("Onlooker", "onlooker")
    assert onlooker.get("/api/state")["alerts"]
    assert onlooker.ask("/api/answer", answer)[0] == 403
    assert onlooker.ask("/api/test", {"rooms": "all"})[0] == 403
    other = hub.visitor("Cy's son", rooms=["Cy"])
    for path in ["state", "history", "history?home=Ada", "incidents.csv"]:
        code, content = other.ask(f"/api/{path}")
        assert (code, b"Ada" in content, incident.encode() in content) == (200, False, False)
    assert other.ask(f"/api/thumbnail?node=a&incident={incident}")[0] == 404
    assert other.ask("/api/answer", answer)[0] == 404
    assert other.ask("/api/test", {"rooms": "east"})[0] == 404


def test_guessing_is_limited_and_locks_out_no_other_name(ward):
    hub, *_ = ward
    hub.add_user("Guessed")
    tries = [*["wrong"] * 5, PASSWORD]
    codes = [hub.visitor().ask("/api/login", {"name": "guessed ", "password": p})[0] for p in tries]
    assert codes == [401] * 5 + [429]
    hub.visitor("Unaffected")
    assert all(PASSWORD.encode() not in path.read_bytes() for path in hub.state_dir.iterdir())


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("answer", b"{", 400),
        ("answer", b"[" * 10_000, 400),
        ("answer", b" " * 100_000, 413),
        ("answer", {"node": "a", "incident": "i-0", "action": "resolve"}, 404),
        ("settings", {"rooms": "all", "values": {"zones": []}}, 400),
        ("history?days=100000", None, 400),
        ("history?day=0001-01-01", None, 400),
    ],
    ids=range(7),
)
def test_bad_requests_are_refused(ward, path, body, code):
    assert ward[2].ask(f"/api/{path}", body)[0] == code


def test_a_setting_goes_to_a_group_and_each_refusal_is_shown(ward):
    hub, nodes, carer, _ = ward
    results = carer.get("/api/settings", {"rooms": "east", "values": {"confirm_after_s": 20}})
    assert [(each["room"], each["ok"]) for each in results] == [("Ada, a", True), ("Bea, b", True)]
    assert nodes.settings == {node: {"confirm_after_s": 20, "by": "Carer"} for node in "ab"}
    refused = penumbra("hub", "set", "west", "confirm_after_s=900", "--config", hub.config)
    assert (refused.returncode, refused.stderr[:29]) == (1, "c: not done: confirm_after_s:")


def test_a_test_that_would_not_ring_is_refused_with_the_reason(ward):
    results = [ward[2].get("/api/test", {"rooms": "c"})[0] for _ in range(6)]
    assert [each["ok"] for each in results] == [True] * 5 + [False]
    assert "too many tests" in results[-1]["error"]


def test_a_login_and_a_setting_follow_the_person_and_the_name_that_was_given(tmp_path, broker):
    rooms = '[[rooms]]\nnode = "cam"\nname = "bedroom"\nperson = "{}"\n'.format
    with StandInNodes(broker, "cam", "bedroom") as nodes:
        with HubProcess(tmp_path, broker.url, rooms("Ada")) as hub:
            desk, incident = hub.visitor("Desk"), nodes.fall("cam")
            desk.wait_for(lambda state: any(each["thumbnail"] for each in state["alerts"]))
            desk.get("/api/answer", {"node": "cam", "incident": incident, "action": "resolve"})
            wait_until(lambda: nodes.commands)
        with HubProcess(tmp_path, broker.url, rooms("Bea")) as hub:
            paths = "history", "incidents.csv", f"thumbnail?node=cam&incident={incident}"
            note = {"node": "cam", "incident": incident, "action": "note", "note": "x"}
            for name, sees_it, sees_rooms in [
                ("Ada", True, []),
                ("Bea", False, ["cam"]),
                ("cam", False, ["cam"]),
                ("bedroom", False, ["bedroom"]),
            ]:
                family = hub.visitor(f"Of {name}", rooms=[name])
                seen = [family.ask(f"/api/{path}") for path in paths]
                assert [incident.encode() in body for _, body in seen[:2]] == [sees_it] * 2
                assert (seen[2][0], family.ask("/api/answer", note)[0]) == (
                    200 if sees_it else 404,
                ) * 2
                state = family.get("/api/state")
                assert [room["node"] for room in state["rooms"]] == sees_rooms
                assert ("Ada" in state["homes"]) == sees_it
            values = {"rooms": "bedroom", "values": {"confirm_after_s": 20}}
            hub.visitor("Desk").get("/api/settings", values)
            assert list(nodes.settings) == ["bedroom"]


def test_a_pause_is_logged_for_those_who_may_see_its_room(ward):
    hub, nodes, carer, _ = ward
    nodes.show("b", mode="paused", mode_by="Ann")
    (entry,) = wait_until(lambda: carer.get("/api/protection"))
    assert (entry["room"], entry["kind"], entry["by"]) == ("Bea, b", "paused", "Ann")
    assert hub.visitor("Cy's niece", "onlooker", ["Cy"]).get("/api/protection") == []
    assert hub.visitor().ask("/api/protection")[0] == 401


def test_an_alert_comes_with_its_situation_and_words(ward):
    (alert,) = ward[2].get("/api/state")["alerts"]
    assert (alert["situation"], alert["kind"], alert["title"]) == ("fall", "Fall", "Fall: Ada, a")
    assert alert["text"].startswith("Ada had a fall in the a at")


def test_a_login_from_the_shell_works_at_once_and_a_new_password_ends_its_sessions(ward):
    hub, *_ = ward
    added = penumbra("hub", "--config", hub.config, "user", "add", "Zoë", input="pass word\r\n")
    assert added.returncode == 0
    visitor = hub.visitor()
    visitor.get("/api/login", {"name": "zoe\N{COMBINING DIAERESIS}", "password": "pass word"})
    assert visitor.get("/api/state")["user"] == {"name": "Zoë", "role": "carer"}
    hub.add_user("Zoë")
    assert visitor.ask("/api/state")[0] == 401


def test_a_second_hub_on_the_same_state_is_refused_in_one_line(ward):
    result = penumbra("hub", "--config", ward[0].config)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "already running" in result.stderr


def test_promtool_accepts_the_metrics(tmp_path, broker, first):
    (tmp_path / "token").write_text("sesame\n")
    settings = 'metrics_token_file = "token"\n' + contact('A \\"B\\"', first)
    with HubProcess(tmp_path, broker.url, settings) as hub, StandInNodes(broker, "hall") as nodes:
        nodes.send("hall", "health", health(version='1"\\', model="ab12"))
        nodes.show("hall", state="resting", zone="bed", faults=["disk"])
        nodes.fall("hall")
        first.wait_for("hall")
        assert hub.visitor().ask("/metrics")[0] == 401

        def scrape():
            text = (
                hub.visitor().ask("/metrics", None, {"Authorization": "Bearer sesame"})[1].decode()
            )
            return 'trouble="fault:disk"' in text and text

        text = wait_until(scrape)
    check = subprocess.run(
        [tool("promtool"), "check", "metrics"], input=text, text=True, capture_output=True
    )
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
    assert 'penumbra_node_unanswered_alerts{node="hall"} 1.0' in text
    assert 'penumbra_node_cpu_ratio{node="hall"} 0.12' in text
    assert "resting" not in text


def test_without_a_token_the_metrics_are_for_this_machine_alone(ward):
    stranger = ward[0].visitor()
    assert stranger.ask("/metrics")[0] == 200
    assert stranger.ask("/metrics", None, {"X-Forwarded-For": "192.0.2.1"})[0] == 401


def test_phones_ring_although_the_dashboards_port_is_taken(tmp_path, broker, first):
    hub = HubProcess(tmp_path, broker.url, contact("First", first))
    with socket.create_server(("127.0.0.1", hub.port)), StandInNodes(broker, "hall") as nodes:
        nodes.fall("hall")
        hub.start(wait=False)
        try:
            first.wait_for("hall")
            hub.wait_for_log("Address already in use")
        finally:
            hub.kill()


def test_a_forgotten_node_leaves_the_broker_and_the_dashboard(ward):
    hub, nodes, carer, _ = ward
    nodes.send("old", "availability", "offline", retain=True)
    carer.wait_for(lambda state: len(state["rooms"]) == 4)
    assert penumbra("hub", "forget", "old", "--config", hub.config).returncode == 0
    carer.wait_for(lambda state: len(state["rooms"]) == 3)
    listed = json.loads(penumbra("status", "--json", "--config", hub.config).stdout)
    assert [each["node"] for each in listed] == ["a", "b", "c"]
