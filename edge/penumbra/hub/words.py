"""The nodes' terms as sentences for a carer. A term from a newer node is shown as it is."""

import re
from collections.abc import Sequence

from penumbra.contract.messages import FaultDetails, Presence
from penumbra.contract.words import BLINDNESS, BUTTONS, ENDINGS, PRESENCE
from penumbra.hub.clock import DAY_S, UNKNOWN_TIME, Clock
from penumbra.hub.incidents import UNEXPLAINED, Answer, Incident
from penumbra.hub.rooms import Room
from penumbra.hub.settings import HubSettings

_MOST_NAMED = 8
_ANSWERS = BUTTONS | {"note": "Note", "take_back": "Took the last answer back"}
_ENDINGS = ENDINGS | {
    UNEXPLAINED: "Since {when} the node no longer reports it, and has not said why. Please check."
}


def plain(term: str) -> str:
    return term.replace("_", " ")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def kind_of(incident: Incident) -> str:
    """The node's own title is right also for a situation that the hub does not know."""
    return incident.title or incident.wording.title


def trouble_of(trouble: str, room: Room | None = None) -> str:
    """Finish the sentence "The node ..."."""
    if trouble == "broker":
        return "cannot be heard, because the hub has lost the broker"
    if trouble == "offline":
        return "is offline"
    if trouble == "blind":
        reason = room and room.status and room.status.blind
        return f"cannot see: {BLINDNESS.get(reason, plain(reason))}" if reason else "cannot see"
    fault = trouble.removeprefix("fault:")
    details = _details_of(fault, room)
    reason = details.reason.rstrip(".") if details else plain(fault)
    return f"has a fault: {reason}"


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
    return f" {remedy.rstrip('.')}." if remedy else ""


def _details_of(fault: str, room: Room | None) -> FaultDetails | None:
    reports = (room.status, room.health) if room else ()
    return next(
        (d for each in reports if each for d in each.fault_details if d.fault == fault), None
    )


def presence_of(presence: Presence) -> str | None:
    if presence.state == "private":
        return None
    state = PRESENCE.get(presence.state, capitalised(plain(presence.state)))
    return f"{state} ({presence.zone})" if presence.zone else state


class Words:
    def __init__(self, settings: HubSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock

    def room(self, node: str, name: str | None = None) -> str:
        """Name a room so that it reads well after "in": the bedroom, but Room 12."""
        name = name or self._settings.room_name(node)
        return f"the {name}" if name.islower() and not re.search(r"\d|^the |'", name) else name

    def label(self, node: str, person: str | None = None, name: str | None = None) -> str:
        """Name a room and its person: as given, or else as they are now."""
        person = self._settings.person_in(node) if person is None else person
        name = name or self._settings.room_name(node)
        return f"{person}, {name}" if person else name

    def title(self, incident: Incident) -> str:
        return f"{kind_of(incident)}: {self.label(incident.node, incident.person, incident.room)}"

    def situation(self, incident: Incident) -> str:
        """Say what is wrong, while the incident is open."""
        zone = f" ({incident.zone})" if incident.zone else ""
        where = f"in {self.room(incident.node, incident.room)}{zone}"
        who = self._who(incident)
        text = incident.wording.sentence.format(who=who, where=where, when=self._began(incident))
        if incident.all_right_at is not None:
            when = self.time(incident, incident.all_right_at)
            text += f' {who} pressed "I am all right" at {when}. Please check before you close it.'
        if seen := incident.someone_seen:
            place = "the room" if seen.is_here else "another room"
            when = self.time(incident, seen.at)
            text += f" Somebody was seen in {place} at {when}, but it may be a visitor."
        return text

    def on_the_way(self, incident: Incident) -> str:
        by = incident.acknowledged and incident.acknowledged.by
        return f"{by or 'Someone'} is on the way."

    def ending(self, incident: Incident) -> str:
        answer = incident.closing_answer
        form = _ENDINGS.get(incident.ending or "", "The node ended it at {when} ({ending}).")
        return form.format(
            who=self._who(incident),
            by=(answer and answer.by) or "A carer",
            when=self.time(incident, incident.closed_at or self._clock.now()),
            ending=plain(incident.ending or ""),
        )

    def story(self, incident: Incident) -> str:
        """Tell a closed incident whole, for someone whom the alert itself may not have reached."""
        room = self.room(incident.node, incident.room)
        return f"{kind_of(incident)} in {room} at {self._began(incident)}. {self.ending(incident)}"

    def note(self, incident: Incident) -> str:
        """Return the closing note after a space, or nothing."""
        answer = incident.closing_answer
        return f" Note: {answer.note}" if answer and answer.note else ""

    def answer(self, incident: Incident, answer: Answer) -> str:
        when = self.time(incident, answer.at)
        return f"{answer.by or 'Someone'}, {when}: {_ANSWERS[answer.action]}"

    def earlier(self, incident: Incident) -> list[str]:
        return [f"{each.title}, until {self.time(incident, each.at)}" for each in incident.earlier]

    def time(self, incident: Incident, at: float) -> str:
        return UNKNOWN_TIME if at in incident.doubtful else self._clock.words(at)

    def rings_in(self, timer: float) -> str | None:
        """Say, after a space, when a node's question becomes an alert. None once it is due."""
        left_s = timer - self._clock.timer()
        if not 0 < left_s < DAY_S:
            return None
        left = f"{left_s:.0f} s" if left_s < 90 else f"{left_s / 60:.0f} min"
        at = self._clock.words(self._clock.now() + left_s)
        when = f"at {at}, in {left}" if self._clock.is_trusted() else f"in {left}"
        return f" Unless there is a sign of them, it will ring {when}."

    def mode_end(self, room: Room) -> str:
        """Return " until 15:00", or nothing if there is no end or the node's clock is not set."""
        until = room.status and room.status.mode_until
        if not until or (room.health and room.health.clock_synchronised is False):
            return ""
        return f" until {self._clock.words(until.timestamp())}"

    def _who(self, incident: Incident) -> str:
        return incident.person or "Someone"

    def _began(self, incident: Incident) -> str:
        when = self.time(incident, incident.opened_at)
        return when if incident.time_known or when == UNKNOWN_TIME else f"{when} or earlier"
