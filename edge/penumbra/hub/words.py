"""The nodes' terms as sentences for a carer. A term from a newer node is shown as it is."""

import re
from collections.abc import Sequence
from datetime import datetime

from penumbra.contract.language import language_in_use, later, tr
from penumbra.contract.messages import FaultDetails, ListedQuestion, Presence
from penumbra.contract.phrases import duration, listed
from penumbra.contract.received import tr_received
from penumbra.contract.words import BLINDNESS, BUTTONS, ENDINGS, MODES, PRESENCE, QUESTIONS
from penumbra.hub.clock import AGREE_S, DAY_S, UNKNOWN_TIME, Clock
from penumbra.hub.incidents import UNEXPLAINED, Answer, Incident
from penumbra.hub.rooms import Room
from penumbra.hub.settings import HubSettings
from penumbra.hub.wishes import WORDS

_MOST_LINES = 20
#: By the action of an answer or a button.
LABELS = BUTTONS | {
    "decline": later("I cannot go"),
    "in_10_min": later("There in 10 min"),
    "in_30_min": later("There in 30 min"),
    "more": later("Time of arrival"),
    "note": later("Note"),
    "take_back": later("Took the last answer back"),
}
_ENDINGS = ENDINGS | {
    UNEXPLAINED: later(
        "Since {when} the camera no longer reports it, and has not said why. Please check."
    )
}


def plain(term: str) -> str:
    return term.replace("_", " ")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def first_lines(lines: Sequence[str]) -> list[str]:
    more = len(lines[_MOST_LINES:])
    return [*lines[:_MOST_LINES], *[tr("The dashboard has {count} more.", count=more)] * (more > 0)]


def kind_of(incident: Incident) -> str:
    """The node's own title is right also for a situation that the hub does not know."""
    return tr(incident.title or incident.wording.title)


def lesson_of(incident: Incident) -> str:
    """Say whether a false alarm was learnt, or nothing until the node has said."""
    if incident.learned is None:
        return ""
    if incident.learned:
        return tr("The camera has learnt from this false alarm.")
    failure = tr("The camera could not learn from this false alarm, so it may happen again.")
    return f"{failure} {tr_received(incident.not_learned_because)}".rstrip()


def trouble_sentence(trouble: str, room: Room | None = None) -> str:
    if trouble == "broker":
        return tr("The camera cannot be heard, because the hub has lost the broker.")
    if trouble == "offline":
        return tr("The camera is offline.")
    if trouble == "blind":
        if not (reason := room and room.status and room.status.blind):
            return tr("The camera cannot see.")
        reason = tr(BLINDNESS.get(reason, plain(reason)))
        return tr("The camera cannot see: {reason}.", reason=reason)
    fault = trouble.removeprefix("fault:")
    details = _details_of(fault, room)
    reason = tr_received(details.reason).rstrip(".") if details else plain(fault)
    return tr("The camera has a fault: {reason}.", reason=reason)


def remedy_for(trouble: str, room: Room) -> str:
    """Return the node's own advice after a space, or nothing if it gives none."""
    details = _details_of(trouble.removeprefix("fault:"), room)
    remedy = details.remedy if details else None
    # Health comes seldom, and may still tell of an earlier blindness.
    if (
        trouble == "blind"
        and room.status
        and room.health
        and room.health.blind == room.status.blind
    ):
        remedy = room.health.blind_remedy
    return f" {tr_received(remedy).rstrip('.')}." if remedy else ""


def _details_of(fault: str, room: Room | None) -> FaultDetails | None:
    reports = (room.status, room.health) if room else ()
    return next(
        (d for each in reports if each for d in each.fault_details if d.fault == fault), None
    )


def presence_of(presence: Presence) -> str | None:
    if presence.state == "private":
        return None
    state = tr(PRESENCE.get(presence.state, capitalised(plain(presence.state))))
    return f"{state} ({presence.zone})" if presence.zone else state


class Words:
    def __init__(self, settings: HubSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock

    def room(self, node: str, name: str | None = None) -> str:
        """Name a room so that it reads well after "in": the bedroom, but Room 12."""
        name = name or self._settings.room_name(node)
        is_common_noun = name.islower() and not re.search(r"\d|^the |'", name)
        return f"the {name}" if is_common_noun and language_in_use() == "en" else name

    def where(self, node: str, name: str | None = None) -> str:
        return tr("in {room}", room=self.room(node, name))

    def label(self, node: str, person: str | None = None, name: str | None = None) -> str:
        """Name a room and its person: as given, or else as they are now."""
        person = self._settings.person_in(node) if person is None else person
        name = name or self._settings.room_name(node)
        return f"{person}, {name}" if person else name

    def about(self, node: str, text: str) -> str:
        return tr("{subject}: {text}", subject=self.label(node), text=text)

    def title(self, incident: Incident) -> str:
        label = self.label(incident.node, incident.person, incident.room)
        return tr("{subject}: {text}", subject=kind_of(incident), text=label)

    def situation(self, incident: Incident) -> str:
        """Say what is wrong, while the incident is open."""
        zone = f" ({incident.zone})" if incident.zone else ""
        where, who = self.where(incident.node, incident.room) + zone, self._who(incident)
        said = [tr(incident.wording.sentence, who=who, where=where, when=self._began(incident))]
        if incident.all_right_at is not None:
            when = self.time(incident, incident.all_right_at)
            said += [tr(ENDINGS["resident"], who=who, when=when)]
            said += [tr("Please check before you close it.")]
        if seen := incident.someone_seen:
            here = later("Somebody was seen in the room at {when}, but it may be a visitor.")
            other = later("Somebody was seen in another room at {when}, but it may be a visitor.")
            form = here if seen.is_here else other
            said += [tr(form, when=self.time(incident, seen.at))]
        return " ".join(said)

    def who_comes(self, incident: Incident) -> str:
        names = [each.by or tr("Someone") for each in incident.coming] or [tr("Someone")]
        if len(names) > 1:
            return tr("{names} are on the way.", names=listed(names))
        return tr("{name} is on the way.", name=names[0])

    def on_the_way(self, incident: Incident) -> str:
        said = [self.who_comes(incident)]
        for each in (each for each in incident.coming if each.eta_s):
            left_s, name = each.at + (each.eta_s or 0) - self._clock.timer(), each.by
            if self._clock.is_trusted():
                when = self._clock.words(self._clock.now() + left_s)
                said += [tr("{name} expects to be there at {when}.", name=name, when=when)]
            else:
                left = duration(max(60, left_s))
                said += [tr("{name} expects to be there in {duration}.", name=name, duration=left)]
        return " ".join(said)

    def ending(self, incident: Incident) -> str:
        answer = incident.closing_answer
        other = later("The camera ended it at {when} ({ending}).")
        text = tr(
            _ENDINGS.get(incident.ending or "", other),
            who=self._who(incident),
            by=(answer and answer.by) or tr("A carer"),
            when=self.time(incident, incident.closed_at or self._clock.now()),
            ending=plain(incident.ending or ""),
        )
        return f"{text} {lesson_of(incident)}".rstrip()

    def story(self, incident: Incident) -> str:
        """Tell a closed incident whole, for someone whom the alert itself may not have reached."""
        start = tr(
            "{situation} {where} at {when}.",
            situation=kind_of(incident),
            where=self.where(incident.node, incident.room),
            when=self._began(incident),
        )
        return f"{start} {self.ending(incident)}"

    def note(self, incident: Incident) -> str:
        """Return the closing note after a space, or nothing."""
        answer = incident.closing_answer
        return " " + tr("Note: {note}", note=answer.note) if answer and answer.note else ""

    def answer(self, incident: Incident, answer: Answer) -> str:
        said = tr(LABELS[answer.action])
        if answer.eta_s:
            said = tr("On my way, there in {duration}", duration=duration(answer.eta_s))
        signed = f"{answer.by or tr('Someone')}, {self.time(incident, answer.at)}"
        return tr("{subject}: {text}", subject=signed, text=said)

    def earlier(self, incident: Incident) -> list[str]:
        return [
            tr("{state}, until {when}", state=tr(each.title), when=self.time(incident, each.at))
            for each in incident.earlier
        ]

    def time(self, incident: Incident, at: float) -> str:
        return tr(UNKNOWN_TIME) if at in incident.doubtful else self._clock.words(at)

    def details(self, node: str) -> str:
        """Return a line for each thing that was entered about the home."""
        details = self._settings.details_of(node)
        lines = [
            details.phone and tr("Phone: {number}", number=details.phone),
            details.home_address and tr("Address: {address}", address=details.home_address),
            details.key_holder and tr("Key: {holder}", holder=details.key_holder),
        ]
        return "".join(f"\n{line}" for line in lines if line)

    def question(self, room: Room, question: ListedQuestion) -> str:
        """Word one whose `about` is in `QUESTIONS`."""
        return tr(
            QUESTIONS[question.about],
            who=self._settings.person_in(room.node) or tr("Someone"),
            where=self.where(room.node),
            when=self._node_time(room, question.until) or tr(UNKNOWN_TIME),
        )

    def rings_in(self, timer: float) -> str | None:
        """Say, after a space, when a node's question becomes an alert. None once it is due."""
        left_s = timer - self._clock.timer()
        if not 0 < left_s < DAY_S:
            return None
        form = later("Unless there is a sign of them, it will ring in {duration}.")
        if self._clock.is_trusted():
            form = later("Unless there is a sign of them, it will ring at {when}, in {duration}.")
        when = self._clock.words(self._clock.now() + left_s)
        return " " + tr(form, when=when, duration=duration(left_s))

    def mode_until(self, room: Room) -> str | None:
        """Return the end of its mode, unless there is none or no clock can tell it."""
        return self._node_time(room, room.status.mode_until if room.status else None)

    def mode(self, mode: str, until: str | None) -> str:
        state = tr(MODES.get(mode, mode))
        return tr("{state} until {when}.", state=state, when=until) if until else f"{state}."

    def mode_for(self, mode: str, duration_s: float | None) -> str:
        """Word a mode that begins now."""
        if duration_s and not self._clock.is_trusted():
            length = duration(duration_s)
            return tr("{state} for {duration}.", state=tr(MODES[mode]), duration=length)
        end = self._clock.now() + (duration_s or 0) + 1  # rounding must not make 00:00 into 23:59
        return self.mode(mode, self._clock.words(end) if duration_s else None)

    def risk(self, mode: str) -> str:
        """Say what is given up in a mode other than watching."""
        if mode == "away":
            return tr("Falls and calls for help still ring.")
        return tr("A fall there would not be reported.")

    def help(self) -> str:
        words: dict[str, str] = {verb: tr(label).lower() for verb, label in WORDS.items()}
        return tr(
            'You can write "{status}", "{pause} 2h", "{away} until 14 January" or "{resume}". '
            "Add a room or a resident if you mean only that one.",
            **words,
        )

    def _node_time(self, room: Room, at: datetime | None) -> str | None:
        """If the node's clock is not set, the hub's corrects it."""
        clock, error_s = self._clock, 0.0
        if room.health and room.health.clock_synchronised is False:
            if room.clock_offset is None or not clock.is_trusted():
                return None
            error_s = clock.steady() + room.clock_offset - clock.now()
        return clock.words(at.timestamp() - error_s * (abs(error_s) > AGREE_S)) if at else None

    def _who(self, incident: Incident) -> str:
        return incident.person or tr("Someone")

    def _began(self, incident: Incident) -> str:
        when = self.time(incident, incident.opened_at)
        is_exact = incident.time_known or incident.opened_at in incident.doubtful
        return when if is_exact else tr("{when} or earlier", when=when)
