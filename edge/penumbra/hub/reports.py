"""An incident as a report of one page, and falls that the camera missed."""

from typing import Any

from penumbra.contract.events import new_id
from penumbra.contract.language import later, tr
from penumbra.contract.phrases import day_in_words, duration
from penumbra.hub.clock import UNKNOWN_TIME, Clock
from penumbra.hub.core import Hub
from penumbra.hub.days import places_in
from penumbra.hub.incidents import MISSED, Entries, Incident
from penumbra.hub.settings import HubSettings
from penumbra.hub.words import Words, kind_of

_MOST_LINES = 6  # of what happened meanwhile, so that it stays one page


def missed_fall(hub: Hub, node: str, at: float, by: str) -> Incident:
    """It is closed from the start and was never an alert, so it cannot ring."""
    return Incident(
        node=node,
        id=new_id(MISSED),
        kind=MISSED,
        title=later("Missed fall"),
        situation="fall",
        person=hub.rooms.residents.name_at(node, at + 60),  # `at` is the start of its minute
        room=hub.settings.room_name(node),
        opened_at=at,
        closed_at=at,
        ending=MISSED,
        entries=Entries(by=by),
    )


def ending_of(words: Words, incident: Incident) -> str:
    if incident.ending == MISSED:
        return tr("The camera did not report this fall.")
    return words.ending(incident) if incident.closed_at else tr("It is still open.")


def who_was_told(incident: Incident) -> str:
    reached = (name for name in incident.rung if name not in incident.unreached)
    return incident.entries.told or ", ".join(reached)


def floor_s(incident: Incident, now: float) -> float | None:
    """Return a carer's figure, or else for how long the incident was one of lying on the floor."""
    if incident.entries.floor_min is not None:
        return 60 * incident.entries.floor_min
    spans = places_in(incident, now)
    return sum(end - start for start, end, place in spans if "floor" in place) or None


def report_of(incident: Incident, settings: HubSettings, clock: Clock) -> dict[str, Any]:
    words, entries, answer = Words(settings, clock), incident.entries, incident.first_answer

    def when(at: float | None) -> str:
        if at is None or at in incident.doubtful:
            return "" if at is None else tr(UNKNOWN_TIME)
        local = clock.local(at)
        return f"{day_in_words(local.date())} {local.year}, {local:%H:%M}"

    began = when(incident.opened_at)
    lines = words.earlier(incident) + [
        words.answer(incident, each) + (f" \N{EN DASH} {each.note}" if each.note else "")
        for each in incident.answers
    ]
    if (more := len(lines) - _MOST_LINES) > 0:
        left_out = tr("Entries left out here: {count}. The export has them all.", count=more)
        lines[_MOST_LINES // 2 : -_MOST_LINES // 2] = [left_out]
    facts = [
        (tr("Resident"), incident.person or ""),
        (tr("Room"), incident.room or settings.room_name(incident.node)),
        (tr("Situation"), kind_of(incident)),
        (tr("Began"), began if incident.time_known else tr("{when} or earlier", when=began)),
        (tr("Alert raised"), when(incident.alerted_at)),
        (tr("First answered"), when(answer.at if answer else None)),
        (tr("Ending"), ending_of(words, incident)),
        (tr("Time on the floor"), _time_on_the_floor(incident, clock.now())),
        (tr("Who was told"), who_was_told(incident)),
        (tr("Who came"), entries.came),
        (tr("When they came"), when(entries.came_at)),
    ]
    came_at = entries.came_at and f"{clock.local(entries.came_at):%Y-%m-%dT%H:%M}"
    return {
        "title": words.title(incident),
        "facts": facts,
        "lines": lines,
        "entries": entries.model_dump() | {"told": who_was_told(incident), "came_at": came_at},
        "as_of": when(clock.now()),
    }


def _time_on_the_floor(incident: Incident, now: float) -> str:
    if (seconds := floor_s(incident, now)) is None:
        return ""
    if incident.entries.floor_min is not None:
        return duration(seconds)
    # A carer may close it long after helping them up, or before.
    return tr("{duration}, by the times of the incident", duration=duration(seconds))
