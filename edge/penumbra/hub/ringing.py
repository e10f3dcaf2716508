"""Who is rung about a room and when, and who hears what happens there afterwards."""

from collections.abc import Iterable

from penumbra.common.backoff import doubled
from penumbra.contract.language import tr
from penumbra.hub.allowance import Allowance
from penumbra.hub.buttons import Buttons
from penumbra.hub.clock import Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import UNEXPLAINED, Incident, Incidents, Rung
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.words import Words, lesson_of

_SPARED_S = 600  # after "I cannot go". If nobody else has answered by then, they must know
_RECENT_S = 3600  # for which an all-clear may be read as the room's present state


def repeat_gap_s(times_rung: int, first_s: float) -> float:
    """Double up to a quarter of an hour, then slow to hourly: 33 rings in the first day."""
    if times_rung > 12:
        return 3600
    return 1800 if times_rung > 8 else doubled(first_s, times_rung, 900)


def is_grave(trouble: str) -> bool:
    """Only that a room cannot be seen or heard belongs in a ring. A fault has its own message."""
    return not trouble.startswith("fault:")


def room_subject(node: str) -> str:
    return f"room {node}"


class Ringing:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        database: Database,
        incidents: Incidents,
        rooms: Rooms,
        outbox: Outbox,
        buttons: Buttons,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._incidents = incidents
        self._rooms = rooms
        self._outbox = outbox
        self._buttons = buttons
        self._contacts = Contacts(settings, clock, rooms, outbox)
        self._readers = Records(database, "readers", list[str])  # who has had word of each room
        self._calm_since: dict[str, float] = {}
        # A node gone wild must not flood a phone. Each rank has its own allowance, so that no
        # number of lesser alerts keeps a worse one from ringing.
        self._new_alerts = Allowance(20, 60, clock.steady)
        self._further_alerts = Allowance(3, 300, clock.steady)

    def advance(self, node: str) -> None:
        """Ring whoever is due. A room rings as one, however many of its incidents are open."""
        alerts = self._incidents.alerts_in(node)
        news = [each for each in alerts if self._is_news(each, alerts)]
        if any(each.is_ringing and (each.rung or each in news) for each in alerts):
            self._ring_due(node, [each for each in alerts if each.is_ringing], bool(news))
        elif news:
            self._ring_once(node)
        if news:
            self._tell(node, ())  # so that no phone is left with older and calmer words

    def resume(self, incident: Incident) -> None:
        """Ring again, as whoever was on the way has not closed it."""
        incident.rung = {name: Rung() for name in incident.rung}
        incident.rung_rank = incident.rung_rank if incident.rung else None
        incident.escalated_at = self._clock.timer()
        self.advance(incident.node)
        self._tell(incident.node, ())

    def pass_on(self, incident: Incident, name: str, *, was_coming: bool) -> None:
        """Make the next contact due, as this one cannot go. `advance` then rings them."""
        self._buttons.withdraw(incident.key, "acknowledge", name)  # which stops Pushover's ring
        self._buttons.withdraw(incident.key, "decline", name)
        if incident.is_ringing:
            left = [contact.name for contact in self.left_to_go(incident.node)]
            rings_again = was_coming or all(each in incident.rung for each in left)
            if rings_again and self._further_alerts.take((incident.key, name)):
                incident.rung |= {each: Rung() for each in incident.rung if each != name}
            incident.escalated_at = self._clock.timer() - self._settings.escalate_after_s
        if incident.rung:
            self._tell(incident.node, [name] if name in incident.rung else [])

    def left_to_go(self, node: str) -> list[Contact]:
        """Return whom to ring, less those who cannot go. Failing those, the room's off duty."""
        declined = self._declined(node)
        left = [each for each in self._contacts.to_ring(node) if each.name not in declined]
        if declined and all(map(self._outbox.is_unreachable, left)):
            others = self._contacts.of_room(node)
            left += [each for each in others if each.name not in declined and each not in left]
        return left

    def warn(self, incident: Incident, trouble: str) -> None:
        """Ring once about a trouble in the incident's room, even if somebody is on the way."""
        if trouble in incident.warned or not is_grave(trouble):
            return
        if incident.alerted_at is None and trouble in ("offline", "broker"):
            incident.alerted_at = self._clock.stamp()  # no confirmation can come
            self._incidents.save(incident)
            self.advance(incident.node)
        is_told = incident.rung or (incident.acknowledged and incident.alerted_at is not None)
        if is_told and trouble not in incident.warned:
            self._ring_once(incident.node)

    def tell_acknowledged(self, incident: Incident) -> None:
        self._buttons.note_answered(incident.key)
        if incident.alerted_at is None:
            return
        if not incident.rung and self._new_alerts.take((incident.node, incident.rank)):
            for contact in self._contacts.to_ring(incident.node)[:1]:
                incident.add_rung(contact.name, Rung())
        if incident.rung_rank is None:
            incident.rung_rank = incident.rank
        if incident.rung:
            self._tell(incident.node, incident.rung, others_too=True)

    def tell_news(self, incident: Incident) -> None:
        if incident.rung:
            self._tell(incident.node, incident.rung)

    def tell_closed(self, incident: Incident) -> None:
        self._buttons.withdraw(incident.key)
        node, names = incident.node, list(incident.rung)
        if incident.ending == UNEXPLAINED:
            if not names and self._new_alerts.take((node, incident.rank)):
                names = [contact.name for contact in self._contacts.on_duty(node)]
            if names:
                self._tell(node, names, incident, Urgency.HIGH, others_too=True)
        elif names:
            self._tell(node, names, incident, others_too=True)
        elif incident.was_mentioned:
            self._tell(node, (), incident)

    def tell_lesson(self, incident: Incident, name: str | None) -> None:
        """Tell whoever called it a false alarm what came of that."""
        room = Words(self._settings, self._clock).label(incident.node)
        lesson = Pending(
            subject=f"lesson {incident.node}",
            urgency=Urgency.QUIET,
            title=tr("False alarm: {room}", room=room),
            text=lesson_of(incident),
        )
        self._outbox.send(name or "", lesson)

    def credit_answer(self, incident: Incident) -> None:
        """Alerts that people answer are no flood."""
        self._new_alerts.give_back((incident.node, incident.rank))

    def send_picture(self, incident: Incident, name: str | None = None) -> None:
        """Send it in a message of its own, so that no sound waits for it."""
        for each in self._settings.contacts if incident.has_thumbnail else ():
            if each.pictures and each.name in incident.rung and name in (None, each.name):
                picture = Pending(
                    subject=f"picture {incident.node}",
                    urgency=Urgency.QUIET,
                    kind="picture",
                    node=incident.node,
                    about=[incident.key],
                )
                self._outbox.send(each.name, picture)

    def forget_readers(self) -> None:
        """Forget who heard of a room, once it has been calm for a while."""
        now, busy = self._clock.steady(), {each.node for each in self._incidents.open.values()}
        busy |= {p.node or "" for route in self._outbox.routes for p in route.waiting.values()}
        calm = [node for node in self._readers if node not in busy]
        self._calm_since = {node: self._calm_since.get(node, now) for node in calm}
        for node, since in self._calm_since.items():
            if now - since > _RECENT_S:
                del self._readers[node]

    def _is_news(self, incident: Incident, alerts: list[Incident]) -> bool:
        """Tell whether it is new or has grown worse, and may ring for that now."""
        if incident.rung_rank is not None and incident.rank <= incident.rung_rank:
            return False
        is_worst = all(
            each.rung_rank is None or each.rung_rank < incident.rank
            for each in alerts
            if each.is_ringing
        )
        allowance = self._new_alerts if is_worst else self._further_alerts
        return allowance.take((incident.node, incident.rank))

    def _ring_due(self, node: str, ringing: list[Incident], at_once: bool) -> None:
        clock, contacts, declined = self._clock, self.left_to_go(node), self._declined(node)
        is_alone = all(map(self._outbox.is_unreachable, contacts))
        # Whoever cannot go is still rung if it grows worse, or if nobody else answers.
        recalled = [
            each
            for each in self._settings.contacts
            if each.name in declined
            and (at_once or is_alone or clock.has_passed(_SPARED_S, declined[each.name]))
        ]
        by_name = {contact.name: contact for contact in (*contacts, *recalled)}
        names = dict.fromkeys(name for each in ringing for name in each.rung if name in by_name)
        for each in ringing if at_once else ():
            # Whoever is not to be rung just now is due as soon as they are.
            each.rung |= {name: Rung() for name in each.rung if name not in by_name}
        for name in names:
            past = [each.rung[name] for each in ringing if name in each.rung]
            times, last_at = min(p.times for p in past), max(p.last_at for p in past)
            gap_s = repeat_gap_s(times, self._settings.repeat_after_s)
            if at_once or not times or clock.has_passed(gap_s, last_at):
                self._ring(node, name, is_first=at_once, is_repeat=times > 0 and not at_once)
        latest = next((by_name[each] for each in reversed(names) if each not in declined), None)
        for contact in by_name.values():
            if contact.name in names:
                continue
            since = min((each.escalated_at for each in ringing if each.rung), default=0)
            # Someone who cannot be reached is passed at once, but only for someone who can:
            # otherwise a server that is down for a moment would wake everybody.
            is_passed = not latest or self._outbox.is_unreachable(latest)
            if latest and not clock.has_passed(self._settings.escalate_after_s, since):
                if not is_passed:
                    break
                if self._outbox.is_unreachable(contact):
                    continue
            for each in ringing:
                each.escalated_at = clock.timer()
            self._ring(node, contact.name, is_first=is_passed)
            latest = contact

    def _declined(self, node: str) -> dict[str, float]:
        alerts = self._incidents.alerts_in(node)
        return {name: at for each in alerts for name, at in each.declined.items()}

    def _ring_once(self, node: str) -> None:
        """Ring those who know of the room's alerts, whether or not somebody is on the way."""
        alerts = self._incidents.alerts_in(node)
        rung = [c for c in self._settings.contacts if any(c.name in e.rung for e in alerts)]
        if all(map(self._outbox.is_unreachable, rung)):
            others = [contact for contact in self._contacts.to_ring(node) if contact not in rung]
            rung += sorted(others, key=self._outbox.is_unreachable)[:1]
        for contact in rung:
            self._ring(node, contact.name, despite_answer=True)

    def _ring(self, node: str, name: str, **flags: bool) -> None:
        self._queue(name, node, Urgency.RING, [], **flags)
        room = self._rooms.get(node)
        troubles = list(filter(is_grave, self._rooms.troubles(room))) if room else []
        for incident in self._incidents.alerts_in(node):
            before = incident.rung.get(name)
            times = before.times if before else 0
            incident.add_rung(name, Rung(times=times + 1, last_at=self._clock.timer()))
            incident.escalated_at = incident.escalated_at or self._clock.timer()
            incident.rung_rank = max(incident.rank, incident.rung_rank or 0)
            incident.warned += [each for each in troubles if each not in incident.warned]
            self._incidents.save(incident)
            if before is None:
                self.send_picture(incident, name)

    def _tell(
        self,
        node: str,
        names: Iterable[str],
        ended: Incident | None = None,
        urgency: Urgency = Urgency.NORMAL,
        *,
        others_too: bool = False,
    ) -> None:
        """Tell `names` and, without waking them, all who have had word of the room."""
        about = [ended.key] if ended else []
        on_duty = [contact.name for contact in self._contacts.on_duty(node) if others_too]
        quietly = dict.fromkeys([*self._readers.get(node, ()), *on_duty], Urgency.QUIET)
        for name, each in (quietly | dict.fromkeys(names, urgency)).items():
            self._queue(name, node, each, about)

    def _queue(
        self, name: str, node: str, urgency: Urgency, about: list[str], **flags: bool
    ) -> None:
        if name not in (readers := self._readers.get(node, [])):
            self._readers[node] = [*readers, name]
        self._calm_since.pop(node, None)
        fields = {"subject": room_subject(node), "kind": "room", "node": node, "about": about}
        self._outbox.send(name, Pending.model_validate(fields | {"urgency": urgency} | flags))
