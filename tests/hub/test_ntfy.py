"""`penumbra hub` between a real broker and a real ntfy server."""

import base64
import json
import signal
import socket
import urllib.error

import pytest

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.settings_editor import new_topic
from tests.support.broker import wait_until
from tests.support.home import Home, a_fall, lying_still
from tests.support.hub import HubProcess, StandInNodes, contact, event, health
from tests.support.ntfy import NtfyServer, Phone, PrivateNtfyServer, fetch


def test_a_real_fall_rings_and_is_answered_and_closed_from_the_phone(tmp_path, broker, first):
    settings = contact("Zoë", first, "ntfy_may_close = true\npictures = true")
    carer = broker.subscribe()
    with (
        HubProcess(tmp_path, broker.url, settings) as hub,
        Home(tmp_path / "n", broker.url) as home,
    ):
        home.play(a_fall(), lying_still(16))
        ring = first.wait_for("in the flat")
        assert ring["priority"] == 5
        assert [each["label"] for each in ring["actions"]] == [
            "On my way",
            "I cannot go",
            "All is well",
        ]
        assert "attachment" not in ring
        picture = first.wait_for("What the camera saw")
        assert fetch(picture["attachment"]["url"]).startswith(b"\x89PNG")
        first.press(ring)
        assert carer.wait_for_event("acknowledged")["by"] == "Zoë"
        first.press(first.wait_for("Zoë is on the way"), "All is well")
        assert carer.wait_for_event("closed")["reason"] == "resolved"
        first.wait_for("All clear")
        assert len(first.rings()) == 1
        hub.process.send_signal(signal.SIGTERM)
        assert hub.process.wait(30) == 0
        assert first.url.rpartition("/")[2] not in hub.log


@pytest.mark.parametrize(
    ("topic", "setting"),
    [
        ("mum", ""),
        ("a-long-secret-topic-for-mums-house-at-number-42", ""),
        ("penumbra-aaaaa-bbbbb-ccccc-22222", ""),
        (new_topic("").lstrip("/"), "ntfy_may_close = false"),
    ],
    ids=["short", "hand-made", "look-alike", "forbidden"],
)
def test_a_topic_that_somebody_made_up_cannot_close(tmp_path, broker, ntfy, topic, setting):
    phone = Phone(ntfy, topic)
    with (
        HubProcess(tmp_path, broker.url, contact("First", phone, setting)),
        StandInNodes(broker, "hall") as nodes,
    ):
        fetch(phone.url, b"pause")
        nodes.fall("hall")
        phone.press(phone.wait_for("hall"))
        phone.press(phone.wait_for("First is on the way"), "There in 10 min")
        phone.wait_for("expects to be there")
    labels = {a["label"] for m in phone.messages() for a in m.get("actions", ())}
    assert labels == {"On my way", "I cannot go", "There in 10 min", "There in 30 min"}
    assert {each["command"] for each in nodes.commands} == {"acknowledge"}


def test_every_topic_that_setup_makes_counts_as_generated():
    assert all(NtfyTopic.parse(new_topic("http://127.0.0.1")).is_generated for _ in range(200))


@pytest.mark.parametrize("is_moved", [True, False], ids=["moved", "removed"])
def test_the_switch_is_cancelled_on_its_former_topic(tmp_path, broker, first, second, is_moved):
    switch = '[dead_mans_switch]\nntfy = "{}"\n'.format
    with HubProcess(tmp_path, broker.url, switch(first.url)) as hub:
        first.wait_for("offline", "&sched=1")
        hub.process.terminate()
        hub.process.wait()
    with HubProcess(tmp_path, broker.url, switch(second.url) * is_moved):
        wait_until(lambda: all(each["event"] != "message" for each in first.messages("&sched=1")))
        if is_moved:
            second.wait_for("offline", "&sched=1")


def test_a_generated_topic_closes_and_takes_no_forged_or_replayed_press(tmp_path, broker, ntfy):
    first = Phone(ntfy, new_topic("").lstrip("/"))
    with (
        HubProcess(tmp_path, broker.url, contact("First", first)),
        StandInNodes(broker, "hall") as nodes,
    ):
        incident = nodes.fall("hall")
        button = first.wait_for("hall")["actions"][0]
        for forged in [
            incident,
            button["body"][:-1],
            json.dumps({"command": "resolve"}),
            "x" * 4000,
        ]:
            fetch(button["url"], forged.encode())
        for _ in range(2):
            fetch(button["url"], button["body"].encode())
        wait_until(lambda: nodes.commands)
        first.press(first.wait_for("First is on the way"), "All is well")
        first.wait_for("All clear")
        wait_until(lambda: len(nodes.commands) > 1)
        assert [each["command"] for each in nodes.commands] == ["acknowledge", "resolve"]
        assert not button["clear"]
        assert not any("attachment" in message for message in first.messages())


def test_a_login_opens_a_private_server_and_stays_off_the_phone(tmp_path, broker):
    with PrivateNtfyServer(tmp_path) as ntfy:
        ntfy.add_hub()
        login, phone = base64.b64encode(b"hub:p@ss").decode(), ntfy.phone("mum")
        settings = contact("First", phone).replace("://", "://hub:p%40ss@")
        with HubProcess(tmp_path, broker.url, settings), StandInNodes(broker, "hall") as nodes:
            nodes.fall("hall")
            ring = phone.wait_for("hall")
            assert login not in json.dumps(ring)
            with pytest.raises(urllib.error.HTTPError):
                Phone(ntfy, "mum").messages()
            phone.press(ring, "All is well")
            assert wait_until(lambda: nodes.commands)[0]["command"] == "resolve"


def test_words_and_their_buttons_work_and_none_counts_again_after_a_kill(tmp_path, broker, ntfy):
    phone = Phone(ntfy, new_topic("").lstrip("/"))
    settings = 'phone = "0123 456"\nrooms = [{node = "hall"}, {node = "attic"}]\n'
    with (
        StandInNodes(broker, "hall", "attic") as nodes,
        HubProcess(tmp_path, broker.url, settings + contact("First", phone)) as hub,
    ):
        fetch(phone.url, b"away", {"Title": "Another program"})
        fetch(phone.url, b"Status. ")
        phone.press(phone.wait_for("attic: Watching."), "Pause")
        phone.press(phone.wait_for("hall: Paused until"), "Resume")
        wait_until(lambda: len(nodes.commands) == 4)
        fetch(phone.url, b"AWAY hall for 3 days")
        phone.wait_for("hall: Away until")
        hub.kill()
        hub.start()
        nodes.fall("attic")
        ring = phone.wait_for("in the attic", "&priority=5")
        assert ring["message"].endswith("\nPhone: 0123 456")
        phone.press(ring)
        phone.press(phone.wait_for("First is on the way"), "Time of arrival")
        phone.press(phone.wait_for("When will you be there?"), "There in 30 min")
        phone.press(phone.wait_for("expects to be there"), "False alarm")
        phone.wait_for("has learnt from this false alarm")
    assert [each.get("mode", each["command"]) for each in nodes.commands] == [
        *("paused", "paused", "watching", "watching", "away"),
        *("acknowledge", "acknowledge", "false_alarm"),
    ]


def test_a_topic_that_the_hub_may_not_read_is_reported_and_its_buttons_work(tmp_path, broker):
    with PrivateNtfyServer(tmp_path) as ntfy:
        ntfy.add_hub("*-answers")
        ntfy.run("access hub mum write", "access everyone mum read")
        phone = Phone(ntfy, "mum")
        settings = contact("First", phone).replace("://", "://hub:p%40ss@")
        with (
            HubProcess(tmp_path, broker.url, f"offline_after_s = 3\n{settings}"),
            StandInNodes(broker, "hall") as nodes,
        ):
            phone.wait_for("What First writes is not heard")
            nodes.fall("hall")
            phone.press(phone.wait_for("had a fall"))
            assert wait_until(lambda: nodes.commands)[0]["by"] == "First"


def test_what_happens_while_the_hub_is_dead_is_not_lost(tmp_path, broker, first):
    with (
        HubProcess(tmp_path, broker.url, contact("First", first)) as hub,
        StandInNodes(broker, "hall", "attic") as nodes,
    ):
        nodes.fall("hall")
        ring = first.wait_for("hall")
        hub.kill()
        first.press(ring)
        nodes.close("attic", nodes.fall("attic"))
        hub.start()
        assert wait_until(lambda: nodes.commands)[0]["by"] == "First"
        first.wait_for("Fall in the attic")


def test_contacts_that_hang_or_are_down_hold_up_nobody(tmp_path, broker, first):
    with socket.create_server(("127.0.0.1", 0)) as deaf, NtfyServer(tmp_path) as other:
        hanging = (
            f'[[contacts]]\nname = "Hangs"\nntfy = "http://127.0.0.1:{deaf.getsockname()[1]}/a"\n'
        )
        late = Phone(other, "late")
        other.stop()
        settings = f"escalate_after_s = 1\n{hanging}{contact('Down', late)}"
        settings += contact("Tokenless", late, 'ntfy_token_file = "gone"') + contact("Up", first)
        with (
            HubProcess(tmp_path, broker.url, settings) as hub,
            StandInNodes(broker, "hall") as nodes,
        ):
            nodes.fall("hall")
            first.wait_for("hall")
            assert "Cannot reach Hangs" not in hub.log  # its request has not even timed out
            hub.kill()
            other.start()
            hub.start()
            assert late.wait_for("hall")["priority"] == 5


def test_a_flood_and_rubbish_from_one_node_hide_no_other_alert(tmp_path, broker, first):
    with (
        HubProcess(tmp_path, broker.url, contact("First", first)),
        StandInNodes(broker, "wild", "hall") as nodes,
    ):
        nodes.send("wild", "event", b"x" * 5_000_000)
        for _ in range(1000):
            nodes.send("wild", "event", event("action"))
            nodes.send("wild", "event", b'{"event_type": "help"')
            nodes.send("wild", "health", health())
        nodes.fall("hall")
        first.wait_for("hall")
        assert len(first.messages()) == 1


def test_a_lost_broker_is_told_and_the_hub_returns_with_it(tmp_path, broker, first):
    settings = f"offline_after_s = 1\n{contact('First', first)}"
    with HubProcess(tmp_path, broker.url, settings), StandInNodes(broker, "hall") as nodes:
        broker.stop()
        first.wait_for("The broker is offline")
        nodes.fall("hall")
        broker.start()
        first.wait_for("had a fall")
        nodes.send("hall", "availability", "offline", retain=True)
        first.wait_for("The camera is offline", "&priority=5")


def test_the_dead_mans_switch_is_renewed_and_outlives_the_hub(tmp_path, broker, first, second):
    heartbeat = f"{second.url}/trigger"  # ntfy publishes on a GET, and so counts them
    settings = f'[dead_mans_switch]\nntfy = "{first.url}"\nurl = "{heartbeat}"\nafter_s = 30'
    with HubProcess(tmp_path, broker.url, settings) as hub:
        armed = first.wait_for("offline", "&sched=1")
        hub.kill()
        hub.start()
        wait_until(lambda: len(second.messages()) >= 2)
        wait_until(lambda: [m["id"] for m in first.messages("&sched=1")] not in ([], [armed["id"]]))
    assert len(first.messages("&sched=1")) == 1


def test_the_dead_mans_switch_is_renewed_after_each_message(tmp_path, broker, first):
    settings = f'{contact("First", first)}[dead_mans_switch]\nntfy = "{first.url}"'
    with HubProcess(tmp_path, broker.url, settings), StandInNodes(broker, "hall") as nodes:
        armed = first.wait_for("offline", "&sched=1")
        nodes.fall("hall")
        first.wait_for("hall")
        wait_until(lambda: first.wait_for("offline", "&sched=1")["id"] != armed["id"])


@pytest.mark.extended
def test_the_dead_mans_switch_fires_only_once_the_hub_is_dead(tmp_path, broker, first, second):
    settings = (
        f'[dead_mans_switch]\nntfy = "{first.url}"\nurl = "{second.url}/trigger"\nafter_s = 10'
    )
    with HubProcess(tmp_path, broker.url, settings) as hub:
        wait_until(lambda: len(second.messages()) >= 8)
        assert not first.messages()
        hub.kill()
        first.wait_for("The hub is offline")
        hub.start()
        first.wait_for("back online")
        wait_until(lambda: len(first.messages("&sched=1")) == 3)
        hub.kill()
        wait_until(lambda: len(first.messages("&priority=4")) == 2)
        assert len({each["sequence_id"] for each in first.messages("&priority=4")}) == 2
