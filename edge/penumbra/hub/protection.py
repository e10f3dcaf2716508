"""Notices when a room's protection is changed, and tells its contacts who did it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pydantic import BaseModel

from penumbra.contract.fields import printable
from penumbra.contract.language import later, tr
from penumbra.contract.messages import Status
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database, Records
from penumbra.hub.orders import Orders
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.protection_log import Kind, ProtectionLog
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.words import Words

_SETTLE_S = 2.0  # `config`, and the `status` that names who changed it, come separately
_LONGEST_VALUE = 80
_MOST_CHANGES = 8
#: By the mode, whether it is new, and whether it has an end.
_LOWERED = {
    ("paused", True, False): later("Paused by {by}."),
    ("paused", True, True): later("Paused by {by} until {when}."),
    ("paused", False, False): later("Still paused by {by}."),
    ("paused", False, True): later("Still paused by {by} until {when}."),
    ("away", True, False): later("Set to Away by {by}."),
    ("away", True, True): later("Set to Away by {by} until {when}."),
    ("away", False, False): later("Still set to Away by {by}."),
    ("away", False, True): later("Still set to Away by {by} until {when}."),
}


class Known(BaseModel):
    """What a room's contacts last heard of its protection."""

    mode: str = "watching"
    until: float | None = None
    told_at: float = 0.0  #: on the clock's timer
    config: dict[str, Any] | None = None


class Protection:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        database: Database,
        rooms: Rooms,
        outbox: Outbox,
        log: ProtectionLog,
        orders: Orders,
    ) -> None:
        self._orders = orders
        self._clock = clock
        self._rooms = rooms
        self._outbox = outbox
        self._log = log
        self._contacts = Contacts(settings, clock, rooms, outbox)
        self._words = Words(settings, clock)
        self._known = Records(database, "protection", Known)
        self._entries = Allowance(60, 10, clock.steady)
        # Changes that come faster than this are told together, a little later.
        self._messages = Allowance(6, 600, clock.steady)
        self._unsent = Records(database, "unsent changes", Pending)  # by contact

    def tick(self) -> None:
        for room in self._rooms:
            is_heard = self._rooms.sight(room) not in ("unknown", "offline")
            if room.status and is_heard and not self._entries.wait_s(room.node):
                self._check_mode(room, room.status)
                if room.config and self._clock.steady() - room.config_at >= _SETTLE_S:
                    self._check_config(room, room.config, room.status.changed_by)
        for name in self._unsent:
            if self._messages.take(name):
                self._outbox.send(name, self._unsent.pop(name))

    def record_of_hub(self, node: str, text: str, by: str | None, also: Sequence[str] = ()) -> None:
        """Log and tell a change of the hub's own settings. `node` is empty if it is no room's."""
        self._log.add(node, "settings", text, by)
        text = self._words.about(node, text) if node else text
        for name in {*self._contacts.to_notify(node), *also}:
            self._add_line(name, node, text, Urgency.NORMAL)

    def _check_mode(self, room: Room, status: Status) -> None:
        known, mode = self._known.get(room.node) or Known(), status.mode
        until = status.mode_until.timestamp() if status.mode_until else None
        # A node works the end out anew as its clock is set, so only a clear change counts.
        has_moved = abs((until or 0) - (known.until or 0)) > 300
        is_new = mode != known.mode or (mode != "watching" and has_moved)
        if not (is_new or self._is_worth_repeating(known)):
            return
        changes = {"mode": mode, "until": until, "told_at": self._clock.timer()}
        self._known[room.node] = known.model_copy(update=changes)
        by, end = status.mode_by, self._words.mode_until(room)
        kind: Kind = "watching" if mode == "watching" else "away" if mode == "away" else "paused"
        if mode == "watching":
            text = tr("Watched again, resumed by {by}.", by=by) if by else tr("Watched again.")
        else:
            form = _LOWERED.get((mode, is_new, bool(end)), later("Set to {mode} by {by}."))
            text = tr(form, by=by or tr("someone who gave no name"), when=end, mode=mode)
            text += f" {self._words.risk(mode)}"
        is_loud = kind == "paused" or (kind == "away" and is_new)
        askers = self._orders.take_askers(room.node, mode)
        self._record(room, kind, text, by, Urgency.NORMAL if is_loud else Urgency.QUIET, askers)

    def _is_worth_repeating(self, known: Known) -> bool:
        """Falls still ring during an absence, so that can wait for the day."""
        if known.mode != "away":
            return known.mode != "watching" and self._clock.has_passed(DAY_S, known.told_at)
        gap_s = DAY_S * (7 if known.until else 1)
        return self._clock.has_passed(gap_s, known.told_at) and self._clock.may_be_day()

    def _check_config(self, room: Room, config: dict[str, Any], by: str | None) -> None:
        known = self._known.get(room.node) or Known()
        if config != known.config:
            self._known[room.node] = known.model_copy(update={"config": config})
            who = by or tr("Someone who gave no name")
            if known.config and (changes := list(_differences(known.config, config, who))):
                if more := len(changes[_MOST_CHANGES:]):
                    changes[_MOST_CHANGES:] = [tr("Further changes: {count}.", count=more)]
                self._record(room, "settings", " ".join(changes), by, Urgency.NORMAL)

    def _record(
        self,
        room: Room,
        kind: Kind,
        text: str,
        by: str | None,
        urgency: Urgency,
        askers: Collection[str] | None = None,
    ) -> None:
        """A change that `askers` ordered through the hub is told to those off duty as well."""
        self._entries.take(room.node)
        self._log.add(room.node, kind, text, by)
        text = self._words.about(room.node, text)
        if self._clock.is_trusted():
            text = f"{self._clock.local():%H:%M} \N{MIDDLE DOT} {text}"
        others = [] if askers is None else self._contacts.of_room(room.node)
        told = {contact.name: Urgency.QUIET for contact in others if contact.notices}
        told |= dict.fromkeys(self._contacts.to_notify(room.node), urgency)
        for name in (each for each in told if each not in (askers or ())):
            self._add_line(name, room.node, text, told[name])

    def _add_line(self, name: str, node: str, text: str, urgency: Urgency) -> None:
        about = [node] if node else []
        line = Pending(subject="changes", urgency=urgency, kind="changes", about=about, text=text)
        self._unsent[name] = line.after(self._unsent.get(name))


def _differences(old: dict[str, Any], new: dict[str, Any], who: str) -> Iterator[str]:
    """A key that only one of them has came or went with an upgrade."""
    for key in (key for key in new if key in old and new[key] != old[key]):
        before, after = _zones(old[key]), _zones(new[key])
        if key != "zones" or before is None or after is None:
            values = {"setting": _shown(key), "old": _shown(old[key]), "new": _shown(new[key])}
            yield tr("{who} changed {setting} from {old} to {new}.", who=who, **values)
            continue
        for name in before | after:
            was, now = before.get(name), after.get(name)
            if was != now and (zone := now or was):
                form = later('{who} changed the {kind} zone "{name}".')
                if not was:
                    form = later('{who} added the {kind} zone "{name}".')
                elif not now:
                    form = later('{who} removed the {kind} zone "{name}".')
                yield tr(form, who=who, kind=_shown(zone.get("kind")), name=_shown(name))


def _zones(value: object) -> dict[str, dict[str, Any]] | None:
    """Return zones by name, without the fields that are not set."""
    if not (isinstance(value, list) and all(isinstance(zone, dict) for zone in value)):
        return None
    return {str(z.get("name")): {key: each for key, each in z.items() if each} for z in value}


def _shown(value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return tr("off") if value is None else printable(text[:_LONGEST_VALUE])
