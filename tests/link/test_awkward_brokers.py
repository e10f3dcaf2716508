"""Real brokers with limits: alerts arrive, and a fault gives the true cause."""

import socket
import threading

import pytest

from penumbra.link import connection
from penumbra.link.broker import Broker
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.outgoing import outgoing
from tests.support.tap import Tap

DISCOVERY, FALL = "homeassistant/device/penumbra_flat/config", "penumbra/flat/fall"
THUMBNAIL, COMMAND = "penumbra/flat/thumbnail", "penumbra/flat/command"


def wait_for_faults(link, *names):
    wait_until(lambda: tuple(fault.name for fault in link.faults) == names, f"the faults {names}")
    return link.faults


@pytest.mark.parametrize("limit", ["message_size_limit 2048", "max_packet_size 2048"])
def test_a_size_limit_costs_no_alert_and_no_connection(tmp_path, start_link, outbox, limit):
    with Mosquitto(tmp_path, config=limit) as broker:
        carer = broker.subscribe()
        link = start_link(broker.url)
        alerts = [outgoing("acknowledged", note="é" * 1000), outgoing(thumbnail=bytes(9000))]
        link.send(alerts, {DISCOVERY: bytes(12000), THUMBNAIL: bytes(8000), FALL: b"confirmed"})
        carer.wait_for_event("fall_confirmed")
        assert [event["id"] for event in carer.events()] == [alert.id for alert in alerts]
        (fault,) = wait_for_faults(link, "message_size")
        assert limit.split()[0] in fault.remedy
        assert link.drain(PATIENCE_S)
        assert broker.retained()[FALL].payload == b"confirmed"
        assert [each.payload for each in carer.on("availability")] == [b"online"]


def test_a_broker_that_hangs_up_on_large_messages_gets_the_rest(broker, start_link):
    carer = broker.subscribe()
    with Tap(broker.port, hang_up_over=2048) as tap:
        link = start_link(tap.url)
        link.send([outgoing()], {DISCOVERY: bytes(12000), THUMBNAIL: bytes(8000), FALL: b"down"})
        carer.wait_for_event("fall_confirmed")
        wait_for_faults(link, "message_size")
        assert link.drain(PATIENCE_S)
        retained = broker.retained()
        assert retained[FALL].payload == b"down"
        assert retained["penumbra/flat/availability"].payload == b"online"


def test_an_alert_whose_receipt_is_lost_is_sent_again(broker, start_link):
    carer = broker.subscribe()
    with Tap(broker.port, lose_receipts=1) as tap:
        start_link(tap.url).send([outgoing("help"), outgoing()])
        carer.wait_for_event("fall_confirmed")
        assert [each.payload for each in carer.on("availability")] == [b"online"]
        assert len(carer.events("help")) == 2


@pytest.mark.parametrize(
    ("config", "faults"),
    [
        ("retain_available false", ["no_retain"]),
        ("max_qos 0", ["no_qos"]),
        ("retain_available false\nmax_qos 0", ["no_retain", "no_qos"]),
        ("max_inflight_messages 1", []),
    ],
)
def test_alerts_pass_a_broker_that_can_do_less(tmp_path, start_link, config, faults):
    with Mosquitto(tmp_path, config=config) as broker:
        carer = broker.subscribe()
        link = start_link(broker.url)
        link.send([outgoing("help"), outgoing()], {FALL: b"confirmed"})
        assert link.drain(PATIENCE_S)
        carer.wait_for_event("fall_confirmed")
        carer.wait_for("fall")
        wait_for_faults(link, *faults)


def test_a_refused_subscription_is_a_fault(broker, start_link):
    with Tap(broker.port, refuse_subscriptions=True) as tap:
        (fault,) = wait_for_faults(start_link(tap.url), "commands_refused")
    assert COMMAND in fault.reason


def test_a_busy_broker_is_not_blamed_on_the_password():
    with socket.create_server(("127.0.0.1", 0)) as server:

        def refuse():
            with server.accept()[0] as client:
                client.recv(1000)
                client.sendall(bytes([0x20, 3, 0, 0x89, 0]))

        threading.Thread(target=refuse).start()
        with pytest.raises(connection.BrokerError, match="Server busy") as refusal:
            connection.connect(Broker(*server.getsockname()), "flat", expect_mqtt5=True)
    assert "password" not in str(refusal.value)


def test_a_corrected_password_needs_no_restart(tmp_path, start_link, caplog):
    (password := tmp_path / "password").write_text("wrong")
    with Mosquitto(tmp_path, users={"flat": "right"}) as broker:
        link = start_link(broker.url, broker_username="flat", broker_password_file=password)
        wait_until(lambda: "refused the login" in caplog.text)
        password.write_text("right\n")
        wait_until(lambda: link.connected)


def test_a_fresh_request_with_retain_is_obeyed_if_it_is_a_call_for_help(broker, start_link):
    carer = broker.subscribe()
    link = start_link(broker.url)
    carer.wait_until_online()
    carer.publish(COMMAND, {"command": "mode", "mode": "paused"}, retain=True)
    carer.publish(COMMAND, {"command": "help"}, retain=True)
    assert [each.fields for each in wait_until(link.inbox.take)] == [{"command": "help"}]
    assert "retain" in carer.wait_for("command/result").json["error"]
