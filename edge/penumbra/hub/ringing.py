"""Who is rung about an incident, when, and what they are told afterwards."""

from penumbra.hub.allowance import Allowance
from penumbra.hub.buttons import Buttons
from penumbra.hub.clock import Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.incidents import UNEXPLAINED, Action, Incident, Incidents, Rung
from penumbra.hub.outbox import Notification, Outbox, Urgency
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.words import Words, trouble_of

_CLOSING: tuple[Action, ...] = ("resolve", "false_alarm")
_MOST_RINGING = 4  # in one room; further incidents wait their turn
_MOST_WARNINGS = 6


def repeat_gap_s(times_rung: int, first_s: float) -> float:
    """Double up to a quarter of an hour, then slow to hourly: 33 rings in the first day."""
    if times_rung > 12:
        return 3600
    return 1800 if times_rung > 8 else min(first_s * 2.0 ** (times_rung - 1), 900)


class Ringing:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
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
        self._contacts = Contacts(settings, clock, outbox)
        self._words = Words(settings, clock)
        # A node gone wild must not use up the quota that the other rooms need.
        self._new_alerts = Allowance(20, 60, clock.steady)

    def advance(self, incident: Incident) -> None:
        """Ring whoever is due."""
        if not incident.is_ringing or not (incident.rung or self._may_begin(incident)):
            return
        clock, contacts = self._clock, self._contacts.to_ring(incident.node)
        rung = [contact for contact in contacts if contact.name in incident.rung]
        for contact in rung:
            last = incident.rung[contact.name]
            gap_s = repeat_gap_s(last.times, self._settings.repeat_after_s)
            if not last.times or clock.has_passed(gap_s, last.last_at):
                self._ring(incident, contact, is_repeat=last.times > 0)
        for contact in contacts:
            waited = clock.has_passed(self._settings.escalate_after_s, incident.escalated_at)
            if contact not in rung and (waited or all(map(self._outbox.is_unreachable, rung))):
                incident.escalated_at = clock.now()
                self._ring(incident, contact)
                rung.append(contact)

    def resume(self, incident: Incident) -> None:
        """Ring again, as whoever was on the way has not closed it."""
        incident.rung = {name: Rung() for name in incident.rung}
        incident.escalated_at = self._clock.now()
        self.advance(incident)

    def warn(self, incident: Incident, trouble: str) -> None:
        """Ring once about a trouble in the incident's room, even if somebody is on the way."""
        if trouble in incident.warned or len(incident.warned) >= _MOST_WARNINGS:
            return
        if incident.alerted_at is None and trouble in ("offline", "broker"):
            incident.alerted_at = self._clock.now()  # no confirmation can come
            self._incidents.save(incident)
        rung = [contact for contact in self._settings.contacts if contact.name in incident.rung]
        if not rung and incident.acknowledged and incident.alerted_at:
            rung = self._contacts.to_ring(incident.node)[:1]
        for contact in rung:
            self._ring(incident, contact)

    def tell_acknowledged(self, incident: Incident) -> None:
        self._buttons.withdraw(incident.key, "acknowledge")
        if incident.alerted_at is None:
            return
        if not incident.rung and self._may_begin(incident):
            incident.rung = {c.name: Rung() for c in self._contacts.to_ring(incident.node)[:1]}
        title = self._words.on_the_way(incident)
        self._tell(incident, title.rstrip("."), f"{title} {self._words.situation(incident)}")

    def tell_news(self, incident: Incident, title: str) -> None:
        """Send it in a message of its own, so that it replaces no ring and stops none."""
        for contact in self._settings.contacts:
            if contact.name in incident.rung:
                news = Notification(
                    subject=f"{incident.key} {title}",
                    title=f"{title}: {self._words.label(incident.node)}",
                    text=self._words.situation(incident),
                    urgency=Urgency.NORMAL,
                    node=incident.node,
                    buttons=self._buttons.make(contact.name, incident.key, _CLOSING),
                )
                self._outbox.send(contact, news)

    def tell_closed(self, incident: Incident) -> None:
        self._buttons.withdraw(incident.key)
        title = "Please check" if incident.ending == UNEXPLAINED else "All clear"
        title = f"{title}: {self._words.label(incident.node)}"
        self._tell(incident, title, self._words.story(incident))

    def credit_answer(self, node: str) -> None:
        """Alerts that people answer are no flood."""
        self._new_alerts.give_back(node)

    def send_picture(self, incident: Incident, contact: Contact | None = None) -> None:
        """Send it in a message of its own, so that no sound waits for it."""
        for each in [contact] if contact else self._settings.contacts:
            if each.pictures and incident.has_thumbnail and each.name in incident.rung:
                picture = Notification(
                    subject=f"{incident.key} picture",
                    title=self._words.title(incident),
                    text="What the node saw.",
                    urgency=Urgency.QUIET,
                    node=incident.node,
                    picture_of=incident.key,
                )
                self._outbox.send(each, picture)

    def _may_begin(self, incident: Incident) -> bool:
        others = self._incidents.open_in(incident.node)
        ringing = sum(bool(other.is_ringing and other.rung) for other in others)
        return ringing < _MOST_RINGING and self._new_alerts.take(incident.node)

    def _ring(self, incident: Incident, contact: Contact, *, is_repeat: bool = False) -> None:
        room = self._rooms.get(incident.node)
        troubles = self._rooms.troubles(room)[:_MOST_WARNINGS] if room else []
        incident.warned += [trouble for trouble in troubles if trouble not in incident.warned]
        sentences = [self._words.situation(incident)]
        sentences += [f"The node {trouble_of(trouble, room)}." for trouble in troubles]
        if incident.acknowledged:
            sentences.append(self._words.on_the_way(incident))
        elif incident.answers:
            last = incident.answers[-1]
            by, when = last.by or "Someone", self._clock.words(last.at)
            sentences.append(f"{by} answered at {when}, but it is still open.")
        elif incident.rung:
            sentences.append("Nobody has answered yet.")
        ring = Notification(
            subject=incident.key,
            title=self._words.title(incident),
            text=" ".join(sentences),
            urgency=Urgency.RING,
            node=incident.node,
            buttons=self._buttons.make(contact.name, incident.key, ("acknowledge", *_CLOSING)),
            is_repeat=is_repeat,
        )
        self._outbox.send(contact, ring)
        before = incident.rung.get(contact.name)
        times = before.times if before else 0
        incident.rung[contact.name] = Rung(times=times + 1, last_at=self._clock.now())
        self._incidents.save(incident)
        if before is None:
            self.send_picture(incident, contact)

    def _tell(self, incident: Incident, title: str, text: str) -> None:
        """Tell those who were rung and, without waking them, the others on duty."""
        on_duty = self._contacts.on_duty(incident.node)
        usual = Urgency.HIGH if incident.ending == UNEXPLAINED else Urgency.NORMAL
        for contact in self._settings.contacts if incident.rung else ():
            if contact.name in incident.rung or contact in on_duty:
                actions = () if incident.closed_at else _CLOSING
                news = Notification(
                    subject=incident.key,
                    title=title,
                    text=text,
                    urgency=usual if contact.name in incident.rung else Urgency.QUIET,
                    node=incident.node,
                    buttons=self._buttons.make(contact.name, incident.key, actions),
                )
                self._outbox.send(contact, news)
