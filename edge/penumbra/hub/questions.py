"""Passes the nodes' questions on to the contacts, with buttons for the answer."""

from collections.abc import Iterable

from penumbra.contract.language import tr
from penumbra.contract.messages import Event, ListedQuestion
from penumbra.contract.words import ANSWERS, QUESTIONS
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database, Records
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.rights import may_close
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.wishes import Offer, Verb, Wish
from penumbra.hub.words import Words

_MOST_REMEMBERED = 20  # for each node


class Questions:
    def __init__(
        self, settings: HubSettings, clock: Clock, database: Database, rooms: Rooms, outbox: Outbox
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._rooms = rooms
        self._outbox = outbox
        self._contacts = Contacts(settings, clock, rooms, outbox)
        self._words = Words(settings, clock)
        self._asked = Records(database, "questions", list[str])  # their ids, by node
        self._pace = Allowance(4, 900, clock.steady)

    def on_event(self, node: str, event: Event, age_s: float) -> None:
        """Take the question before an alert. Only its event says, by any clock, when that rings."""
        left_s = (event.rings_in_s or 0) - age_s
        if left_s <= 0 or not self._is_news(node, event.id, "all_well"):
            return
        text = tr(
            "{situation}: the camera {where} is asking if all is well.",
            situation=tr(event.heading),
            where=self._words.where(node),
        )
        question = Pending(
            subject=f"question {node}",
            urgency=Urgency.QUIET,
            kind="question",
            node=node,
            title=tr("Asking if all is well: {room}", room=self._words.label(node)),
            text=text,
            rings_at=self._clock.timer() + left_s,
            offers=_offers(node, event.question) if event.question else [],
        )
        for name in self._contacts.to_notify(node):
            self._outbox.send(name, question)

    def on_status(self, room: Room) -> None:
        """Take the other questions, from the status, so that a lost event loses none."""
        for question in _listed(room):
            if self._is_news(room.node, question.question, question.about):
                for name in self._to_ask(room.node):
                    self._ask(name, room.node, question)

    def repeat(self, name: str, nodes: Iterable[str]) -> None:
        """Ask again, since on an iPhone only the newest message's buttons work."""
        rooms = filter(None, map(self._rooms.get, nodes))
        for node, question in [(room.node, each) for room in rooms for each in _listed(room)][:2]:
            self._ask(name, node, question)

    def _to_ask(self, node: str) -> list[str]:
        """Prefer those who can answer from their phone."""
        usual = self._contacts.to_notify(node)
        for names in (usual, [contact.name for contact in self._contacts.of_room(node)]):
            if able := [name for name in names if may_close(self._settings, name)]:
                return able
        return usual

    def _ask(self, name: str, node: str, question: ListedQuestion) -> None:
        pending = Pending(
            subject=f"question {node} {question.about}",
            urgency=Urgency.NORMAL if question.about == "back" else Urgency.QUIET,
            kind="choice",
            node=node,
            title=tr("A question: {room}", room=self._words.label(node)),
            about=[question.question],
            offers=_offers(node, question.question),
        )
        self._outbox.send(name, pending)

    def _is_news(self, node: str, key: str, about: str) -> bool:
        asked = self._asked.get(node, [])
        if key in asked or not self._pace.take((node, about)):
            return False
        self._asked[node] = [*asked, key][-_MOST_REMEMBERED:]
        return True


def _listed(room: Room) -> list[ListedQuestion]:
    questions = room.status.questions if room.status else ()
    return [each for each in questions if each.about in QUESTIONS and each.about != "all_well"]


def _offers(node: str, question: str) -> list[Offer]:
    verbs: tuple[Verb, ...] = "yes", "no"
    return [
        Offer(label=tr(ANSWERS[verb]), wish=Wish(verb=verb, nodes=[node], question=question))
        for verb in verbs
    ]
