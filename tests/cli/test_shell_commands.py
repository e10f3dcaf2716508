"""`status`, `acknowledge`, `resolve` and `test`, and the first screen of `watch`."""

import subprocess
from datetime import datetime

import pytest
from click.testing import CliRunner

from penumbra.cli import penumbra
from penumbra.cli.modes import duration_s
from penumbra.common.errors import InputError
from penumbra.contract.topics import encode
from penumbra.link import survey
from penumbra.link.connection import Message
from penumbra.link.descriptions import EventDescriber
from tests.support.broker import Mosquitto, wait_until
from tests.support.hub import StandInNodes, status
from tests.support.node import PENUMBRA


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


def run(broker, words):
    return CliRunner().invoke(penumbra, [*words.split(), "--broker", broker.url])


def test_status_and_watch_put_the_fall_first_and_say_no_offline_node_can_see(broker, tmp_path):
    with StandInNodes(broker, *(f"room-{n:02}" for n in range(43))) as nodes:
        incident = nodes.fall("room-30")
        nodes.send("room-20", "status", b"[1]", retain=True)
        nodes.send("room-10", "availability", "offline", retain=True).wait_for_publish()
        lines = run(broker, "status").stdout.splitlines()
        assert lines[0].startswith(f"room-30       FALL CONFIRMED  incident {incident} since")
        assert lines[1:4] == [
            "room-10       OFFLINE",
            "room-20       unreadable message on status",
            "room-00       can see",
        ]
        assert lines[43:] == ["43 nodes: 1 with an open incident, 2 in trouble or paused, 40 well"]
        assert [run(broker, f"status --check {n}").exit_code for n in ("", "room-00")] == [1, 0]
        screen = tmp_path / "screen"
        command = [*PENUMBRA, "watch", "--broker", broker.url]
        with screen.open("w") as out, subprocess.Popen(command, stdout=out) as watch:
            try:
                wait_until(lambda: "43 nodes" in screen.read_text())
            finally:
                watch.kill()
    assert [line[10:] for line in screen.read_text().splitlines()] == [*lines[:3], lines[43]]


def test_a_status_that_follows_the_will_does_not_say_can_see():
    describer, seeing = EventDescriber(), Message("penumbra/a/status", encode(status()), False)
    describer.line(Message("penumbra/a/availability", b"offline", False))
    assert describer.line(seeing) is None
    describer.line(Message("penumbra/a/availability", b"online", False))
    assert describer.line(seeing).text.endswith("can see")


def test_an_incident_is_answered_without_its_id_if_it_is_the_only_one(broker):
    with StandInNodes(broker, "hall") as nodes:
        one = nodes.fall("hall")
        nodes.show("hall").wait_for_publish()
        assert run(broker, "acknowledge hall --by Ann").stdout == f"hall: {one} acknowledged\n"
        assert nodes.commands[0].get("by") == "Ann"
        two = nodes.fall("hall")
        nodes.show("hall").wait_for_publish()
        assert "has 2 open incidents" in str(run(broker, "resolve hall").exception)
        assert run(broker, f"resolve hall {two} --false-alarm").exit_code == 0
        assert run(broker, f"resolve hall {two}").exit_code == 1
        assert run(broker, "resolve hall").exit_code == 0
        assert run(broker, "test").exit_code == 0
    sent = [each["command"] for each in nodes.commands]
    assert sent == ["acknowledge", "false_alarm", "resolve", "test"]
    assert nodes.commands[1]["learn"]


@pytest.mark.parametrize(
    ("length", "until", "expected_s"),
    [
        ("45m", None, 2700),
        (" 1H 30 min", None, 5400),
        ("1.5 days", None, 129600),
        (None, "18:30", 1800),
        (None, "6:00", 12 * 3600),
        (None, "2027-01-12", 30 * 3600),
        (None, "2027-01-10 19:00", 3600),
    ],
)
def test_an_end_is_read_as_people_type_it(length, until, expected_s):
    assert duration_s(length, until, datetime(2027, 1, 10, 18)) == expected_s


@pytest.mark.parametrize(
    "end",
    [
        ("20", None),
        ("0m", None),
        ("-1h", None),
        ("2 months", None),
        ("", None),
        ("1h", "19:00"),
        (None, "25:00"),
        (None, "2020-01-01"),
        (None, "soon"),
    ],
)
def test_an_end_that_is_unclear_is_refused(end):
    with pytest.raises(InputError):
        duration_s(*end, datetime(2027, 1, 10, 18))


def test_nothing_is_called_done_that_no_node_did(broker, monkeypatch):
    monkeypatch.setattr(survey, "ANSWER_WITHIN_S", 0.2)
    broker.subscribe().publish("penumbra/gone/availability", "offline", retain=True)
    result = run(broker, "test gone")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no answer" in result.stderr
    assert "no node named 'a/#'" in str(run(broker, "test a/#").exception)
