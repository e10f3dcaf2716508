"""Records the reasons for what `Care` decides. Nothing here has a say in a decision."""

import itertools
import logging
from collections import deque

from penumbra.care.belief import Evidence, Reading
from penumbra.care.person import Person
from penumbra.care.reasons import Reason, duration, seen_by, what_moved
from penumbra.contract.events import Event
from penumbra.recognition.observation import Fall
from penumbra.vision.bodies.scene import Look

_log = logging.getLogger(__name__)

_MOST_UNTAKEN = 256


class Journal:
    def __init__(self) -> None:
        self.now = 0.0
        self._reasons: deque[Reason] = deque(maxlen=_MOST_UNTAKEN)
        self._cases = itertools.count(1)

    def take(self) -> list[Reason]:
        return [self._reasons.popleft() for _ in range(len(self._reasons))]

    def weighed(self, code: str, person: Person, /, **facts: float | str) -> Reason:
        """Record a step, with the belief at that moment and the evidence that moved it."""
        person.case = person.case or next(self._cases)
        facts |= {"down": person.belief.floor, "why": what_moved(person.belief)}
        reason = Reason(self.now, code, facts, person.case, person.floor_incident, person.box)
        self._reasons.append(reason)
        return reason

    def scored(
        self, code: str, person: Person, fall: Fall, threshold: float, **facts: float | str
    ) -> None:
        reason = self.weighed(code, person, score=fall.confidence, threshold=threshold, **facts)
        # Weak scores and looks would make the log a diary.
        if reason.kind in ("veto", "quiet") and fall.confidence >= threshold:
            _log.info("%s", reason.words)

    def look(self, code: str, person: Person, look: Look) -> None:
        self._reading(code, person, Reading(look.person, look.floor, look.upright))

    def readings(self, person: Person, old: Evidence, *, looked: bool) -> None:
        """Record what is new in their evidence."""
        new = person.evidence
        if new.look and new.look != old.look:
            self._reading("look" if looked else "silhouette", person, new.look)
        if new.check and new.check != old.check:
            self._reading("check", person, new.check)

    def event(self, event: Event, person: Person | None) -> None:
        """Record the decision that an event tells of."""
        code, details = event.event_type, event.details
        facts: dict[str, float | str] = {}
        if code == "reminder":
            return
        if code == "blind":
            facts = {"cause": details["cause"].replace("_", " "), "remedy": details["remedy"]}
        elif code == "inactivity" and "evidence" in details:
            code = f"down_too_long.{details['evidence']}"
        elif "not_back_to" in details:
            code = "not_back"
        elif code != "question" and (why := details.get("reason") or details.get("evidence")):
            code = f"{code}.{why}"
        if person:
            belief = person.belief
            facts |= {
                "still": duration(person.still_s),
                "down": belief.floor,
                "why": what_moved(belief),
            }
        case, box = (person.case, person.box) if person else (None, None)
        self._reasons.append(Reason(event.t, code, facts, case, details.get("incident"), box))

    def _reading(self, code: str, person: Person, reading: Reading) -> None:
        furniture = max(1 - reading.floor - reading.upright, 0.0)
        shares = {"floor": reading.floor, "furniture": furniture, "upright": reading.upright}
        facts: dict[str, float | str] = {"terms": seen_by(reading), "person": reading.person}
        facts |= shares
        if person.is_down or person.fall:
            self.weighed(code, person, **facts)
        else:
            self._reasons.append(Reason(self.now, code, facts, box=person.box))
