"""The latest incidents, kept in the state folder so that a restart does not erase the night."""

import time
from collections.abc import Collection, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, TypeAdapter

from penumbra.care import Reason
from penumbra.contract.events import Event
from penumbra.setup_page.accounts import Account, Accounts, NearMiss
from penumbra.setup_page.unwatched import Unwatched, UnwatchedRecord
from penumbra.stored import json_file
from penumbra.system.clock import clock_is_synchronised

HISTORY_FILE = "recent-alerts.json"
#: Of those that rang, and as many again of those that did not, which must not crowd them out.
MOST_KEPT = 20
_OPENING = {"fall_suspected": "fall", "inactivity": "inactivity", "help": "help"}
_OPENING_DETAILS = ("confidence", "reason", "zone", "evidence", "not_back_to")
_MOST_ANSWERS = 2
_TIME = TypeAdapter[datetime](AwareDatetime)
_LONGEST_NOTE = 200
#: All but incidents is stored with the next event, or this late, to spare the memory card.
SAVE_EVERY_S = 3600.0


class _Answer(BaseModel):
    event_type: str
    by: str | None = None
    note: str | None = None


class _Entry(BaseModel):
    incident: str
    kind: str
    since: AwareDatetime
    time_trusted: bool
    confirmed: bool
    confidence: float | None = None
    reason: str | None = None
    zone: str | None = None
    evidence: str | None = None
    not_back_to: str | None = None
    someone_seen: str | None = None
    answers: list[_Answer] = []
    said_all_right: bool = False
    ended: str | None = None
    cancelled_because: str | None = None


class _Stored(BaseModel):
    version: Literal[1] = 1
    entries: list[_Entry] = []  #: oldest first
    near_misses: list[NearMiss] = []
    accounts: dict[str, Account] = {}
    unwatched: UnwatchedRecord | None = None


class History:
    def __init__(self, state_folder: Path, *, keeps_near_misses: bool = True) -> None:
        self._file = json_file(state_folder / HISTORY_FILE, _Stored)
        stored = self._file.load() or _Stored()
        self._entries = {entry.incident: entry for entry in stored.entries}
        self._accounts = Accounts(
            stored.accounts, stored.near_misses, keeps_near_misses=keeps_near_misses
        )
        self.unwatched = Unwatched(stored.unwatched)
        self._saved_at = time.monotonic()
        self._opened_at: dict[str, float] = {}  # monotonic, for those of this run
        # The file must no longer say that the node was stopped, nor hold an unwanted diary.
        self._changed = bool(stored.unwatched or stored.near_misses)
        self.described = self._describe()  #: newest first
        self.near_misses: list[dict[str, Any]] = []  #: newest first
        self.accounts: dict[str, Account] = {}  #: by incident or near miss; new at each change
        self._describe_reasons()

    def note(self, event: Event) -> None:
        """Only `save` writes, so this holds up no alert."""
        details, event_type = event.details, event.event_type
        if kind := _OPENING.get(event_type):
            self._open(kind, event)
        entry = self._entries.get(details.get("incident", ""))
        if entry is None or event_type == "reminder":
            return
        self._changed = True
        if event_type == "fall_confirmed":
            entry.confirmed, entry.evidence = True, details.get("evidence")
        elif event_type == "fall_cancelled":
            entry.ended, entry.cancelled_because = "cancelled", details.get("reason")
        elif event_type == "someone_seen":
            entry.someone_seen = details["where"]
        elif event_type == "resident_all_right":
            entry.said_all_right = True
        elif event_type == "closed":
            entry.ended = details["reason"]
        if "by" in details or "note" in details:
            note = details.get("note", "")[:_LONGEST_NOTE] or None
            answer = _Answer(event_type=event_type, by=details.get("by"), note=note)
            entry.answers = [*entry.answers, answer][-_MOST_ANSWERS:]

    def note_reasons(self, reasons: Sequence[Reason]) -> None:
        """Call it after `note` has had the events that came with them."""
        if not reasons:
            return
        still_open = [key for key, entry in self._entries.items() if not entry.ended]
        if self._accounts.add(reasons, still_open):
            self._describe_reasons()

    def end_all_but(self, open_incidents: Collection[str]) -> None:
        """An incident may have ended while the page was off, or just before a crash."""
        for entry in self._entries.values():
            if not entry.ended and entry.incident not in open_incidents:
                entry.ended, self._changed = "unknown", True

    def save(self, *, stopping: bool = False) -> None:
        """Store it all if an incident has changed, or if the last time is long enough ago."""
        if not (self._changed or stopping or time.monotonic() - self._saved_at >= SAVE_EVERY_S):
            return
        self._changed, self._saved_at = False, time.monotonic()
        for rang in (True, False):
            alike = [
                each for each in self._entries.values() if each.ended and each.confirmed == rang
            ]
            for entry in alike[:-MOST_KEPT]:
                del self._entries[entry.incident]
                self._opened_at.pop(entry.incident, None)
        self.described = self._describe()
        self._describe_reasons()
        stored = _Stored(
            entries=[*self._entries.values()],
            near_misses=[*self._accounts.near_misses.values()],
            accounts=self.accounts,
            unwatched=self.unwatched.record(stopping=stopping),
        )
        self._file.save(stored)

    def _describe_reasons(self) -> None:
        accounts = self._accounts
        accounts.keep_only(self._entries)
        self.accounts = dict(accounts.lines)
        self.near_misses = [
            each.model_dump(mode="json") | {"opened_at": accounts.opened_at.get(key)}
            for key, each in reversed(accounts.near_misses.items())
        ]

    def _open(self, kind: str, event: Event) -> None:
        incident = event.details["incident"]
        self._opened_at[incident] = time.monotonic()
        details: dict[str, Any] = {key: event.details.get(key) for key in _OPENING_DETAILS}
        self._entries[incident] = _Entry(
            incident=incident,
            kind=kind,
            since=datetime.now(timezone.utc),
            time_trusted=clock_is_synchronised(),
            confirmed=kind != "fall",
            **details,
        )

    def _describe(self) -> list[dict[str, Any]]:
        return [
            entry.model_dump(mode="json") | {"opened_at": self._opened_at.get(incident)}
            for incident, entry in reversed(self._entries.items())
        ]


def with_age(described: dict[str, Any]) -> dict[str, Any]:
    """Add the age of an entry, since the phone's clock is more often right than the node's."""
    entry = dict(described)
    if (opened_at := entry.pop("opened_at")) is not None:
        return entry | {"age_s": round(time.monotonic() - opened_at, 1), "restored": False}
    age = datetime.now(timezone.utc) - _TIME.validate_python(entry["since"])
    return entry | {"age_s": round(age.total_seconds(), 1), "restored": True}
