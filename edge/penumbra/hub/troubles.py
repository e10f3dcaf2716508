"""Tells contacts when a node, the broker or the hub itself is in trouble, and when that is over."""

from collections import defaultdict
from dataclasses import dataclass

from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Incidents
from penumbra.hub.outbox import Notification, Outbox, Urgency
from penumbra.hub.ringing import Ringing
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.words import Words, capitalised, listed, remedy_for, trouble_of

_URGENT_AFTER_S = 10.0  # with an incident open; a node's reconnection takes less
_WELL_AFTER_S = 60.0
_HUB = ""  # in place of a node


@dataclass
class Told:
    node: str
    trouble: str
    at: float
    contacts: list[str]


class Troubles:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        database: Database,
        incidents: Incidents,
        rooms: Rooms,
        outbox: Outbox,
        ringing: Ringing,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._incidents = incidents
        self._rooms = rooms
        self._outbox = outbox
        self._ringing = ringing
        self._contacts = Contacts(settings, clock, outbox)
        self._words = Words(settings, clock)
        self._told = Records(database, "troubles", Told)
        self._since: dict[tuple[str, str], float] = {}  # by node and trouble
        self._well_since: dict[str, float] = {}
        self._flapping = Allowance(6, 2 * 3600, clock.steady)

    def tick(self, own: dict[str, str]) -> None:
        """`own` holds a sentence for each of the hub's own troubles."""
        now, rooms = self._clock.steady(), self._rooms
        present = {(_HUB, trouble): now for trouble in own}
        for room in rooms if rooms.linked else ():
            present |= {(room.node, t): now - rooms.silent_s(room) for t in rooms.troubles(room)}
        self._since = {key: self._since.get(key, since) for key, since in present.items()}
        self._warn_of_incidents(now)
        self._tell_new(now, own)
        self._tell_ended(now)

    def _warn_of_incidents(self, now: float) -> None:
        after_s = min(_URGENT_AFTER_S, self._settings.offline_after_s)
        for incident in list(self._incidents.open.values()):
            room = self._rooms.get(incident.node)
            for trouble in self._rooms.troubles(room) if room else ():
                key = _HUB if trouble == "broker" else incident.node, trouble
                if now - self._since.get(key, now) >= after_s:
                    self._ringing.warn(incident, trouble)

    def _tell_new(self, now: float, own: dict[str, str]) -> None:
        """Rooms that fail together, as in a power cut, share one message."""
        waited: dict[str, dict[str, float]] = defaultdict(dict)
        for (node, trouble), since in self._since.items():
            told = self._told.get(f"{node}/{trouble}")
            is_news = told is None or self._clock.has_passed(DAY_S, told.at)
            if is_news and not self._flapping.wait_s(self._allowance_key(node, trouble)):
                waited[trouble][node] = (now - since) / self._settings.offline_after_s
        for trouble, shares in waited.items():
            if max(shares.values()) < 1:
                continue
            nodes_of = defaultdict(list)
            for node in (node for node, share in shares.items() if share >= 0.5):
                self._flapping.take(self._allowance_key(node, trouble))
                names = self._audience(node)
                self._told[f"{node}/{trouble}"] = Told(node, trouble, self._clock.now(), names)
                for name in names:
                    nodes_of[name].append(node)
            for name, nodes in nodes_of.items():
                title, text = self._bad_news(trouble, nodes, own)
                self._send(name, trouble, nodes, title, text, Urgency.HIGH)

    def _tell_ended(self, now: float) -> None:
        after_s = min(_WELL_AFTER_S, self._settings.offline_after_s)
        waited: dict[str, dict[str, float]] = defaultdict(dict)
        for key, told in self._told.items():
            room = self._rooms.get(told.node)
            if told.node and room is None:
                del self._told[key]
            elif (told.node, told.trouble) in self._since or (
                # Nothing is known of the camera of a node that is gone or paused.
                room and self._rooms.sight(room) not in self._sights_that_end(told.trouble)
            ):
                self._well_since.pop(key, None)
            else:
                waited[told.trouble][key] = (now - self._well_since.setdefault(key, now)) / after_s
        for trouble, shares in waited.items():
            if max(shares.values()) < 1:
                continue
            nodes_of = defaultdict(list)
            for key in (key for key, share in shares.items() if share >= 0.5):
                del self._well_since[key]
                told = self._told.pop(key)
                for name in told.contacts:
                    nodes_of[name].append(told.node)
            for name, nodes in nodes_of.items():
                text = self._good_news(trouble, nodes)
                self._send(name, trouble, nodes, "Working again", text, Urgency.QUIET)

    @staticmethod
    def _allowance_key(node: str, trouble: str) -> tuple[str, str]:
        """All of a node's faults share one, so that they cannot hide that it is offline."""
        return node, trouble.partition(":")[0] if node else trouble

    @staticmethod
    def _sights_that_end(trouble: str) -> tuple[str, ...]:
        if trouble == "blind":
            return ("watched",)
        return ("watched", "blind", "paused")

    def _audience(self, node: str) -> list[str]:
        contacts = self._contacts.on_duty(node)
        wanting = [contact for contact in contacts if contact.notices] or contacts[:1]
        if all(map(self._outbox.is_unreachable, wanting)):
            wanting = self._contacts.of_room(node)
        return [contact.name for contact in wanting]

    def _bad_news(self, trouble: str, nodes: list[str], own: dict[str, str]) -> tuple[str, str]:
        since = min(self._since[node, trouble] for node in nodes)
        when = self._clock.words(self._clock.now() - (self._clock.steady() - since))
        if nodes == [_HUB]:
            title = "The broker is offline" if trouble == "broker" else "The hub needs attention"
            return title, f"{own[trouble]} This began at {when}."
        room = self._rooms.get(nodes[0]) if len(nodes) == 1 else None
        state = {"offline": "Offline", "blind": "Cannot see"}.get(trouble, "Fault")
        title = f"{state}: {self._words.label(room.node) if room else f'{len(nodes)} rooms'}"
        risk = "" if state == "Fault" else " A fall there would not be reported."
        risk += remedy_for(trouble, room) if room else ""
        return title, f"Since {when}, {self._subject(nodes)} {trouble_of(trouble, room)}.{risk}"

    def _good_news(self, trouble: str, nodes: list[str]) -> str:
        if nodes == [_HUB]:
            return f"The hub's trouble with the {trouble} is over."
        fault = trouble_of(trouble).replace("has a fault", "is over its fault", 1)
        news = {"offline": "is back online", "blind": "can see again"}.get(trouble, fault)
        return f"{capitalised(self._subject(nodes))} {news}."

    def _subject(self, nodes: list[str]) -> str:
        if len(nodes) == 1:
            return f"the node in {self._words.room(nodes[0])}"
        return f"each node in {listed([self._words.room(node) for node in sorted(nodes)])}"

    def _send(
        self, name: str, trouble: str, nodes: list[str], title: str, text: str, urgency: Urgency
    ) -> None:
        # Good news replaces unsent bad news only if it covers the same rooms.
        subject = f"trouble {trouble} {' '.join(sorted(nodes))}"
        for contact in self._settings.contacts:
            if contact.name == name:
                notice = Notification(subject=subject, title=title, text=text, urgency=urgency)
                self._outbox.send(contact, notice)
