"""The nodes' terms as sentences for a carer. A term from a newer node is shown as it is."""

import re
from collections.abc import Sequence

from penumbra.hub.clock import Clock
from penumbra.hub.incidents import UNEXPLAINED, Incident
from penumbra.hub.payloads import FaultDetails, Presence
from penumbra.hub.rooms import Room
from penumbra.hub.settings import HubSettings

BUTTONS = {"acknowledge": "On my way", "resolve": "All is well", "false_alarm": "False alarm"}
_MOST_NAMED = 8
_BLIND = {
    "no_frames": "its camera sends nothing, or too little",
    "dark": "it is too dark",
    "covered": "its camera is covered",
    "frozen": "its picture is frozen",
    "disturbed": "its picture is disturbed",
    "moved": "its camera has been moved",
}
_FAULTS = {
    "disk": "it cannot write to its disk",
    "name_clash": "another node has the same name",
    "alert_program": "its alert program failed",
    "clock": "its clock is not set",
    "speaker": "its speaker does not work",
    "speech": "it cannot make speech",
    "sentences": "some of the family's own sentences cannot be used",
    "help_button": "its help button does not work",
    "all_right_button": 'its "I am all right" button does not work',
    "led": "its light does not work",
}
_INACTIVITY = {
    "still": "{who} has not moved about {where} for a long time. The alert began at {when}.",
    "resting": "{who} has been resting {where} for too long. The alert began at {when}.",
    "not_up": "{who} was not up by {when} {where}.",
    "out_of_view": "{who} went out of view {where} and had not come back by {when}.",
    "unseen": "{who} has not been seen at home for too long. The alert began at {when}, {where}.",
}
_ENDINGS = {
    "recovered": "{who} was seen up and moving at {when}.",
    "got_up": "{who} got up at {when}.",
    "not_on_floor": "At {when} nobody was on the floor.",
    "nobody_there": "At {when} nobody was there.",
    "resident": '{who} pressed "I am all right" at {when}.',
    "resolved": "{by} said at {when} that all is well.",
    "false_alarm": "{by} said at {when} that it was a false alarm.",
    UNEXPLAINED: "Since {when} the node no longer reports it, and has not said why. Please check.",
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
    if incident.kind == "fall":
        return "Fall" if incident.confirmed else "Possible fall"
    if incident.evidence == "on_floor":
        return "On the floor"
    names = {"help": "Call for help", "inactivity": "No movement"}
    return names.get(incident.kind) or capitalised(plain(incident.kind))


def trouble_of(trouble: str, room: Room | None = None) -> str:
    """Finish the sentence "The node ..."."""
    if trouble == "broker":
        return "cannot be heard, because the hub has lost the broker"
    if trouble == "offline":
        return "is offline"
    if trouble == "blind":
        reason = room and room.status and room.status.blind
        return f"cannot see: {_BLIND.get(reason, plain(reason))}" if reason else "cannot see"
    fault = trouble.removeprefix("fault:")
    details = _details_of(fault, room)
    reason = details.reason.rstrip(".") if details else _FAULTS.get(fault, plain(fault))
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
    states = {
        "private": None,
        "unknown": "Nobody seen",
        "in_room": "In the room",
        "elsewhere": "In another room",
    }
    state = states.get(presence.state, capitalised(plain(presence.state)))
    return f"{state} ({presence.zone})" if state and presence.zone else state


class Words:
    def __init__(self, settings: HubSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock

    def room(self, node: str) -> str:
        """Name a room so that it reads well after "in": the bedroom, but Room 12."""
        name = self._settings.room_name(node)
        return f"the {name}" if name.islower() and not re.search(r"\d|^the |'", name) else name

    def label(self, node: str) -> str:
        person, name = self._settings.person_in(node), self._settings.room_name(node)
        return f"{person}, {name}" if person else name

    def title(self, incident: Incident) -> str:
        return f"{kind_of(incident)}: {self.label(incident.node)}"

    def situation(self, incident: Incident) -> str:
        """Say what is wrong, while the incident is open."""
        if incident.evidence == "on_floor":
            form = "{who} has been on the floor {where} since {when}."
            if incident.kind != "fall":  # the time is the alert's, which came after a wait
                form = "{who} has been lying on the floor {where} since before {when}."
        elif incident.kind == "fall" and incident.confirmed:
            form = "{who} had a fall {where} at {when}, and may still be on the floor."
        elif incident.kind == "fall":
            form = "{who} may have had a fall {where} at {when}."
        elif incident.kind == "help":
            form = "{who} called for help {where} at {when}."
        else:
            form = _INACTIVITY.get(
                incident.reason or "", "{who} may need help {where}, since {when}."
            )
        zone = f" ({incident.zone})" if incident.zone else ""
        where = f"in {self.room(incident.node)}{zone}"
        who = self._who(incident)
        text = form.format(who=who, where=where, when=self._began(incident))
        if incident.all_right_at is not None:
            when = self._clock.words(incident.all_right_at)
            text += f' {who} pressed "I am all right" at {when}. Please check before you close it.'
        if seen := incident.someone_seen:
            place = "the room" if seen.is_here else "another room"
            when = self._clock.words(seen.at)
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
            when=self._clock.words(incident.closed_at or self._clock.now()),
            ending=plain(incident.ending or ""),
        )

    def story(self, incident: Incident) -> str:
        """Tell a closed incident whole, for someone whom the alert itself may not have reached."""
        answer = incident.closing_answer
        note = f" Note: {answer.note}" if answer and answer.note else ""
        start = f"{kind_of(incident)} in {self.room(incident.node)} at {self._began(incident)}."
        return f"{start} {self.ending(incident)}{note}"

    def _who(self, incident: Incident) -> str:
        return self._settings.person_in(incident.node) or "Someone"

    def _began(self, incident: Incident) -> str:
        return self._clock.words(incident.opened_at) + (
            "" if incident.time_known else " or earlier"
        )
