"""The types of event, which of them ring, and how many incidents a node may have open."""

from enum import Enum


class EventType(str, Enum):
    """The type of an event. Each equals its word in the MQTT contract."""

    FALL_SUSPECTED = "fall_suspected"
    FALL_CONFIRMED = "fall_confirmed"
    FALL_CANCELLED = "fall_cancelled"
    INACTIVITY = "inactivity"
    HELP = "help"
    QUESTION = "question"
    QUESTION_CLOSED = "question_closed"
    REMINDER = "reminder"
    ACKNOWLEDGED = "acknowledged"
    RESIDENT_ALL_RIGHT = "resident_all_right"
    CLOSED = "closed"
    SOMEONE_SEEN = "someone_seen"
    BLIND = "blind"
    SIGHTED = "sighted"
    TEST = "test"
    ACTION = "action"
    SAT_UP = "sat_up"
    LEFT_BED = "left_bed"

    def __str__(self) -> str:
        return self.value

    @property
    def starts_ringing(self) -> bool:
        return self in (EventType.FALL_CONFIRMED, EventType.INACTIVITY, EventType.HELP)

    @property
    def rings(self) -> bool:
        return self.starts_ringing or self is EventType.REMINDER


# For words from the wire or the disk, which may be a newer release's.
STARTS_RINGING = frozenset(each.value for each in EventType if each.starts_ringing)
RINGS = frozenset(each.value for each in EventType if each.rings)
BED_ALERTS = (EventType.SAT_UP.value, EventType.LEFT_BED.value)
#: An older bed alert helps nobody, and would wake a carer or light a room for nothing.
BED_ALERT_LIFE_S = 120

#: Of each kind, so that no number of calls for help leaves no room for a fall.
MOST_OPEN = {"fall": 32, "help": 4, "inactivity": 8}
MOST_OPEN_IN_ALL = sum(MOST_OPEN.values())
