"""Tells contacts when a node, the broker or the hub itself is in trouble, and when that is over."""

from collections import defaultdict
from dataclasses import dataclass

from penumbra.contract.language import later, tr
from penumbra.contract.phrases import duration, listed
from penumbra.contract.received import tr_received
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Incidents
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.protection_log import ProtectionLog
from penumbra.hub.ringing import Ringing
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.words import Words, plain, remedy_for, trouble_sentence

_URGENT_AFTER_S = 10.0  # with an incident open; a node's reconnection takes less
_WELL_AFTER_S = 60.0
_HUB = ""  # in place of a node
_MOST_SENTENCES = 8
_LOST_STATE = "fault:lost_state"  # the node may have forgotten a fall
URGENT = "!"  #: starts the name of a trouble of the hub's that is told without waiting
_FAULT = later("Fault")
_TITLES = {
    "offline": later("Offline"),
    "blind": later("Cannot see"),
    _LOST_STATE: later("Please check"),
}
_OVER = {
    "offline": later("The camera is back online."),
    "blind": later("The camera can see again."),
}
#: The names of the hub's own troubles, as good news words them. Any other stays English.
PARTS = (
    later("the broker"),
    later("the disk"),
    later("the database"),
    later("the dashboard"),
    later("the settings"),
    later("the dead man's switch"),
    later("the dead man's switch ({way})"),
    later("the daily limit of {host}"),
    later("the rooms of {name}"),
    later("the answers of {name}"),
    later("the buttons of {name}"),
    later("the words of {name}"),
    later("the link to {name} by {service}"),
)


@dataclass
class Told:
    node: str
    trouble: str
    at: float  #: on the clock's timer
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
        log: ProtectionLog,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._incidents = incidents
        self._rooms = rooms
        self._outbox = outbox
        self._ringing = ringing
        self._log = log
        self._own: dict[str, str] = {}
        self._contacts = Contacts(settings, clock, rooms, outbox)
        self._words = Words(settings, clock)
        self._told = Records(database, "troubles", Told)
        self._since: dict[tuple[str, str], float] = {}  # by node and trouble
        self._well_since: dict[str, float] = {}
        self._flapping = Allowance(6, 2 * 3600, clock.steady)

    def tick(self, own: dict[str, str]) -> None:
        """`own` holds a sentence for each of the hub's own troubles."""
        now, rooms, self._own = self._clock.steady(), self._rooms, own
        present = {(_HUB, trouble): now for trouble in own}
        for room in rooms if rooms.linked else ():
            present |= {(room.node, t): now - rooms.silent_s(room) for t in rooms.troubles(room)}
        self._since = {key: self._since.get(key, since) for key, since in present.items()}
        self._warn_of_incidents(now)
        self._tell_new(now)
        self._tell_ended(now)

    def news(self, keys: list[str]) -> tuple[str, str, Urgency] | None:
        """Say how these troubles, all of one sort, stand now. None if it is too early to say."""
        pairs = [(node, trouble) for node, _, trouble in (key.partition("/") for key in keys)]
        bad = [pair for pair in pairs if pair in self._since and "/".join(pair) in self._told]
        good = [pair for pair in pairs if "/".join(pair) not in self._told and self._is_over(*pair)]
        if bad:
            title, text = self._bad_news(bad)
            return title, f"{text} {self._good_news(good)}" if good else text, Urgency.HIGH
        if good and good[0][1] == _LOST_STATE:  # it has ended, but they have not heard of it
            text = tr("The camera may have forgotten a fall.")
            return tr("Please check"), self._about([node for node, _ in good], text), Urgency.HIGH
        if good and not any(self._incidents.open_in(node) for node, _ in good):
            return tr("Working again"), self._good_news(good), Urgency.QUIET
        return None

    def _warn_of_incidents(self, now: float) -> None:
        after_s = min(_URGENT_AFTER_S, self._settings.offline_after_s)
        for incident in list(self._incidents.open.values()):
            room = self._rooms.get(incident.node)
            for trouble in self._rooms.troubles(room) if room else ():
                key = _HUB if trouble == "broker" else incident.node, trouble
                if now - self._since.get(key, now) >= after_s:
                    self._ringing.warn(incident, trouble)

    def _tell_new(self, now: float) -> None:
        clock, shares = self._clock, {}
        for (node, trouble), since in self._since.items():
            told = self._told.get(f"{node}/{trouble}")
            is_news = not told or (clock.has_passed(DAY_S, told.at) and clock.may_be_day())
            if is_news and not self._flapping.wait_s(self._allowance_key(node, trouble)):
                share = (now - since) / self._settings.offline_after_s
                is_urgent = trouble.startswith(URGENT) or trouble == _LOST_STATE
                shares[node, trouble] = 1 if is_urgent else share
        news = []
        for node, trouble in _ripe(shares):
            self._flapping.take(self._allowance_key(node, trouble))
            news.append(Told(node, trouble, clock.timer(), self._contacts.to_notify(node)))
            self._told[f"{node}/{trouble}"] = news[-1]
            self._log.add(node, "trouble", self._bad_news([(node, trouble)])[1])
        self._send(news, Urgency.HIGH)

    def _tell_ended(self, now: float) -> None:
        after_s, shares = min(_WELL_AFTER_S, self._settings.offline_after_s), {}
        for key, told in self._told.items():
            if told.node and self._rooms.get(told.node) is None:
                del self._told[key]
            elif self._is_over(told.node, told.trouble):
                since = self._well_since.setdefault(key, now)
                shares[told.node, told.trouble] = (now - since) / after_s
            else:
                self._well_since.pop(key, None)
        news = []
        for node, trouble in _ripe(shares):
            del self._well_since[f"{node}/{trouble}"]
            news.append(self._told.pop(f"{node}/{trouble}"))
            self._log.add(node, "trouble_over", self._good_news([(node, trouble)]))
        self._send([each for each in news if each.trouble != _LOST_STATE], Urgency.QUIET)

    def _is_over(self, node: str, trouble: str) -> bool:
        if (node, trouble) in self._since:
            return False
        # Nothing is known of the camera of a node that is gone or paused.
        sights = ("watched",) if trouble == "blind" else ("watched", "blind", "paused")
        room = self._rooms.get(node)
        return self._rooms.sight(room) in sights if room else node == _HUB

    @staticmethod
    def _allowance_key(node: str, trouble: str) -> tuple[str, str]:
        """All of a node's faults share one, so that they cannot hide that it is offline."""
        return node, trouble.partition(":")[0] if node else trouble

    def _bad_news(self, pairs: list[tuple[str, str]]) -> tuple[str, str]:
        nodes, trouble = [node for node, _ in pairs], pairs[0][1]
        age_s = self._clock.steady() - min(self._since[pair] for pair in pairs)
        since = tr("It has been so for {length}.", length=duration(age_s))
        if self._clock.is_trusted():
            began = self._clock.words(self._clock.now() - age_s)
            since = tr("It has been so since {when}.", when=began)
        if nodes[0] == _HUB:
            sentences = [
                self._own[each] for _, each in sorted(pairs, key=lambda p: p[1] != "broker")
            ]
            if more := len(sentences[_MOST_SENTENCES:]):
                sentences[_MOST_SENTENCES:] = [tr("The dashboard has {count} more.", count=more)]
            is_broker = (_HUB, "broker") in pairs
            title = tr("The broker is offline") if is_broker else tr("The hub needs attention")
            return title, " ".join([*sentences, since])
        room = self._rooms.get(nodes[0]) if len(nodes) == 1 else None
        label = self._words.label(room.node) if room else tr("{count} rooms", count=len(nodes))
        title = tr("{subject}: {text}", subject=tr(_TITLES.get(trouble, _FAULT)), text=label)
        sentences = [self._about(nodes, trouble_sentence(trouble, room)), since]
        if not trouble.startswith("fault:"):
            sentences.append(tr("A fall there would not be reported."))
        return title, " ".join(sentences) + (remedy_for(trouble, room) if room else "")

    def _good_news(self, pairs: list[tuple[str, str]]) -> str:
        nodes, trouble = [node for node, _ in pairs], pairs[0][1]
        if nodes[0] == _HUB:
            parts = [tr_received(f"the {each.removeprefix(URGENT)}") for _, each in pairs]
            return tr("The hub's trouble with {parts} is over.", parts=listed(parts))
        news = _OVER.get(trouble, later("The camera is over its fault ({fault})."))
        return self._about(nodes, tr(news, fault=plain(trouble.removeprefix("fault:"))))

    def _about(self, nodes: list[str], text: str) -> str:
        rooms = listed([self._settings.room_name(node) for node in sorted(nodes)])
        return tr("{subject}: {text}", subject=rooms, text=text)

    def _send(self, news: list[Told], urgency: Urgency) -> None:
        keys = defaultdict(list)
        for told in news:
            for name in told.contacts:
                keys[name, _sort_of(told.node, told.trouble)].append(f"{told.node}/{told.trouble}")
        for (name, sort), about in keys.items():
            notice = Pending(
                subject=f"trouble {sort}", urgency=urgency, kind="trouble", about=about
            )
            self._outbox.send(name, notice)


def _sort_of(node: str, trouble: str) -> str:
    return trouble if node else "of the hub"


def _ripe(shares: dict[tuple[str, str], float]) -> list[tuple[str, str]]:
    """Return the troubles that have waited their full time, and their like that have waited half.

    So rooms that fail together, as in a power cut, share one message.
    """
    sorts = {_sort_of(*pair) for pair, share in shares.items() if share >= 1}
    return [pair for pair, share in shares.items() if share >= 0.5 and _sort_of(*pair) in sorts]
