import pytest

from penumbra.link.outbox import CAPACITY, Outbox
from tests.support.outgoing import outgoing


def test_alerts_and_state_outlast_a_restart_in_order(outbox, tmp_path):
    alerts = [outgoing(number=number) for number in range(5)]
    outbox.add(alerts[:3], state="before")
    outbox.remove(alerts[0].id)
    outbox.add([outgoing("action"), *alerts[3:]], state="after")

    reopened = Outbox(tmp_path / "outbox.sqlite")
    assert list(reopened) == alerts[1:]
    assert reopened.state == "after"


def test_routine_events_never_touch_the_disk(outbox, tmp_path):
    before = (tmp_path / "outbox.sqlite").read_bytes()
    for entry in map(outgoing, ["action", "blind", "sighted", "left_bed"]):
        outbox.add([entry])
        assert (tmp_path / "outbox.sqlite").read_bytes() == before
        outbox.remove(entry.id)


@pytest.mark.parametrize("flood", ["action", "blind", "reminder", "test", "fall_cancelled"])
def test_no_flood_pushes_out_a_confirmed_fall(outbox, flood):
    alert = outgoing("fall_confirmed")
    outbox.add([alert, *(outgoing(flood) for _ in range(CAPACITY + 50))])
    assert next(iter(outbox)) == alert
    assert len(outbox) <= CAPACITY


def test_a_full_outbox_takes_new_alerts_but_no_routine_event(outbox):
    alerts = [outgoing() for _ in range(CAPACITY + 1)]
    outbox.add([*alerts, outgoing("action")])
    assert list(outbox) == alerts[1:]


def test_what_could_not_be_written_is_written_once_it_can_be(tmp_path, caplog):
    path = tmp_path / "missing" / "outbox.sqlite"
    outbox = Outbox(path)
    outbox.add([alert := outgoing()])
    assert list(outbox) == [alert]
    assert caplog.text.count("Cannot write") == 1

    path.parent.mkdir()
    outbox.store()
    assert outbox.on_disk
    assert list(Outbox(path)) == [alert]


def test_a_bed_alert_does_not_wait_out_a_long_outage(outbox):
    entries = [outgoing("left_bed"), outgoing()]
    outbox.add(entries)
    outbox.drop_stale(entries[0].made_at + 100)
    assert list(outbox) == entries
    outbox.drop_stale(entries[0].made_at + 130)
    assert list(outbox) == entries[1:]
