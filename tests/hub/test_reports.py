"""Reports, and falls that the camera missed."""

import csv
import io
from datetime import date

from penumbra.hub.archive import Archive
from penumbra.hub.dashboard import history_views
from penumbra.hub.incidents import Entries
from penumbra.hub.reports import missed_fall, report_of
from penumbra.hub.residents import Owner
from tests.support.hub_core import Core

ADA = [Owner("bedroom", "ada")]


def exported(core, owners=ADA):
    sheet = history_views.export(core.settings, core.clock, owners).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(sheet)))


def test_a_report_gives_the_times_and_what_a_carer_entered(tmp_path):
    core = Core(tmp_path, 'person = "Ada"')
    core.fall()
    core.wait(120, 30)
    core.press(core.rings("Second")[0])
    incident = core.hub.incidents.open["bedroom/i-1"]
    incident.entries = Entries(came="Second", came_at=core.clock.now() + 300, injury="=bruise")
    core.wait(480, 30)
    core.hub.answer(incident, "resolve", "Second")
    assert dict(report_of(incident, core.settings, core.clock)["facts"]) == {
        "Resident": "Ada",
        "Room": "bedroom",
        "Situation": "Fall",
        "Began": "Thu 2 Jul 2026, 03:14",
        "Alert raised": "Thu 2 Jul 2026, 03:14",
        "First answered": "Thu 2 Jul 2026, 03:16",
        "Ending": "Second said at 03:24 that all is well.",
        "Time on the floor": "10 min, by the times of the incident",
        "Who was told": "First, Second",
        "Who came": "Second",
        "When they came": "Thu 2 Jul 2026, 03:21",
    }
    (row,) = exported(core)
    assert (row["on_floor_s"], row["injury"]) == ("600", "'=bruise")
    assert row["came_at"] == "2026-07-02T03:21:00+01:00"


def test_a_contact_counts_as_told_only_once_a_message_has_gone_out(tmp_path):
    def told():
        return dict(report_of(core.hub.incidents.find("bedroom", "i-1"), *given)["facts"])

    core = Core(tmp_path)
    given, core.broken = (core.settings, core.clock), {"First"}
    core.fall()
    core.wait(10)
    core.restart()
    assert told()["Who was told"] == "Second"
    core.broken.clear()
    core.wait(120, 5)
    assert told()["Who was told"] == "First, Second"


def test_a_missed_fall_never_rings_and_stays_its_residents(tmp_path):
    core = Core(tmp_path, 'person = "Ada"')
    core.hub.incidents.save(missed_fall(core.hub, "bedroom", at := core.clock.now() - 60, "Ann"))
    core.wait(60, 30)
    core.restart('person = "Bea"')
    core.wait(120, 30)
    entered_late = [missed_fall(core.hub, "bedroom", at + s, "Ann") for s in (0, 180)]
    assert [each.person for each in entered_late] == ["Ada", "Bea"]
    assert not core.sent
    totals = history_views.past(core.settings, core.clock, ADA, date(2026, 7, 2), 1, True)["totals"]
    assert (totals["missed"], totals["alerts"], totals["unanswered"]) == (1, 0, 0)
    assert [(row["person"], row["ending"]) for row in exported(core)] == [("Ada", "missed")]
    assert not exported(core, [Owner("bedroom", "bea")])
    with Archive(core.settings) as archive:
        archive.erase(archive.stays_named(["Ada"]))
    assert not exported(core)
