"""Keeps the hub's incidents in step with the nodes' events and status, and with carers' answers.

Either of a node's two topics can open an incident, so the loss of one loses no alert.
"""

import logging
from datetime import datetime

from penumbra.contract.errors import ErrorCode
from penumbra.contract.event_types import MOST_OPEN, EventType
from penumbra.contract.messages import Event, IncidentDetails, ListedIncident, Result
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import AGREE_S, DAY_S, Clock
from penumbra.hub.incidents import (
    CLOSING_ACTIONS,
    UNEXPLAINED,
    Answer,
    Incident,
    Incidents,
    Phase,
    Sighting,
)
from penumbra.hub.node_commands import Command, NodeCommands
from penumbra.hub.payloads import Thumbnail
from penumbra.hub.ringing import Ringing
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.settings import HubSettings

_log = logging.getLogger(__name__)

_KINDS = {
    "fall_suspected": "fall",
    "fall_confirmed": "fall",
    "fall_cancelled": "fall",
    "inactivity": "inactivity",
    "help": "help",
    "reminder": None,
    "acknowledged": None,
    "resident_all_right": None,
    "someone_seen": None,
    "closed": None,
}
_ENDINGS = {action: ending for ending, action in CLOSING_ACTIONS.items()}
_KNOWN_TYPES = {each.value for each in EventType}
_MOST_CLOSED = 500
_MOST_COMING = 10
_SPARE_PLACES = 4  # for incidents whose end the hub has yet to hear of
_SETTLE_S = 8.0  # for the event that explains a change of status
_REST_S = 900.0  # of an acknowledgement, if the node cannot say when it is over
_LONGEST_REST_S = 7500.0  # a little more than any node allows
_GRACE_S = 300.0  # after a time of arrival, for getting in and having a look
_LONGEST_JOURNEY_S = 3600.0  # for which a time of arrival keeps the phones quiet


class Tracking:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        incidents: Incidents,
        rooms: Rooms,
        ringing: Ringing,
        commands: NodeCommands,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._incidents = incidents
        self._rooms = rooms
        self._ringing = ringing
        self._commands = commands
        self._started_at = clock.steady()
        self._new_incidents = Allowance(200, 10, clock.steady)
        self._acknowledgements = Allowance(10, 120, clock.steady)
        self._heard_at: dict[str, float] = {}  # each open incident's last event
        self._closed_at: dict[str, float] = {}  # steady, for those that closed lately
        self._differs_since: dict[str, float] = {}  # from its node's status

    def on_event(self, room: Room, event: Event) -> None:
        rings = _rings(event)
        if not rings and (event.event_type not in _KINDS or not event.incident):
            return
        incident_id = event.incident or event.id
        kind = _KINDS.get(event.event_type) or event.kind or (rings and "unknown")
        incident = self._incidents.find(room.node, incident_id)
        if incident is None and kind and event.event_type != "closed":
            incident = self._open(room, incident_id, kind, event.time, event)
        if incident is None or event.id in incident.events:
            return
        incident.add_event(event.id)
        self._backdate(incident, event)
        if incident.closed_at is None or self._reopens(incident, event):
            self._heard_at[incident.key] = self._clock.steady()
            self._incidents.save(incident)
            self._apply(incident, event)
        elif incident.ending == UNEXPLAINED and event.event_type in ("closed", "fall_cancelled"):
            self._apply(incident, event)
        elif (answer := self._answer_in(event)) and not incident.has_answer(answer):
            incident.add_answer(answer)  # it crossed with the end, and is only put on record
        self._incidents.save(incident)
        self.attach_thumbnail(room, incident)

    def on_status(self, room: Room) -> None:
        """Take up what the status lists. The next tick rings, so that its event can come first."""
        for listed in room.status.incidents if room.status else ():
            incident = self._incidents.find(room.node, listed.incident)
            if incident is None:
                incident = self._open(room, listed.incident, listed.kind, listed.since, listed)
                if incident and listed.acknowledged:
                    incident.acknowledged = Answer(action="acknowledge", at=self._clock.timer())
                    incident.node_acknowledged = True
            elif incident.ending == UNEXPLAINED and self._is_back(room, incident):
                self._reopen(incident)
            elif incident.closed_at or not self._says_more(room, listed, incident):
                continue
            if incident:
                if listed.confirmed:
                    is_alert_from_start = incident.kind != "fall" and not incident.confirmed
                    self._confirm(
                        incident, listed, incident.opened_at if is_alert_from_start else None
                    )
                self._incidents.save(incident)

    def _says_more(self, room: Room, listed: ListedIncident, incident: Incident) -> bool:
        if not (listed.confirmed and incident.confirmed):
            return listed.confirmed
        # A status that is older than the incident's last event says nothing new.
        if room.status_at < self._heard_at.get(incident.key, 0):
            return False
        if listed.situation:
            return listed.situation != incident.situation
        return listed.evidence not in (None, incident.evidence)

    def on_result(self, node: str, result: Result) -> None:
        command = self._commands.settle(node, result)
        if command is None or command.answer.action == "take_back":
            return
        if command.learn:
            self._note_lesson(command, result)
            return
        incident = self._incidents.open.get(f"{node}/{command.incident}")
        if incident and result.ok:
            incident.node_acknowledged = incident.acknowledged is not None
            self._heard_at[incident.key] = self._clock.steady()
            self._incidents.save(incident)
        elif incident and result.code == ErrorCode.UNKNOWN_INCIDENT and not incident.is_reopened:
            self._close(incident, UNEXPLAINED, self._clock.stamp())

    def _note_lesson(self, command: Command, result: Result) -> None:
        incident = self._incidents.find(command.node, command.incident)
        if incident and incident.ending == "false_alarm":
            incident.learned = bool(result.ok and result.learned)
            is_for_carers = result.ok or result.code == ErrorCode.CANNOT_LEARN
            incident.not_learned_because = (is_for_carers and (result.note or result.error)) or ""
            self._incidents.save(incident)
            self._ringing.tell_lesson(incident, command.answer.by)

    def answer(self, incident: Incident, answer: Answer) -> None:
        """Act on a carer's answer at once, and pass it on when the node can be reached."""
        _log.info("%s: %s by %s", incident.key, answer.action, answer.by)
        if answer.action == "take_back":
            self._take_back(incident, answer)
            return
        if answer.action == "note":
            incident.add_answer(answer)
            self._incidents.save(incident)
            return
        if answer.action == "decline":
            self._decline(incident, answer)
            return
        self._commands.add(incident, answer)
        self._ringing.credit_answer(incident)
        if answer.action == "acknowledge":
            incident.node_acknowledged = False
            self._acknowledge(incident, answer)
        else:
            incident.add_answer(answer)
            self._close(incident, _ENDINGS[answer.action], incident.closed_at or answer.at)

    def _decline(self, incident: Incident, answer: Answer) -> None:
        """Pass the alert on. It also ends that person's own "On my way"."""
        name = answer.by or ""
        was_coming = incident.is_coming(answer.by)
        incident.add_answer(answer)
        if incident.closed_at is None and name not in incident.declined:
            incident.declined[name] = self._clock.timer()
            others = [each for each in incident.coming if each.by != answer.by]
            incident.came_before, incident.acknowledged = others[:-1], next(reversed(others), None)
            if was_coming and not others:
                self._commands.withdraw(incident)
            self._ringing.pass_on(incident, name, was_coming=was_coming)
        self._incidents.save(incident)

    def _take_back(self, incident: Incident, answer: Answer) -> None:
        """Undo the last answer, and ring again. A node cannot undo one, so the hub does alone."""
        incident.add_answer(answer)
        self._commands.withdraw(incident)
        if incident.ending == "false_alarm":
            self._commands.add(incident, answer)
        if incident.closed_at:
            incident.closed_at = incident.ending = incident.learned = None
            incident.is_reopened, incident.node_acknowledged = True, False
            incident.alerted_at = incident.alerted_at or answer.at
        incident.acknowledged = None
        self._incidents.save(incident)
        self._ringing.resume(incident)

    def attach_thumbnail(self, room: Room, incident: Incident) -> None:
        thumbnail = room.thumbnail
        if not thumbnail or (incident.has_thumbnail and not self._is_newer(thumbnail, incident)):
            return
        # The events of an incident that was found in the status are not known.
        unnamed = room.thumbnail_is_replay or not thumbnail.event_id
        alone = self._incidents.open_in(room.node) == [incident]
        if thumbnail.event_id in incident.events or (unnamed and alone):
            self._incidents.save_thumbnail(incident, thumbnail.png)
            self._ringing.send_picture(incident)
            room.thumbnail = None

    def _is_newer(self, thumbnail: Thumbnail, incident: Incident) -> bool:
        """Whether it replaces the stored one: a confirmed fall's pictogram says more."""
        return (
            thumbnail.is_pictogram
            and thumbnail.event_id in incident.events
            and thumbnail.png != self._incidents.thumbnail(incident.node, incident.id)
        )

    def tick(self) -> None:
        for incident in list(self._incidents.open.values()):
            room = self._rooms.get(incident.node)
            online = room is not None and self._rooms.is_online(room)
            if room:
                self.attach_thumbnail(room, incident)
                self._follow_status(room, incident)
            if incident.closed_at is None and self._is_overdue(incident, online):
                self._lapse(incident)
        for node in {incident.node for incident in self._incidents.open.values()}:
            self._ringing.advance(node)

    def _is_overdue(self, incident: Incident, is_online: bool) -> bool:
        """Tell whether those who are on the way should have closed it by now."""
        has_passed = self._clock.has_passed
        if journeys := [(each.eta_s, each.at) for each in incident.coming if each.eta_s]:
            return any(has_passed(min(s, _LONGEST_JOURNEY_S) + _GRACE_S, at) for s, at in journeys)
        rest_s = _LONGEST_REST_S if is_online and incident.node_acknowledged else _REST_S
        return incident.acknowledged is not None and has_passed(rest_s, incident.acknowledged.at)

    def _on_rest_over(self, incident: Incident) -> None:
        """The node rings again. It knows of no time of arrival, so the hub answers it anew."""
        if incident.acknowledged and any(each.eta_s for each in incident.coming):
            incident.node_acknowledged = False
            self._commands.add(incident, incident.acknowledged)
            self._incidents.save(incident)
        else:
            self._lapse(incident)

    def _apply(self, incident: Incident, event: Event) -> None:
        at, _ = self._when(event.time, event.time_trusted)
        answer = self._answer_in(event)
        if _rings(event):
            self._confirm(incident, event, at)
            # A reminder that crossed with an acknowledgement does not undo it.
            if event.event_type == "reminder" and incident.node_acknowledged:
                self._on_rest_over(incident)
            self._ringing.advance(incident.node)
        elif answer and answer.action == "acknowledge":
            held, is_known = incident.acknowledged, incident.has_answer(answer)
            is_echo = is_known and _is_taken_back(incident) and not incident.node_acknowledged
            incident.node_acknowledged = True
            is_echo |= is_known and event.by in incident.declined
            is_news = not is_echo and not (held and (not event.by or incident.is_coming(event.by)))
            if is_news and self._acknowledgements.take(incident.key):
                self._acknowledge(incident, answer)
            elif not is_known and (answer.note or not incident.first_answer):
                incident.add_answer(answer)
        elif event.event_type == "resident_all_right":
            is_news, incident.all_right_at = incident.all_right_at is None, at
            if is_news:
                self._ringing.tell_news(incident)
        elif event.event_type == "someone_seen":
            is_news = incident.someone_seen is None
            incident.someone_seen = Sighting(at=at, is_here=event.where == "here")
            if is_news:
                self._ringing.tell_news(incident)
        elif event.event_type in ("closed", "fall_cancelled"):
            ending = event.reason or ("got_up" if event.event_type != "closed" else "ended")
            if answer and incident.is_reopened and incident.has_answer(answer):
                return
            if answer:
                incident.add_answer(answer)
            self._commands.withdraw(incident)
            self._close(incident, ending, at)

    def _answer_in(self, event: Event) -> Answer | None:
        actions = {"acknowledged": "acknowledge", "closed": CLOSING_ACTIONS.get(event.reason or "")}
        if not (action := actions.get(event.event_type)):
            return None
        at, _ = self._when(event.time, event.time_trusted)
        return Answer.model_validate(
            {"action": action, "at": at, "by": event.by, "note": event.note}
        )

    def _backdate(self, incident: Incident, event: Event) -> None:
        """The node's own times count, also if the hub heard later news first."""
        at, known = self._when(event.time, event.time_trusted)
        if known and not self._clock.is_doubtful(at):
            if event.event_type == "fall_suspected" or _rings(event):
                incident.opened_at = min(at, incident.opened_at)
            if _rings(event) and incident.alerted_at:
                incident.alerted_at = min(at, incident.alerted_at)

    def _follow_status(self, room: Room, incident: Incident) -> None:
        """Make up for a lost event, from a live node's status that is newer than the last one."""
        now, status = self._clock.steady(), room.status
        current = room.is_live and room.status_at > self._heard_at.get(incident.key, 0)
        if incident.is_reopened or not (status and current and self._rooms.is_online(room)):
            self._differs_since.pop(incident.key, None)
            return
        listed = next((each for each in status.incidents if each.incident == incident.id), None)
        if listed and listed.acknowledged == incident.node_acknowledged:
            self._differs_since.pop(incident.key, None)
        elif now - self._differs_since.setdefault(incident.key, now) >= _SETTLE_S:
            del self._differs_since[incident.key]
            if listed is None:
                self._commands.withdraw(incident)
                self._close(incident, UNEXPLAINED, self._clock.stamp())
            elif listed.acknowledged:
                incident.node_acknowledged = True
                if not (incident.acknowledged or _is_taken_back(incident)):
                    self._acknowledge(
                        incident, Answer(action="acknowledge", at=self._clock.stamp())
                    )
            else:
                self._on_rest_over(incident)

    def _open(
        self, room: Room, incident_id: str, kind: str, time: datetime, details: IncidentDetails
    ) -> Incident | None:
        is_reminder = isinstance(details, Event) and details.event_type == "reminder"
        if self._incidents.has_lately_closed(room.node, incident_id) and not is_reminder:
            return None

        # Each kind has its own places, so that no number of calls for help keeps out a fall.
        def sort_of(kind: str) -> str | None:
            return kind if kind in MOST_OPEN else None

        alike = sum(sort_of(e.kind) == sort_of(kind) for e in self._incidents.open_in(room.node))
        is_crowded = alike >= MOST_OPEN.get(kind, 8) + _SPARE_PLACES
        if is_crowded or not self._new_incidents.take((room.node, sort_of(kind))):
            return None
        _log.info("%s/%s: %s", room.node, incident_id, kind)
        at, known = self._when(time, details.time_trusted)
        incident = Incident(node=room.node, id=incident_id, kind=kind, opened_at=at)
        incident.time_known, incident.room = known, self._settings.room_name(room.node)
        incident.person = self._settings.person_in(room.node) or ""
        return incident

    def _confirm(self, incident: Incident, details: IncidentDetails, at: float | None) -> None:
        was_confirmed, incident.confirmed = incident.confirmed, True
        situation, title = incident.present_situation, incident.title or incident.wording.title
        if details.situation:
            incident.situation, incident.title = details.situation, details.title
        incident.not_back_to = details.not_back_to or incident.not_back_to
        incident.reason = details.reason or incident.reason
        incident.zone = details.zone or incident.zone
        incident.evidence = details.evidence or incident.evidence
        if was_confirmed and situation != incident.present_situation:
            incident.add_phase(
                Phase(at=at or self._clock.stamp(), situation=situation, title=title)
            )
        if incident.alerted_at is None:
            incident.heard_at = self._clock.stamp()
            incident.alerted_at = at or incident.heard_at
            if incident.acknowledged:
                self._ringing.tell_acknowledged(incident)

    def _acknowledge(self, incident: Incident, answer: Answer) -> None:
        incident.add_answer(answer)
        incident.declined.pop(answer.by or "", None)
        others = [each for each in incident.coming if each.by not in (None, answer.by)]
        incident.came_before = others[-_MOST_COMING:]
        incident.acknowledged = answer.model_copy(update={"at": self._clock.timer()})
        self._ringing.tell_acknowledged(incident)
        self._incidents.save(incident)

    def _lapse(self, incident: Incident) -> None:
        was_acknowledged = incident.acknowledged is not None
        incident.acknowledged, incident.node_acknowledged = None, False
        self._heard_at[incident.key] = self._clock.steady()  # the status is now out of date
        self._commands.withdraw(incident)
        if was_acknowledged:
            self._ringing.resume(incident)
        self._incidents.save(incident)

    def _close(self, incident: Incident, ending: str, at: float) -> None:
        _log.info("%s: %s", incident.key, ending)
        is_comparable = not (self._clock.is_doubtful(at) or incident.opened_at in incident.doubtful)
        incident.closed_at = max(at, incident.opened_at) if is_comparable else at
        incident.ending, self._closed_at[incident.key] = ending, self._clock.steady()
        if len(self._closed_at) > _MOST_CLOSED:
            del self._closed_at[next(iter(self._closed_at))]
        self._heard_at.pop(incident.key, None)
        self._differs_since.pop(incident.key, None)
        self._ringing.tell_closed(incident)
        self._incidents.save(incident)

    def _reopens(self, incident: Incident, event: Event) -> bool:
        """Reopen if the node still rings, long after it should have had the news."""
        at, known = self._when(event.time, event.time_trusted)
        closed_at = incident.closed_at or 0
        is_dated = known and not self._clock.is_doubtful(at) and closed_at not in incident.doubtful
        after_s = at - closed_at if is_dated else self._closed_s(incident)
        is_later = event.event_type == "reminder" and after_s > 60
        if is_later and not self._commands.is_waiting(incident):
            self._reopen(incident)
        return incident.closed_at is None

    def _reopen(self, incident: Incident) -> None:
        incident.closed_at = incident.ending = incident.acknowledged = None
        incident.node_acknowledged, incident.rung, incident.rung_rank = False, {}, None
        incident.is_reopened, incident.declined, incident.learned = False, {}, None

    def _is_back(self, room: Room, incident: Incident) -> bool:
        return room.is_live and self._closed_s(incident) >= _SETTLE_S

    def _closed_s(self, incident: Incident) -> float:
        """Return for how long it has been closed, at least."""
        return self._clock.steady() - self._closed_at.get(incident.key, self._started_at)

    def _when(self, time: datetime, trusted: bool) -> tuple[float, bool]:
        """Return the node's time if it can be believed, or else now. True if that is its time."""
        clock, at = self._clock, time.timestamp()
        ago_s = clock.now() - at
        if trusted and (abs(ago_s) < 3660 * DAY_S or not clock.is_trusted()):
            return at, True
        agrees = abs(ago_s) <= AGREE_S
        return clock.stamp(ago_s if agrees else 0), agrees


def _is_taken_back(incident: Incident) -> bool:
    last = incident.last_answer
    return last is not None and (last.action == "take_back" or last.by in incident.declined)


def _rings(event: Event) -> bool:
    """An incident's event from a later release rings too, if it says what is wrong."""
    is_new = event.event_type not in _KNOWN_TYPES
    return event.rings or bool(is_new and event.incident and event.situation)
