from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from penumbra.common.dates import DateError, end_from

NOW = datetime(2027, 1, 10, 15, tzinfo=ZoneInfo("Europe/Berlin"))  # a Sunday

TYPED = {
    "2027-01-15 00:00": "Friday|until fri.|next friday|bis Freitag|hasta el viernes|"
    "fino a venerdì|jusqu\u2019à vendredi|tot vrijdag|15 jan|Jan 15th|January 15, 2027|15.1.|"
    "the 15th of January|15.01.27|15/1|1/15/2027|15-01-2027|2027-01-15|bis zum 15. Januar|"
    "15 de enero|Fri, 15 Jan",
    "2027-01-11 18:00": "tomorrow 6pm|6 p.m. tomorrow|morgen um 18 Uhr|demain à 18h|11.1. 18:00|"
    "mañana a las 18:00|domani alle 18:00|morgen 18.00 uur|2027-01-11T17:00:00Z|2027-01-11 18:00",
    "2027-01-10 18:00": "18:00|6PM|sunday 18:00|today at 6:00 pm|3h|for 2h 60m|tot 18 uur|3 uur|"
    "jusqu'à 18h|3 Stunden",
    "2027-01-11 00:30": "0:30|12:30am|9,5 horas",
    "2027-01-17 00:00": "sunday",
    "2027-01-17 15:00": "a week|eine Woche|for 7 days|una settimana",
    "2027-03-02 00:00": "2 mar|mar 2|2. März|mar 2 mars",
    "2027-04-04 16:00": "12 weeks",  # summer time begins in between
}
REFUSED = {
    "unreadable": "|soon|20|25:00|31 feb|2 months|-1h|12 jui|friday or saturday|friday 6|"
    f"999999999 weeks|{'1h' * 5000}",
    "ambiguous": "1h30|3/4|3-4-2027|12.10|thursday 15 jan",
    "passed": "today|9 jan|30 dec|2020-01-01|0m|today 9am",
}


def cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts.split("|")]


def read(text):
    try:
        return f"{end_from(text, NOW):%Y-%m-%d %H:%M}"
    except DateError as error:
        return error.code


@pytest.mark.parametrize("table", [TYPED, REFUSED], ids=["typed", "refused"])
def test_an_end_is_read_as_people_type_it_or_refused_with_the_cause(table):
    assert {text: read(text) for text, expected in cases(table) if read(text) != expected} == {}


def test_a_date_early_in_the_year_is_next_year_s_in_december():
    assert end_from("3 jan", datetime(2026, 12, 31, 9)) == datetime(2027, 1, 3)


def test_an_absence_until_a_day_lasts_until_its_evening_so_that_nobody_is_missed_at_noon():
    ends = {
        "friday": datetime(2027, 1, 15, 20),
        "sunday": datetime(2027, 1, 17, 20),
        "today": datetime(2027, 1, 10, 20),
        "12 jan": datetime(2027, 1, 12, 20),
        "12 jan 9:00": datetime(2027, 1, 12, 9),
    }
    assert {text: end_from(text, datetime(2027, 1, 10, 9), away=True) for text in ends} == ends
