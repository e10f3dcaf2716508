"""SIGKILL for the hub, the broker or ntfy, at random moments of an alert and of its answer."""

import random
import time
from collections import Counter

import pytest

from tests.support.broker import wait_until
from tests.support.hub import HubProcess, StandInNodes, contact, health
from tests.support.ntfy import NtfyServer, Phone


@pytest.mark.parametrize(
    "kills", [6, pytest.param(200, marks=[pytest.mark.extended, pytest.mark.timeout(3600)])]
)
def test_no_alert_and_no_answer_is_lost(tmp_path, broker, kills):
    rng, rooms = random.Random(kills), [f"room-{n:03}" for n in range(kills // 2)]
    victims = (["hub", "broker", "ntfy"] * kills)[:kills]
    rng.shuffle(victims)
    tally = Counter(victims)
    with NtfyServer(tmp_path) as ntfy, StandInNodes(broker, *rooms) as nodes:
        phone = Phone(ntfy, "first")
        # No repeat may cover for a first ring that was lost.
        settings = "repeat_after_s = 900\noffline_after_s = 3600\n" + contact("First", phone)
        with HubProcess(tmp_path, broker.url, settings) as hub:

            def kill_soon():
                time.sleep(rng.expovariate(1 / 0.015))  # about the time that either takes
                victim = {"hub": hub, "broker": broker, "ntfy": ntfy}[victims.pop()]
                assert "Traceback" not in hub.log
                (hub.kill if victim is hub else victim.stop)()
                victim.start()

            for room in rooms:
                incident = nodes.fall(room)
                kill_soon()
                phone.press(phone.wait_for(room, "&priority=5"))
                kill_soon()
                answer = {"command": "acknowledge", "incident": incident, "by": "First"}
                wait_until(lambda answer=answer: answer in nodes.commands, f"{room}'s answer")
                phone.wait_for(f"First is on the way. Someone had a fall in {room}")
                nodes.close(room, incident)

                def has_ended(room=room):
                    # If the broker lost the event, a live node's status must make up for it.
                    nodes.send(room, "health", health())
                    return any(f"Fall in {room}" in each["message"] for each in phone.messages())

                wait_until(lambda: has_ended() or time.sleep(0.1), f"the end in {room}")
        twice = len(phone.rings()) - len(rooms)
        unexplained = sum("Please check" in each["title"] for each in phone.messages())
    print(f"\nKills: {dict(tally)}. {len(rooms)} alerts and answers arrived; {twice} rang twice")
    print(f"{unexplained} ended as 'Please check', as the broker lost the closing event")
