"""Mosquitto behind a relay that lets only MQTT 3.1.1 through."""

from contextlib import contextmanager

from penumbra.link import mqtt311
from tests.support.broker import Mosquitto, wait_until
from tests.support.contract import ACL
from tests.support.outgoing import outgoing
from tests.support.tap import Tap

USERS = dict.fromkeys(["flat", "carer"], "secret")


@contextmanager
def old_broker(folder, right):
    acl = ACL.replace("readwrite penumbra/flat/event", f"{right} penumbra/flat/event")
    with Mosquitto(folder, users=USERS, acl=acl) as broker, Tap(broker.port) as tap:
        tap.passes_mqtt5 = False
        carer = broker.subscribe(user="carer", password="secret")
        yield tap, tap.url.replace("//", "//flat:secret@"), carer


def faults(link):
    return [fault.name for fault in link.faults]


def test_an_alert_that_comes_back_is_delivered_once(tmp_path, start_link):
    with old_broker(tmp_path, "readwrite") as (_, url, carer):
        (link := start_link(url)).send([outgoing()])
        wait_until(lambda: carer.events() and not link.undelivered())
        assert (len(carer.events()), faults(link)) == (1, [])


def test_a_dropped_alert_is_kept_and_the_link_goes_back_to_5(tmp_path, start_link, monkeypatch):
    monkeypatch.setattr(mqtt311, "_ECHO_WITHIN_S", 0.2)
    with old_broker(tmp_path, "read") as (tap, url, _):
        (link := start_link(url)).send([alert := outgoing()])
        wait_until(lambda: "alerts_unconfirmed" in faults(link))
        assert link.undelivered() == [alert.id]
        tap.passes_mqtt5 = True
        wait_until(lambda: "alerts_refused" in faults(link))  # which only MQTT 5 can say
        assert link.undelivered() == [alert.id]


def test_a_node_that_may_not_read_its_events_still_sends_them_all(tmp_path, start_link):
    with old_broker(tmp_path, "write") as (_, url, carer):
        start_link(url).send(alerts := [outgoing(), outgoing()])
        wait_until(lambda: len(carer.events()) >= 2)
        assert carer.events()[:2] == [each.event for each in alerts]


def test_an_alert_without_an_echo_is_repeated_for_about_an_hour():
    echoes, sent_at = mqtt311.Echoes(), []
    for now in range(10_000):
        if echoes.given_up({"e-1"}, now):
            break
        if not echoes.is_awaited("e-1", now):
            echoes.expect("e-1", now)
            sent_at.append(now)
    assert (sent_at[:3], len(sent_at), now) == ([0, 4, 12], 10, 4092)
    assert echoes.faults()
    echoes.confirmed("e-2")
    assert not echoes.faults()
