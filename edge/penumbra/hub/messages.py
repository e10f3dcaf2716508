"""Puts what is pending into words, from the state of the rooms at the moment of sending."""

from penumbra.contract.language import tr
from penumbra.contract.words import MODES
from penumbra.hub.buttons import Buttons
from penumbra.hub.incidents import UNEXPLAINED, Action, Incident, Incidents
from penumbra.hub.outbox import Notification, Pending, Urgency
from penumbra.hub.rooms import Rooms
from penumbra.hub.routine import TEST
from penumbra.hub.troubles import Troubles
from penumbra.hub.words import Words, listed, trouble_of

_CLOSING: tuple[Action, ...] = ("resolve", "false_alarm")
_MOST_TOLD = 4  # incidents or troubles of one room in one message


class TooEarlyError(Exception):
    """It is calm news that is not known to be true just now, or whose room has an alert."""


class Messages:
    def __init__(
        self, words: Words, incidents: Incidents, rooms: Rooms, buttons: Buttons, troubles: Troubles
    ) -> None:
        self._words = words
        self._incidents = incidents
        self._rooms = rooms
        self._buttons = buttons
        self._troubles = troubles

    def compose(self, name: str, pending: Pending) -> Notification | None:
        """Return the message for a contact, or None if nothing is left to say."""
        node, title, text, urgency = pending.node, pending.title, pending.text, pending.urgency
        buttons: dict[Action, str] = {}
        if node and pending.kind in ("room", "picture"):
            return self._of_room(name, node, pending)
        if node and pending.kind == "test":
            title = f"Test: {self._words.label(node)}"
            text = f"This is only a test from {self._words.room(node)}. Please answer it."
            buttons = self._buttons.make(name, [TEST + node], ["acknowledge"])
        elif node and pending.kind == "question":
            rings = self._words.rings_in(pending.rings_at)
            if rings is None or self._incidents.alerts_in(node):
                return None
            text += rings
        elif pending.kind == "trouble":
            if (news := self._troubles.news(pending.about)) is None:
                raise TooEarlyError
            title, text, urgency = news
        elif pending.kind == "changes":
            title = self._title_of_changes(pending.about)
        text += self.open_elsewhere(name)
        return Notification(pending.subject, title, text, urgency, node, buttons)

    def _of_room(self, name: str, node: str, pending: Pending) -> Notification | None:
        opened = sorted(
            self._incidents.open_in(node),
            key=lambda each: (each.alerted_at is None, -each.rank, not each.is_ringing),
        )
        alerts = [each for each in opened if each.alerted_at is not None]
        named = [self._incidents.find(*key.split("/", 1)) for key in pending.about if "/" in key]
        ended = [each for each in named if each and each.closed_at is not None]
        picture = None
        if pending.kind == "picture":
            shown = [each for each in alerts if each.key in pending.about]
            picture = self._incidents.thumbnail(node, shown[0].id) if shown else None
            ended = []
        if not (opened or ended) or (pending.kind == "picture" and not picture):
            return None
        urgency = self._urgency(pending, alerts)
        # More may have happened while the hub was away.
        if urgency < Urgency.RING and self._rooms.is_awaited(node):
            raise TooEarlyError
        asks = urgency == Urgency.RING or any(each.is_ringing for each in alerts)
        actions: tuple[Action, ...] = ("acknowledge", *_CLOSING) if asks else _CLOSING
        # The least explained and the worst come first, as only a few are told.
        ended.sort(key=lambda each: (each.ending != UNEXPLAINED, -each.rank))
        sentences = ["What the node saw."] if picture else []
        sentences += self._present(node, opened) if opened else []
        sentences += [self._words.story(each) for each in ended[:_MOST_TOLD]]
        sentences += [] if opened else self._doubts(node)
        text = " ".join(sentences) + self.open_elsewhere(name, node)
        text += "".join(map(self._words.note, ended[:_MOST_TOLD]))  # last, as it may be cut
        for each in opened:
            if not (each.rung or each.was_mentioned):
                each.was_mentioned = True
                self._incidents.save(each)
        return Notification(
            subject=pending.subject,
            title=self._title(node, opened, ended, asks),
            text=text,
            urgency=urgency,
            node=node,
            buttons=self._buttons.make(name, [a.key for a in alerts], actions if alerts else ()),
            is_repeat=pending.is_repeat and urgency == Urgency.RING and not ended,
            follows_press=any(a.acknowledged and a.acknowledged.by == name for a in alerts),
            picture=picture,
        )

    def _urgency(self, pending: Pending, alerts: list[Incident]) -> Urgency:
        still_rings = any(each.is_ringing or pending.despite_answer for each in alerts)
        if pending.urgency < Urgency.RING or still_rings:
            return pending.urgency
        # A ring that was overtaken. Unless it was a repeat, this is the first that they hear.
        return Urgency.NORMAL if pending.is_repeat and not pending.about else Urgency.HIGH

    def _title(self, node: str, opened: list[Incident], ended: list[Incident], asks: bool) -> str:
        if not opened:
            is_sure = all(each.ending != UNEXPLAINED for each in ended)
            return f"{'All clear' if is_sure else 'Please check'}: {self._words.label(node)}"
        if asks or any(not each.acknowledged for each in opened):
            return self._words.title(opened[0])
        return self._words.on_the_way(opened[0]).rstrip(".")

    def _present(self, node: str, opened: list[Incident]) -> list[str]:
        words, worst = self._words, opened[0]
        sentences = [words.situation(each) for each in opened[:_MOST_TOLD]]
        if more := len(opened[_MOST_TOLD:]):
            sentences.append(f"{more} more {'is' if more == 1 else 'are'} open.")
        sentences += self._doubts(node)
        if worst.acknowledged:
            sentences.insert(0, words.on_the_way(worst))
        elif worst.alerted_at is None:
            sentences.append("The node is waiting to see if they get up.")
        elif last := worst.last_answer:
            by, when = last.by or "Someone", words.time(worst, last.at)
            did = "took the last answer back" if last.action == "take_back" else "answered"
            link = "so" if last.action == "take_back" else "but"
            sentences.append(f"{by} {did} at {when}, {link} it is still open.")
        elif sum(rung.times for rung in worst.rung.values()) > 1:
            sentences.append("Nobody has answered yet.")
        return list(dict.fromkeys(sentences))

    def _doubts(self, node: str) -> list[str]:
        room = self._rooms.get(node)
        troubles = self._rooms.troubles(room)[:_MOST_TOLD] if room else []
        return [f"The node {trouble_of(trouble, room)}." for trouble in troubles]

    def _title_of_changes(self, nodes: list[str]) -> str:
        if not nodes:
            return tr("Contacts changed")
        if len(nodes) > 1:
            return f"Protection changed: {len(nodes)} rooms"
        room = self._rooms.get(nodes[0])
        mode = room.status.mode if room and room.status else "watching"
        state = "Protection changed" if mode == "watching" else MODES.get(mode, mode)
        return f"{state}: {self._words.label(nodes[0])}"

    def open_elsewhere(self, name: str | None = None, node: str | None = None) -> str:
        """The newest message is the one that is read, so none may hide an open alert."""
        others = [
            each
            for each in self._incidents.open.values()
            if each.node != node and (name in each.rung if name else each.rung)
        ]
        titles = dict.fromkeys(map(self._words.title, sorted(others, key=lambda e: -e.rank)))
        return f" Still open: {listed(list(titles))}." if titles else ""
