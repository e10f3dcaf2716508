import signal

import paho.mqtt.client as mqtt
import pytest

from penumbra.link.broker import Broker
from penumbra.link.embedded import embedded_broker
from penumbra.link.outbox import Outbox
from penumbra.link.session import Link
from tests.support.broker import PATIENCE_S, Mosquitto, Subscriber, wait_until
from tests.support.outgoing import outgoing

FALL, THUMBNAIL = "penumbra/flat/fall", "penumbra/flat/thumbnail"


def test_events_wait_out_an_outage_and_arrive_once_in_order(broker, start_link, outbox):
    entries = [outgoing(kind) for kind in ["action", "fall_suspected", "action", "test"] * 5]
    outbox.add(entries)
    carer = broker.subscribe()
    assert start_link(broker.url).drain(PATIENCE_S)
    carer.sync()
    assert carer.events() == [entry.event for entry in entries]
    assert len(outbox) == 0


def test_state_from_during_an_outage_never_overwrites_the_present(broker, start_link):
    link = start_link(broker.url)
    assert link.drain(PATIENCE_S)
    broker.send_signal(signal.SIGSTOP)  # so that the first is in flight when the link breaks
    link.send(retained={FALL: b"clear"})
    broker.stop()
    wait_until(lambda: not link.connected)
    link.send(retained={FALL: b"confirmed"})
    broker.start()
    assert link.drain(PATIENCE_S)
    assert broker.retained()[FALL].payload == b"confirmed"


def test_an_alert_that_the_broker_never_answered_is_sent_again(
    broker, start_link, outbox, tmp_path
):
    link = start_link(broker.url)
    assert link.drain(PATIENCE_S)
    broker.send_signal(signal.SIGSTOP)
    link.send([alert := outgoing()])
    assert not link.drain(0.3)
    broker.stop()
    assert list(Outbox(tmp_path / "outbox.sqlite")) == [alert]
    broker.start()
    assert link.drain(PATIENCE_S)


def test_a_refused_alert_stays_until_the_acl_is_mended(tmp_path, start_link, outbox, caplog):
    with Mosquitto(tmp_path, acl="topic read #\n") as broker:
        carer = broker.subscribe()
        link = start_link(broker.url)
        link.send(alerts := [outgoing(), outgoing()], {FALL: b"confirmed"})
        wait_until(lambda: "flat/event (Not authorized)" in caplog.text)
        assert list(Outbox(tmp_path / "outbox.sqlite")) == alerts

        (broker.folder / "acl").write_text("topic readwrite #\n")
        broker.send_signal(signal.SIGHUP)
        assert link.drain(PATIENCE_S)
        carer.sync()
        assert carer.events() == [alert.event for alert in alerts]
        assert broker.retained()[FALL].payload == b"confirmed"
        assert caplog.text.count("flat/event (Not authorized)") == 1


@pytest.mark.parametrize(
    "options",
    [{"config": "max_packet_size 1000"}, {"acl": "topic penumbra/flat/event\n"}],
    ids=["too large", "not allowed"],
)
def test_a_thumbnail_that_cannot_go_holds_up_no_alert(tmp_path, start_link, options):
    with Mosquitto(tmp_path, **options) as broker:
        carer = broker.subscribe()
        start_link(broker.url).send([outgoing(thumbnail=bytes(5000))], {THUMBNAIL: bytes(5000)})
        carer.wait_for_event("fall_confirmed")
        assert not carer.on("thumbnail")


def test_beside_an_open_incident_only_another_incident_shows_its_thumbnail(broker, start_link):
    carer = broker.subscribe()
    entries = [outgoing("test", b"test"), outgoing("fall_suspected", b"second", incident="i-2")]
    start_link(broker.url).send(entries, {THUMBNAIL: b"first"})
    carer.wait_for_event("fall_suspected")
    assert [each.payload for each in carer.on("thumbnail")] == [b"first", b"second"]
    assert broker.retained()[THUMBNAIL].payload == b"first"


def test_a_thumbnail_left_by_a_crash_is_taken_down(broker, start_link):
    carer = broker.subscribe()
    carer.publish(THUMBNAIL, b"old", retain=True)
    start_link(broker.url)
    carer.wait_for("thumbnail", lambda message: message.payload == b"")
    assert THUMBNAIL not in broker.retained()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("error", [RuntimeError, SystemExit])
def test_an_exception_in_the_mqtt_client_loses_nothing(
    broker, start_link, monkeypatch, caplog, error
):
    carer = broker.subscribe()
    link = start_link(broker.url)
    assert link.drain(PATIENCE_S)

    def fail_once(*_, **__):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(mqtt.Client, "publish", fail_once)
    link.send([alert := outgoing()])
    wait_until(lambda: link.keep_running() or link.drain(0.1))
    assert carer.wait_for_event("fall_confirmed") == alert.event
    assert "MQTT client failed" in caplog.text or "MQTT thread had died" in caplog.text
    carer.wait_until_online()


def test_stopping_delivers_what_is_pending_and_then_says_offline(broker, outbox):
    carer = broker.subscribe()
    link = Link(Broker("127.0.0.1", broker.port), "flat", outbox)
    link.keep_running()
    carer.wait_until_online()
    link.send([outgoing(), outgoing()])
    link.stop()
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    assert len(carer.events()) == 2
    assert carer.messages[-1].payload == b"offline"


def test_a_late_will_of_an_earlier_run_is_corrected(broker, start_link):
    carer = broker.subscribe()
    start_link(broker.url)
    carer.wait_until_online()
    carer.publish("penumbra/flat/availability", "offline", retain=True)
    wait_until(lambda: len(carer.on("availability")) == 3)
    assert broker.retained()["penumbra/flat/availability"].payload == b"online"


def test_home_assistant_starting_has_all_state_sent_again(broker, start_link):
    carer = broker.subscribe()
    start_link(broker.url).send(retained={FALL: b"confirmed"})
    carer.wait_for("fall")
    carer.publish("homeassistant/status", "online")
    wait_until(lambda: len(carer.on("fall")) == 2)


def test_a_broker_without_mqtt_5_is_spoken_to_in_3_1_1(start_link, caplog):
    caplog.set_level("INFO", "penumbra")
    with embedded_broker() as address, Subscriber(address.port, mqtt5=False) as carer:
        start_link(str(address)).send([alert := outgoing()])
        assert carer.wait_for_event("fall_confirmed") == alert.event
    assert "(MQTT 3.1.1)" in caplog.text
