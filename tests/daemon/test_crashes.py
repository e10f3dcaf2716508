import json
import multiprocessing
import os
import random
import time

import pytest

from tests.support import busy_node
from tests.support.broker import wait_until
from tests.support.tap import Tap

RUNS = int(os.environ.get("RUNS", 100))
SEEDS = [*range(3), *(pytest.param(seed, marks=pytest.mark.extended) for seed in range(3, RUNS))]
KILLS = 4

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["pytest", "tests.support.busy_node", "tests.support.warm_start"])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_kill_loses_an_alert_or_leaves_the_retained_state_wrong(tmp_path, broker, seed):
    chance = random.Random(seed)
    (journal := tmp_path / "journal").touch()

    def start(falls=100):
        arguments = tmp_path / "state", tap.url, journal, falls
        node = processes.Process(target=busy_node.live, args=arguments, daemon=True)
        node.start()
        return node

    def kill(node):
        node.kill()
        node.join()

    with Tap(broker.port) as tap:
        node, broker_up = start(), True
        try:
            for _ in range(KILLS):
                size = journal.stat().st_size
                wait_until(lambda size=size: journal.stat().st_size > size, "the next alert")
                if not broker_up and chance.random() < 0.6:
                    broker.start()
                    broker_up = True
                if tap.accepted and broker_up and chance.random() < 0.5:
                    fields = {"command": "resolve", "incident": tap.accepted[-1].get("incident")}
                    with broker.subscribe("nothing") as carer:
                        carer.publish("penumbra/flat/command", fields)
                time.sleep(0.3 * chance.random() ** 3)  # mostly while that alert is on its way
                if broker_up and chance.random() < 0.5:
                    broker.stop()
                    broker_up = False
                else:
                    kill(node)
                    node = start()
            kill(node)
            if not broker_up:
                broker.start()
            node = start(falls=0)
            carer = broker.subscribe()
            wait_until(lambda: reaches_the_end_of_the_outbox(carer, tap), "the outbox to empty")
            retained = broker.retained()
        finally:
            kill(node)

    accepted = {event["id"]: event for event in tap.accepted}
    taken = [json.loads(line) for line in journal.read_text().splitlines() if line.endswith("}")]
    assert [event for event in accepted.values() if event in taken] == taken

    states = {}
    for event in accepted.values():
        if event["event_type"] in ("fall_suspected", "fall_confirmed"):
            states[event["incident"]] = event["event_type"].removeprefix("fall_")
        elif event["event_type"] in ("closed", "fall_cancelled"):
            del states[event["incident"]]
    status, fall = (retained[f"penumbra/flat/{leaf}"].json for leaf in ("status", "fall"))
    assert [each["incident"] for each in status["incidents"]] == list(states)
    assert (
        fall["state"]
        == min(states.values(), default="clear")
        == states.get(fall["incident"], "clear")
    )
    assert ("penumbra/flat/thumbnail" in retained) == bool(states)
    assert retained["penumbra/flat/availability"].payload == b"online"


def reaches_the_end_of_the_outbox(carer, tap):
    carer.publish("penumbra/flat/command", {"command": "test"})
    time.sleep(0.15)
    return any(event["event_type"] == "test" for event in tap.accepted)
