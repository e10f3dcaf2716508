"""Questions and their answers, over MQTT and from the shell."""

import pytest
from click.testing import CliRunner

from penumbra.care import tuning
from penumbra.cli import penumbra
from penumbra.daemon import node
from penumbra.daemon.saved_state import SavedState
from tests.support.broker import wait_until
from tests.support.home import Home
from tests.support.living_room import a_short_walk, filmed

BED = {"kind": "bed", "times": 4, "box": {"left": 0.1, "top": 0.5, "right": 0.4, "bottom": 0.7}}


def status(carer, name="flat"):
    carer.sync()
    return carer.on(f"{name}/status")[-1].json


def start_with_a_learnt_bed(monkeypatch, home):
    with monkeypatch.context() as patch:
        patch.setattr(node, "read_state", lambda _: SavedState(usual_places=[BED]))
        patch.setattr(node.wall_clock, "local_time", lambda: None)  # it asks nothing at night
        home.__enter__().wait(1)
    return home


def test_a_question_outlasts_a_restart_and_a_yes_draws_the_bed(
    tmp_path, broker, carer, monkeypatch
):
    def shell(words):
        return CliRunner().invoke(penumbra, [*words.split(), "--broker", broker.url])

    home = start_with_a_learnt_bed(monkeypatch, Home(tmp_path, broker.url))
    asked = carer.wait_for_event("question")["question"]
    (listed,) = wait_until(lambda: status(carer)["questions"])
    home.close()
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    with Home(tmp_path, broker.url):
        carer.wait_until_online()
        assert carer.ask("flat", "command", {"command": "answer"})["code"] == "invalid"
        assert status(carer)["questions"][0]["since"] == listed["since"]
        assert f"QUESTION {asked}: The resident often sleeps" in shell("status").stdout
        assert shell("answer flat YES --by Ann").stdout == f"flat: {asked} answered with yes\n"
        assert carer.wait_for_event("question_closed")["by"] == "Ann"
        again = {"command": "answer", "question": asked, "answer": "no"}
        assert carer.ask("flat", "command", again)["code"] == "unknown_question"
        assert status(carer)["questions"] == []
        (zone,) = carer.on("flat/config")[-1].json["zones"]
        assert (zone["name"], zone["kind"], zone["polygon"]) == ("bed", "rest", listed["polygon"])


def test_a_private_day_is_not_given_away_by_places(tmp_path, broker, carer, monkeypatch):
    home = start_with_a_learnt_bed(monkeypatch, Home(tmp_path, broker.url, publish_presence=False))
    carer.wait_until_online()
    assert carer.ask("flat", "command", {"command": "test"})["ok"]
    carer.wait_for_event("test")
    home.close()
    shown = status(carer)
    assert (shown["questions"], carer.events("question")) == ([], [])
    assert (shown["presence"]["occupied"], shown["presence"]["in_bed"]) == (None, None)


@pytest.mark.parametrize("answer", ["yes", None])
def test_the_other_node_of_a_home_follows_the_one_that_asked(
    tmp_path, broker, carer, monkeypatch, answer
):
    monkeypatch.setattr(tuning, "HOMECOMING_S", 0)
    with (
        Home(tmp_path / "flat", broker.url, home="Mum") as flat,
        Home(tmp_path / "hall", broker.url, home="Mum", node="hall") as hall,
    ):
        wait_until(lambda: len(carer.on("availability")) == 2)
        for name in "flat", "hall":
            away = {"command": "mode", "mode": "away", "duration_s": 86400}
            assert carer.ask(name, "command", away)["ok"]
        hall.wait(60)
        flat.play(filmed(a_short_walk()))
        asked = carer.wait_for_event("question")
        carer.wait_for("seen", lambda message: message.json.get("back") == "asked")
        assert carer.ask("hall", "config/set", {})["ok"]
        assert (status(carer)["mode"], status(carer, "hall")["mode"]) == ("away", "away")
        if answer:
            fields = {"command": "answer", "question": asked["question"], "answer": answer}
            assert carer.ask("flat", "command", fields)["ok"]
        else:
            hall.wait(3601)
        wait_until(lambda: status(carer, "hall")["mode"] == "watching")
        assert [each["node"] for each in carer.events("question")] == ["flat"]
