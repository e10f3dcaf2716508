"""Does what a contact asks for on their ntfy topic, by a word or a button, and replies there."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from penumbra.contract.commands import LONGEST_AWAY_S, LONGEST_PAUSE_S, ModeName
from penumbra.contract.events import new_id
from penumbra.contract.fields import LONGEST_NAME
from penumbra.contract.language import tr
from penumbra.contract.phrases import listed
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.orders import Orders, Outcome
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.questions import Questions
from penumbra.hub.rights import may_close, readers_with
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.wishes import (
    LONGEST_TEXT,
    WORDS,
    Offer,
    UnclearError,
    Verb,
    Wish,
    offer,
    split_name,
    split_word,
    with_end,
)
from penumbra.hub.words import Words, first_lines

FRESH_S = 120  #: an older word or press may no longer be wanted
_MODES: dict[Verb, ModeName] = {"pause": "paused", "away": "away", "resume": "watching"}
_MOST_IDS = 1000  # of one second's messages


@dataclass(frozen=True)
class Written:
    """A message on a contact's own topic. Its times are by the server's clock."""

    id: str
    text: str
    at: int
    age_s: float


class PhoneRequests:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        database: Database,
        rooms: Rooms,
        outbox: Outbox,
        orders: Orders,
        questions: Questions,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._rooms = rooms
        self._outbox = outbox
        self._orders = orders
        self._questions = questions
        self._words = Words(settings, clock)
        # For each topic's first reader: the last second that was read, and its messages' ids.
        self._read_to = Records(database, "words read", tuple[int, list[str]])
        # Each word has its own, so that no number of others keeps out a `resume`.
        self._pace = Allowance(12, 60, clock.steady)
        self._warnings = Allowance(1, 600, clock.steady)

    def is_new(self, name: str, written: Written) -> bool:
        """Tell, once, whether it counts. The server sends old messages on each new connection."""
        is_readable = written.age_s <= FRESH_S and len(written.text) <= LONGEST_TEXT
        if not (is_readable and may_close(self._settings, name)):
            return False
        # By the topic, which stays the same when its contacts are renamed or reordered.
        topic = NtfyTopic.parse(readers_with(self._settings, name)[0].ntfy or "").url
        at, ids = self._read_to.get(topic, (0, []))
        is_set_back = at > written.at + written.age_s + FRESH_S  # the server's clock
        if written.at > at or is_set_back:
            at, ids = written.at, []
        if written.at < at or written.id in ids or len(ids) >= _MOST_IDS:
            return False
        self._read_to[topic] = at, [*ids, written.id]
        return True

    def on_text(self, name: str, text: str) -> bool:
        """Tell whether it was a word, and was answered."""
        verb, rest = split_word(text) or (None, "")
        if verb is None or not self.keeps_pace(name, verb):
            return False
        try:
            self._grant(name, *self._read(name, verb, rest))
        except UnclearError as error:
            self._refuse(name, f"{error}\n{self._words.help()}")
        return True

    def on_wish(self, name: str, wish: Wish) -> None:
        if not (may_close(self._settings, name) and self.keeps_pace(name, wish.verb)):
            return
        if wish.verb == "arrival":  # also for a room that is not theirs, if they were rung for it
            asking = Pending(
                subject="arrival", urgency=Urgency.NORMAL, kind="arrival", about=wish.nodes
            )
            self._outbox.send(name, asking)
            return
        try:
            self._grant(name, wish, is_for_all=bool(wish.nodes))
        except UnclearError as error:
            self._refuse(name, str(error))

    def keeps_pace(self, name: str, word: str) -> bool:
        if self._pace.take((name, word)):
            return True
        if self._warnings.take(name):
            self._refuse(name, tr("Too many requests. Please wait a minute."))
        return False

    def _read(self, name: str, verb: Verb, rest: str) -> tuple[Wish, bool]:
        """Also tell whether it names a group, and so is meant for each resident in it."""
        own, settings = self._nodes_of(name), self._settings
        groups = {"all", *(group for node in own for group in settings.groups_of(node))}
        others = {each for n in own for each in (n, settings.room_name(n), self._rooms.home_of(n))}
        chosen, time = split_name(rest, groups | others)
        try:
            return self._wish(verb, own, chosen, time), chosen in groups
        except UnclearError:
            with suppress(UnclearError):  # the "3" of "3 days" may be a room, and "June" a resident
                if time:
                    return self._wish(verb, own, None, rest), False
            raise

    def _wish(self, verb: Verb, own: list[str], chosen: str | None, time: str) -> Wish:
        nodes = [
            node
            for node in own
            if chosen and (self._rooms.selects([chosen], node) or self._resident(node) == chosen)
        ]
        if (chosen and not nodes) or (time and verb not in ("pause", "away")):
            raise UnclearError(tr("The hub did not understand the name or the time."))
        wish = Wish(verb=verb, nodes=nodes)
        return with_end(wish, time, self._clock) if time else wish

    def _grant(self, name: str, wish: Wish, is_for_all: bool) -> None:
        nodes = [each for each in self._nodes_of(name) if each in wish.nodes or not wish.nodes]
        readers = [each.name for each in readers_with(self._settings, name)]
        by = " / ".join(readers)[:LONGEST_NAME]
        if not nodes:
            raise UnclearError(tr("The hub knows no such room of yours."))
        if wish.verb == "status":
            self._tell_status(name, nodes, wish.nodes)
            return
        if wish.question:
            done = self._orders.answer(nodes[0], wish.question, wish.verb == "yes", by)
        else:
            duration_s = self._duration_s(wish)
            if not is_for_all and len(set(map(self._resident, nodes))) > 1:
                self._ask_which(name, wish, nodes)
                return
            done = self._orders.set_mode(nodes, _MODES[wish.verb], by, duration_s, readers)
        done.add_done_callback(partial(self._tell_outcome, name, wish))

    def _duration_s(self, wish: Wish) -> float | None:
        duration_s = wish.until - self._clock.now() if wish.until else wish.duration_s
        if duration_s is None:
            return None
        if duration_s <= 0:
            raise UnclearError(tr("That time has passed."))
        if wish.verb == "pause" and duration_s > LONGEST_PAUSE_S:
            raise UnclearError(tr("A pause lasts a day at most. For longer, use Away."))
        if duration_s > LONGEST_AWAY_S:
            raise UnclearError(tr("An absence lasts a year at most."))
        return duration_s

    def _tell_status(self, name: str, nodes: list[str], chosen: list[str]) -> None:
        rooms = filter(None, map(self._rooms.get, nodes))
        verbs: list[Verb] = ["pause", "away", "status"]
        if any(room.status and room.status.mode != "watching" for room in rooms):
            verbs = ["resume", "pause", "away"]
        status = Pending(
            subject=f"status {' '.join(chosen)}",
            urgency=Urgency.NORMAL,
            kind="status",
            about=nodes,
            offers=[offer(verb, chosen) for verb in verbs],
        )
        self._outbox.send(name, status)
        self._questions.repeat(name, nodes)

    def _ask_which(self, name: str, wish: Wish, nodes: list[str]) -> None:
        homes: dict[str, list[str]] = {}
        for node in nodes:
            homes.setdefault(self._resident(node) or self._settings.room_name(node), []).append(
                node
            )
        offers = [
            Offer(label=home, wish=wish.model_copy(update={"nodes": own}))
            for home, own in homes.items()
        ]
        text = tr(
            'You look after {names}. Press a name, or write it after the word, as in "{example}".',
            names=listed(list(homes)),
            example=f"{tr(WORDS[wish.verb]).lower()} {next(iter(homes))}",
        )
        self._reply(name, tr("For whom?"), text, offers)

    def _tell_outcome(self, name: str, wish: Wish, done: Future[list[Outcome]]) -> None:
        outcomes = sorted(done.result(), key=lambda each: each.ok)
        lines = first_lines([each.text for each in outcomes])
        changed = [each.node for each in outcomes if each.ok]
        offers = [offer("status")]
        if changed and wish.verb in ("pause", "away"):
            lines.append(self._words.risk(_MODES[wish.verb]))
            offers.insert(0, offer("resume", changed))
        if changed and wish.verb == "away" and not (wish.until or wish.duration_s):
            lines.append(tr("Without an end, the absence lasts until somebody is seen at home."))
            offers[1:] = [
                Offer(label=label, wish=Wish(verb="away", nodes=changed, duration_s=days * DAY_S))
                for label, days in [(tr("For 3 days"), 3), (tr("For 2 weeks"), 14)]
            ]
        elif wish.verb == "resume":
            offers += [offer("pause", wish.nodes), offer("away", wish.nodes)]
        title = tr("Done") if len(changed) == len(outcomes) else tr("Please check")
        self._reply(name, title, "\n".join(lines), offers)

    def _refuse(self, name: str, text: str) -> None:
        self._reply(name, tr("Nothing was changed"), text, [offer("status")])

    def _reply(self, name: str, title: str, text: str, offers: Sequence[Offer]) -> None:
        reply = Pending(
            subject=new_id("reply"),
            urgency=Urgency.NORMAL,
            kind="reply",
            title=title,
            text=text,
            offers=list(offers[:3]),
        )
        self._outbox.send(name, reply)

    def _nodes_of(self, name: str) -> list[str]:
        readers = readers_with(self._settings, name)
        nodes = sorted(room.node for room in self._rooms)
        return [n for n in nodes if all(self._rooms.selects(each.rooms, n) for each in readers)]

    def _resident(self, node: str) -> str:
        """Rooms that nothing tells apart are taken for one home."""
        home = self._rooms.home_of(node)
        is_named = self._settings.person_in(node) or home != self._settings.room_name(node)
        return home if is_named else ""
