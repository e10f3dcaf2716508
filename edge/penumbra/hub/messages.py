"""Puts what is pending into words, from the state of the rooms at the moment of sending."""

from functools import partial

from penumbra.contract.language import later, tr
from penumbra.contract.phrases import listed
from penumbra.contract.words import MODES
from penumbra.hub.buttons import ARRIVALS, Buttons
from penumbra.hub.incidents import UNEXPLAINED, Incident, Incidents
from penumbra.hub.outbox import Notification, Pending, Urgency
from penumbra.hub.rights import may_close
from penumbra.hub.ringing import Ringing, is_grave
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.routine import TEST
from penumbra.hub.settings import HubSettings
from penumbra.hub.troubles import Troubles
from penumbra.hub.wishes import Wish, offer
from penumbra.hub.words import Words, first_lines, kind_of, presence_of, trouble_sentence

_MOST_TOLD = 4  # incidents or troubles of one room in one message


class TooEarlyError(Exception):
    """It is calm news that is not known to be true just now, or whose room has an alert."""


class Messages:
    def __init__(
        self,
        settings: HubSettings,
        words: Words,
        incidents: Incidents,
        rooms: Rooms,
        buttons: Buttons,
        troubles: Troubles,
        ringing: Ringing,
    ) -> None:
        self._settings = settings
        self._words = words
        self._incidents = incidents
        self._rooms = rooms
        self._buttons = buttons
        self._troubles = troubles
        self._ringing = ringing

    def compose(self, name: str, pending: Pending) -> Notification | None:
        """Return the message for a contact, or None if nothing is left to say."""
        node, title, text, urgency = pending.node, pending.title, pending.text, pending.urgency
        buttons: dict[str, str] = {}
        details = ""
        if node and pending.kind in ("room", "picture"):
            return self._of_room(name, node, pending)
        if node and pending.kind == "test":
            title = tr("Test: {room}", room=self._words.label(node))
            room, details = self._words.room(node), self._words.details(node)
            text = tr("This is only a test from {room}. Please answer it.", room=room)
            buttons = self._buttons.make(name, [TEST + node], ["acknowledge"])
        elif node and pending.kind == "question":
            rings = self._words.rings_in(pending.rings_at)
            if rings is None or self._incidents.alerts_in(node):
                return None
            text += rings
        elif node and pending.kind == "choice":
            if not (text := self._question(name, node, pending.about)):
                return None
        elif pending.kind == "arrival":
            alerts = [each for room in pending.about for each in self._incidents.alerts_in(room)]
            if not (keys := [each.key for each in alerts if each.is_coming(name)]):
                return None
            title = tr("When will you be there?")
            text = tr('Press a button, or write a time here, such as "45 min".')
            buttons = self._buttons.make(name, keys, [*ARRIVALS, "decline"])
        elif pending.kind == "status":
            title, text = tr("Status"), self._status(pending.about)
        elif pending.kind == "trouble":
            if (news := self._troubles.news(pending.about)) is None:
                raise TooEarlyError
            title, text, urgency = news
        elif pending.kind == "changes":
            title = self._title_of_changes(pending.about)
            if len(pending.about) == 1:  # the title names the room
                room = self._words.about(pending.about[0], "")
                text = "\n".join(line.replace(room, "", 1) for line in text.splitlines())
        text += self.open_elsewhere(name)
        buttons = buttons or self._offered(name, pending)
        return Notification(pending.subject, title, text, urgency, node, buttons, details=details)

    def _offered(self, name: str, pending: Pending) -> dict[str, str]:
        """On an iPhone only the newest message's buttons work, so a reply repeats an alert's."""
        nodes = {each.node for each in self._rung(name)}
        if pending.kind in ("reply", "status") and len(nodes) == 1:
            alerts = self._incidents.alerts_in(nodes.pop())
            return self._alert_buttons(name, alerts, any(each.is_ringing for each in alerts))
        if not may_close(self._settings, name):
            return {}
        # So that there is always a recent button, for whoever cannot or will not type.
        is_routine = pending.kind in ("check", "changes")
        offers = [offer("status")] if is_routine else pending.offers
        return {each.label: self._buttons.make_for(name, each.wish) for each in offers}

    def _lesson_buttons(self, name: str, ended: list[Incident]) -> dict[str, str]:
        """A ring has no room for "False alarm", so it follows "All is well" if nobody went."""
        keys = [
            each.key
            for each in ended
            if (answer := each.first_answer)
            and (each.ending, answer.action, answer.by) == ("resolved", "resolve", name)
        ]
        return self._buttons.make(name, keys, ["false_alarm"] if keys else ())

    def _alert_buttons(self, name: str, alerts: list[Incident], asks: bool) -> dict[str, str]:
        if not alerts:
            return {}
        make = partial(self._buttons.make, name, [each.key for each in alerts])
        closing = make(["resolve", "false_alarm"])
        if asks:
            has_declined = all(name in each.declined for each in alerts)
            return make(["acknowledge"] if has_declined else ["acknowledge", "decline"]) | closing
        if not any(each.is_coming(name) for each in alerts):
            return closing
        if may_close(self._settings, name):  # ntfy shows only three, so one leads to the rest
            wish = Wish(verb="arrival", nodes=[alerts[0].node])
            return closing | {"more": self._buttons.make_for(name, wish)}
        return closing | make([*ARRIVALS, "decline"])

    def _question(self, name: str, node: str, ids: list[str]) -> str:
        """Word the node's question, or nothing if it is no longer open."""
        if self._rooms.is_awaited(node) or self._incidents.alerts_in(node) or self._rung(name):
            raise TooEarlyError
        if not ((room := self._rooms.get(node)) and room.status):
            return ""
        asked = room.status.questions
        return "".join(self._words.question(room, q) for q in asked if q.question == ids[-1])

    def _status(self, nodes: list[str]) -> str:
        rooms = list(filter(None, map(self._rooms.get, nodes)))
        is_unknown = any(self._rooms.sight(room) == "unknown" for room in rooms)
        if is_unknown and self._rooms.is_starting():
            raise TooEarlyError
        rooms.sort(
            key=lambda r: (not self._incidents.open_in(r.node), self._rooms.sight(r) == "watched")
        )
        return "\n".join(first_lines([self._words.about(r.node, self._state(r)) for r in rooms]))

    def _state(self, room: Room) -> str:
        said = []
        for each in self._incidents.open_in(room.node)[:_MOST_TOLD]:
            said.append(tr("Alert: {situation}.", situation=kind_of(each)))
            if each.acknowledged:
                said.append(self._words.on_the_way(each))
            elif each.alerted_at is None:
                said.append(tr("The camera is waiting to see if they get up."))
        sight, status = self._rooms.sight(room), room.status
        if status and sight not in ("unknown", "offline"):
            if sight == "watched" or status.mode != "watching":
                said.append(self._words.mode(status.mode, self._words.mode_until(room)))
            if (sight, status.mode) == ("watched", "watching"):
                said += [f"{place}." for place in [presence_of(status.presence)] if place]
        said += self._doubts(room.node, lesser_too=True)
        return " ".join(said) or tr("Nothing has been heard from the camera yet.")

    def _of_room(self, name: str, node: str, pending: Pending) -> Notification | None:
        opened = sorted(
            self._incidents.open_in(node),
            key=lambda each: (each.alerted_at is None, -each.rank, not each.is_ringing),
        )
        alerts = [each for each in opened if each.alerted_at is not None]
        named = [self._incidents.by_key(key) for key in pending.about if "/" in key]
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
        # The least explained and the worst come first, as only a few are told.
        ended.sort(key=lambda each: (each.ending != UNEXPLAINED, -each.rank))
        sentences = [tr("What the camera saw.")] if picture else []
        sentences += self._present(node, opened) if opened else []
        sentences += [self._words.story(each) for each in ended[:_MOST_TOLD]]
        sentences += [] if opened else self._doubts(node, lesser_too=urgency < Urgency.HIGH)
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
            buttons=self._alert_buttons(name, alerts, asks) or self._lesson_buttons(name, ended),
            is_repeat=pending.is_repeat and urgency == Urgency.RING and not ended,
            picture=picture,
            details=self._words.details(node) if alerts and not picture else "",
            incidents=tuple(each.key for each in (*opened, *ended)),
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
            return self._heading(tr("All clear") if is_sure else tr("Please check"), node)
        if asks or any(not each.acknowledged for each in opened):
            return self._words.title(opened[0])
        return self._words.who_comes(opened[0]).rstrip(".")

    def _present(self, node: str, opened: list[Incident]) -> list[str]:
        words, worst = self._words, opened[0]
        sentences = [words.situation(each) for each in opened[:_MOST_TOLD]]
        if more := len(opened[_MOST_TOLD:]):
            form = later("1 more is open.") if more == 1 else later("{count} more are open.")
            sentences.append(tr(form, count=more))
        sentences += self._doubts(node)
        last = worst.last_answer
        if worst.acknowledged:
            sentences.insert(0, words.on_the_way(worst))
        elif worst.alerted_at is None:
            sentences.append(tr("The camera is waiting to see if they get up."))
        elif last and last.by not in worst.declined:
            form = later("{name} answered at {when}, but it is still open.")
            if last.action == "take_back":
                form = later("{name} took the last answer back at {when}, so it is still open.")
            sentences.append(
                tr(form, name=last.by or tr("Someone"), when=words.time(worst, last.at))
            )
        elif sum(rung.times for rung in worst.rung.values()) > 1 and not worst.declined:
            sentences.append(tr("Nobody has answered yet."))
        return list(dict.fromkeys([*sentences, *self._declined(worst)]))

    def _declined(self, incident: Incident) -> list[str]:
        said = [tr("{name} cannot go.", name=each) for each in incident.declined][-_MOST_TOLD:]
        if not (said and incident.is_ringing):
            return said
        if not self._ringing.left_to_go(incident.node):
            alone = tr("Nobody else is left to ring. Call a neighbour or the emergency services.")
            return [*said, alone]
        return [*said, tr("The other contacts are being rung, and nobody is on the way yet.")]

    def _doubts(self, node: str, *, lesser_too: bool = False) -> list[str]:
        room = self._rooms.get(node)
        troubles = self._rooms.troubles(room)[:_MOST_TOLD] if room else []
        return [trouble_sentence(each, room) for each in troubles if lesser_too or is_grave(each)]

    def _title_of_changes(self, nodes: list[str]) -> str:
        if not nodes:
            return tr("Contacts changed")
        if len(nodes) > 1:
            return tr("Protection changed: {count} rooms", count=len(nodes))
        room = self._rooms.get(nodes[0])
        mode = room.status.mode if room and room.status else "watching"
        state = tr("Protection changed") if mode == "watching" else tr(MODES.get(mode, mode))
        return self._heading(state, nodes[0])

    def _heading(self, state: str, node: str) -> str:
        return tr("{subject}: {text}", subject=state, text=self._words.label(node))

    def _rung(self, name: str | None) -> list[Incident]:
        """Return the open incidents for which this contact was rung or, with no name, anybody."""
        opened = self._incidents.open.values()
        return [each for each in opened if (name in each.rung if name else each.rung)]

    def open_elsewhere(self, name: str | None = None, node: str | None = None) -> str:
        """The newest message is the one that is read, so none may hide an open alert."""
        others = [each for each in self._rung(name) if each.node != node]
        titles = dict.fromkeys(map(self._words.title, sorted(others, key=lambda e: -e.rank)))
        return " " + tr("Still open: {alerts}.", alerts=listed(list(titles))) if titles else ""
