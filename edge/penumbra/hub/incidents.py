"""An incident as the hub remembers it, and the store of them."""

import logging
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal

from pydantic import BaseModel

from penumbra.contract.situations import Wording, situation_of, wording_of
from penumbra.hub.clock import AGREE_S, DAY_S, Clock
from penumbra.hub.database import Database
from penumbra.hub.residents import Owner
from penumbra.hub.retention import Retention
from penumbra.hub.settings import name_key

_log = logging.getLogger(__name__)

Action = Literal["acknowledge", "decline", "resolve", "false_alarm"]
Remark = Action | Literal["note", "take_back"]  #: all that a carer can put on record
#: The ending of an incident that its node stopped listing without saying why.
UNEXPLAINED = "unexplained"
#: The kind and the ending of a fall that no node reported, and that a carer entered.
MISSED = "missed"
CLOSING_ACTIONS: dict[str, Action] = {"resolved": "resolve", "false_alarm": "false_alarm"}
_ASIDES = ("note", "decline")  # neither brings help
_MOST_RECENT = 500
MOST_ANSWERS = 1000
_MOST_PHASES = 20
_MOST_EVENTS = 50


class Answer(BaseModel):
    action: Remark
    at: float
    by: str | None = None
    note: str | None = None
    eta_s: float | None = None  #: from `at` until they expect to be there


class Phase(BaseModel):
    """A situation that an incident was in before its present one."""

    at: float  #: when it ended
    situation: str | None
    title: str


class Rung(BaseModel):
    times: int = 0
    last_at: float = 0.0  #: on the clock's timer


class Sighting(BaseModel):
    """Somebody walked while an incident was open. It may have been a visitor."""

    at: float
    is_here: bool  #: or else in another room


class Entries(BaseModel):
    """What carers have entered for an incident's report."""

    told: str = ""
    came: str = ""
    came_at: float | None = None
    floor_min: int | None = None
    injury: str = ""
    action: str = ""
    by: str = ""  #: the last to enter anything


class Incident(BaseModel):
    """An incident as the hub knows it.

    Stored as JSON, so a renamed field needs a new version of the database. Times are Unix.
    """

    node: str
    id: str
    kind: str
    opened_at: float
    person: str | None = None  #: who lived there as it opened; empty if nobody was named
    room: str | None = None  #: the room's name then
    time_known: bool = True  #: if not, it began at `opened_at` or earlier
    doubtful: list[float] = []  #: those of its times that an untrusted clock gave
    situation: str | None = None  #: as the node names it, if it does
    title: str | None = None
    earlier: list[Phase] = []
    reason: str | None = None
    not_back_to: str | None = None
    zone: str | None = None
    evidence: str | None = None
    confirmed: bool = False
    alerted_at: float | None = None  #: when it became something to ring about
    heard_at: float | None = None  #: when the hub learnt of that
    acknowledged: Answer | None = None  #: the one in force; its `at` is on the clock's timer
    came_before: list[Answer] = []  #: those of others who are on the way too, as `acknowledged`
    declined: dict[str, float] = {}  #: who cannot go, and since when on the clock's timer
    learned: bool | None = None  #: whether its node learnt from a false alarm, once it has said
    not_learned_because: str = ""  #: in the node's words, which give the remedy too
    node_acknowledged: bool = False  #: whether the node has it too
    answers: list[Answer] = []  #: and notes, in the order of their coming
    is_reopened: bool = False  #: by a carer, so it is open whatever the node says
    all_right_at: float | None = None  #: when the resident last pressed "I am all right"
    someone_seen: Sighting | None = None
    closed_at: float | None = None
    ending: str | None = None
    entries: Entries = Entries()
    has_thumbnail: bool = False
    events: list[str] = []  #: their ids, to drop repeats and to recognise its thumbnail
    rung: dict[str, Rung] = {}  #: by contact
    unreached: list[str] = []  #: those of them whose service has yet to take a message about it
    rung_rank: int | None = None  #: of the worst situation for which it has rung
    was_mentioned: bool = False  #: in a message, before anybody was rung about it
    escalated_at: float = 0.0  #: on the clock's timer
    warned: list[str] = []  #: the room's troubles that a ring has told of

    @property
    def key(self) -> str:
        return f"{self.node}/{self.id}"

    @property
    def owner(self) -> Owner:
        return Owner(self.node, name_key(self.person or ""))

    @property
    def present_situation(self) -> str | None:
        return self.situation or situation_of(
            self.kind, self.reason, self.evidence, self.not_back_to
        )

    @property
    def wording(self) -> Wording:
        return wording_of(self.present_situation)

    @property
    def rank(self) -> int:
        return self.wording.rank

    @property
    def is_ringing(self) -> bool:
        return self.alerted_at is not None and not self.acknowledged and self.closed_at is None

    @property
    def got_up_from_fall(self) -> bool:
        return self.kind == "fall" and self.ending in ("got_up", "recovered")

    @property
    def coming(self) -> list[Answer]:
        """The answers of all who are on the way."""
        return [*self.came_before, self.acknowledged] if self.acknowledged else []

    def is_coming(self, name: str | None) -> bool:
        return any(each.by == name for each in self.coming)

    @property
    def last_answer(self) -> Answer | None:
        return next((each for each in reversed(self.answers) if each.action not in _ASIDES), None)

    @property
    def closing_answer(self) -> Answer | None:
        action = CLOSING_ACTIONS.get(self.ending or "")
        answers = [each for each in self.answers if each.action == action]
        return min(answers, key=lambda each: abs(each.at - (self.closed_at or 0)), default=None)

    @property
    def first_answer(self) -> Answer | None:
        """The first that was not taken back."""
        standing: list[Answer] = []
        for each in self.answers:
            if each.action == "take_back":
                del standing[-1:]
            elif each.action not in _ASIDES:
                standing.append(each)
        return next(iter(standing), None)

    @property
    def is_unanswered(self) -> bool:
        return self.alerted_at is not None and not (self.first_answer or self.acknowledged)

    @property
    def response_s(self) -> float | None:
        """From its start to the first answer."""
        answer = self.first_answer
        return self.seconds(self.opened_at, answer.at) if answer and self.alerted_at else None

    def seconds(self, start: float, end: float) -> float | None:
        """Return the time between two of its times, unless a wrong clock plainly gave one."""
        is_mixed = (start in self.doubtful) != (end in self.doubtful)
        return None if is_mixed and not -AGREE_S <= end - start <= DAY_S else max(0, end - start)

    def times(self) -> Iterator[tuple[BaseModel, str]]:
        """Yield where each time of day is kept: the holder, and the field's name."""
        own = "opened_at", "alerted_at", "heard_at", "all_right_at", "closed_at"
        yield from ((self, name) for name in own)
        yield from ((e, "at") for e in (*self.answers, *self.earlier, self.someone_seen) if e)

    def has_answer(self, answer: Answer) -> bool:
        """Tell whether it is the node's echo of one that is on record."""
        said = answer.action, answer.by, answer.note
        return any((each.action, each.by, each.note) == said for each in self.answers)

    def add_rung(self, name: str, rung: Rung) -> None:
        if name not in self.rung:
            self.unreached.append(name)
        self.rung[name] = rung

    def add_answer(self, answer: Answer) -> None:
        self.answers = [*self.answers[: MOST_ANSWERS - 1], answer]

    def add_phase(self, phase: Phase) -> None:
        self.earlier = [*self.earlier[: _MOST_PHASES - 1], phase]

    def add_event(self, event_id: str) -> None:
        self.events.append(event_id)
        if len(self.events) > _MOST_EVENTS:
            del self.events[_MOST_EVENTS // 2]  # the first ones name the thumbnail


def parse_incidents(rows: Iterable[tuple[str]]) -> Iterator[Incident]:
    for (document,) in rows:
        try:
            yield Incident.model_validate_json(document)
        except ValueError:
            _log.warning("Skipping an unreadable incident")


def incidents_during(
    connection: sqlite3.Connection, owners: Collection[Owner], start: float, end: float
) -> list[Incident]:
    """Return those that were open at any moment from `start` until `end`, oldest first."""
    query = (
        "SELECT node, resident, document FROM incidents "
        "WHERE opened_at < ? AND ifnull(closed_at >= ?, 1) ORDER BY opened_at"
    )
    wanted, rows = set(owners), connection.execute(query, (end, start))
    incidents = parse_incidents((row[2],) for row in rows if row[:2] in wanted)
    return [each for each in incidents if max(each.closed_at or end, each.opened_at) >= start]


class Incidents:
    def __init__(self, database: Database, clock: Clock, retention: Retention) -> None:
        self._retention = retention
        self._database = database
        self._clock = clock
        rows = database.read("SELECT document FROM incidents WHERE closed_at IS NULL")
        self.open = {incident.key: incident for incident in parse_incidents(rows)}
        self._by_node: dict[str, dict[str, Incident]] = {}
        for incident in self.open.values():
            self._by_node.setdefault(incident.node, {})[incident.id] = incident
            if incident.rung and incident.rung_rank is None:  # version 1 did not store it
                incident.rung_rank = incident.rank
        self.changes = 0  #: counts up, for whoever waits for news
        self._recent: dict[str, Incident] = {}  # closed, and perhaps not on the disk

    def find(self, node: str, incident_id: str) -> Incident | None:
        key = f"{node}/{incident_id}"
        if incident := self.open.get(key):
            return incident
        query = "SELECT document FROM incidents WHERE node = ? AND id = ?"
        rows = self._database.read(query, node, incident_id)
        if self._database.problem or self._database.unwritten(("incident", key)):
            return self._recent.get(key) or next(parse_incidents(rows), None)
        return next(parse_incidents(rows), None)  # the shell may have erased or renamed it

    def by_key(self, key: str) -> Incident | None:
        return self.find(*key.split("/", 1))

    def has_lately_closed(self, node: str, incident_id: str) -> bool:
        """Also true if it has since been erased."""
        return f"{node}/{incident_id}" in self._recent

    def open_in(self, node: str) -> list[Incident]:
        return list(self._by_node.get(node, {}).values())

    def alerts_in(self, node: str) -> list[Incident]:
        """Return those that are open and more than a suspicion."""
        return [each for each in self.open_in(node) if each.alerted_at is not None]

    def correct_times(self, corrections: Mapping[float, float]) -> None:
        for known in [*self.open.values(), *self._recent.values()] if corrections else ():
            incident = self.find(known.node, known.id)
            if incident and any(stamp in corrections for stamp in incident.doubtful):
                for holder, name in incident.times():
                    if (stamp := getattr(holder, name)) in incident.doubtful:
                        setattr(holder, name, corrections.get(stamp, stamp))
                incident.doubtful = [each for each in incident.doubtful if each not in corrections]
                self.save(incident)

    def save(self, incident: Incident) -> None:
        self.changes += 1
        stamps = {getattr(holder, name) for holder, name in incident.times()} - {None}
        incident.doubtful = sorted(
            at for at in stamps if at in incident.doubtful or self._clock.is_doubtful(at)
        )
        in_room = self._by_node.setdefault(incident.node, {})
        if incident.closed_at is None:
            self.open[incident.key] = in_room[incident.id] = incident
            self._recent.pop(incident.key, None)
        else:
            self.open.pop(incident.key, None)
            in_room.pop(incident.id, None)
            self._recent[incident.key] = incident
            if len(self._recent) > _MOST_RECENT:
                del self._recent[next(iter(self._recent))]
        self._database.write(
            ("incident", incident.key),
            "INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?)",
            *(incident.node, incident.id, incident.opened_at),
            incident.closed_at and self._retention.not_before_now(incident.closed_at),
            incident.model_dump_json(exclude_defaults=True),
            incident.owner.resident,
        )

    def note_reached(self, name: str, keys: Iterable[str]) -> None:
        for incident in map(self.by_key, keys):
            if incident and name in incident.unreached:
                incident.unreached.remove(name)
                self.save(incident)

    def remove(self, closed: Incident) -> None:
        self._recent.pop(closed.key, None)
        sql = "DELETE FROM incidents WHERE node = ? AND id = ?"
        self._database.write(("incident", closed.key), sql, closed.node, closed.id)

    def save_thumbnail(self, incident: Incident, png: bytes) -> None:
        sql = "INSERT OR REPLACE INTO thumbnails VALUES (?, ?, ?)"
        self._database.write(("thumbnail", incident.key), sql, incident.node, incident.id, png)
        incident.has_thumbnail = True
        self.save(incident)

    def thumbnail(self, node: str, incident_id: str) -> bytes | None:
        if unwritten := self._database.unwritten(("thumbnail", f"{node}/{incident_id}")):
            return bytes(unwritten[-1])
        query = "SELECT png FROM thumbnails WHERE node = ? AND incident = ?"
        return next((png for (png,) in self._database.read(query, node, incident_id)), None)
