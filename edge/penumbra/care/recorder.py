"""Records the reasons for what `Care` decides. Nothing here has a say in a decision."""

import itertools
import logging
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Protocol
from weakref import WeakKeyDictionary

from penumbra.care.posture import Posture
from penumbra.care.reasons import SEEN, Reason, duration
from penumbra.care.site import Site
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.recognition.observation import Fall
from penumbra.vision.bodies.scene import Body, Look, Scene

_log = logging.getLogger(__name__)

_MOST_RECENT_CASES = 8
_SAME_MOTION_S = 4.0


class Thresholds(Protocol):
    @property
    def fall_threshold(self) -> float: ...
    @property
    def confirm_after_s(self) -> float: ...


@dataclass(eq=False)
class _Case:
    number: int
    fall: Fall | None = None  #: the latest score that belongs to it
    box: Box | None = None
    incident: str | None = None
    watched: bool = False  #: a site stands for it
    dropped_t: float | None = None
    vetoes: set[tuple[str, bool]] = field(default_factory=set)  #: told, and if for a strong score
    posture: Posture | None = None  #: the latest that was told

    def is_about(self, fall: Fall) -> bool:
        own = self.fall
        if own is None or not (self.watched or fall.start - own.start < _SAME_MOTION_S):
            return False
        return fall.track == own.track or fall.landing.overlap(own.landing) > 1 / 3


class Recorder:
    def __init__(self, settings: Thresholds) -> None:
        self.settings = settings
        self.now = 0.0
        self._reasons: list[Reason] = []
        self._numbers = itertools.count(1)
        self._cases: WeakKeyDictionary[Site, _Case] = WeakKeyDictionary()
        self._recent: deque[_Case] = deque(maxlen=_MOST_RECENT_CASES)
        self._postures: dict[int, Posture] = {}  # the latest told, by body

    @property
    def watched(self) -> frozenset[int]:
        return frozenset([case.number for case in self._cases.values()] if self._cases else ())

    def take(self) -> list[Reason]:
        taken, self._reasons = self._reasons, []
        return taken

    def vetoed(self, fall: Fall, code: str, *, strong: bool) -> None:
        """Record a score that leads to nothing. Once, since it stays high for several windows."""
        if code == "repeat" and not strong:
            return
        alike = self._cases_like(fall)
        case = next((each for each in alike if code == "repeat" or not each.incident), None)
        case = case or self._new_case(fall)
        case.fall, case.box = fall, fall.landing
        if not case.vetoes & {(code, strong), (code, True)}:
            case.vetoes.add((code, strong))
            reason = self._add(code, case, **self._scored(fall))
            if strong:
                _log_veto(reason)

    def waits(self, site: Site, code: str, wait_s: float, fall: Fall | None = None) -> None:
        """Record that an alarm depends on what is seen at a new site."""
        # The lower threshold knows no lessons, and reports a quickly rising score a step sooner.
        if code == "weak" and fall and fall.confidence >= self.settings.fall_threshold:
            code = "early"
        self._add(code, self._case(site, fall), wait_s=wait_s, **self._scored(fall))

    def suspected(self, site: Site, code: str, fall: Fall) -> None:
        wait_s = self.settings.confirm_after_s
        self._add(code, self._case(site, fall), wait_s=wait_s, **self._scored(fall))

    def countdown_ended(self, site: Site) -> None:
        if not site.postures:
            self._add("countdown_ended_unseen", self._case(site))
            return
        person = fmean(each.person for each in site.postures)
        self._add("countdown_ended", self._case(site), person=person, down=site.down)

    def down_too_long(self, site: Site, evidence: str) -> None:
        self._add(f"down_too_long.{evidence}", self._case(site))

    def dropped(self, site: Site, code: str | None, fall: Fall | None) -> None:
        """Record the end of a site. The end of an incident is told by its event."""
        case = self._cases.pop(site, None)
        if case is None:
            return
        case.watched, case.dropped_t = False, self.now
        if not (code or case.incident or case in self._recent):
            self._recent.append(case)  # a fall's site is about to take its place
        # Without a score, it only watched over a place whose incident had ended.
        if code and not case.incident and (case.fall or not site.fall):
            reason = self._add(code, case, **self._scored(fall))
            if code == "taught_place":
                _log_veto(reason)

    def see_site(self, site: Site, scene: Scene | None) -> None:
        """Record the looks that count as evidence about a site."""
        case = self._case(site)
        if site.postures and _is_news(latest := site.postures[-1], case.posture):
            case.posture = latest
            self._add_posture(None, latest, case, site.body.box if site.body else site.box)
            if site.body:
                self._postures[site.body.number] = latest
        for question, look in scene.answers if scene else ():
            if question in (site.before, site.parting):
                code = "look_before" if question == site.before else "look_parting"
                self._add_posture(code, _as_posture(look), case, look.box)

    def see_others(
        self, bodies: Sequence[tuple[Body, Posture | None]], scene: Scene, sites: Sequence[Site]
    ) -> None:
        """Record the looks that belong to no site."""
        told, self._postures = self._postures, {}
        for body, posture in bodies:
            if posture:
                self._postures[body.number] = posture
                if _is_news(posture, told.get(body.number)):
                    self._add_posture(None, posture, None, body.box)
        for question, look in scene.answers:
            if not any(question in (site.before, site.parting) for site in sites):
                self._add_posture("look_moving", _as_posture(look), None, look.box)

    def follow(self, events: Sequence[Event], still_s: float) -> None:
        """Record the decisions that events tell of. `still_s` is the time since anyone was up."""
        for event in events:
            code, details = event.event_type, event.details
            if code in ("action", "reminder", "fall_suspected"):
                continue
            facts = {"still": duration(still_s)} if code == "inactivity" else {}
            if code == "blind":
                facts = {"cause": details["cause"].replace("_", " "), "remedy": details["remedy"]}
            elif code == "inactivity" and "evidence" in details:
                continue
            elif code == "inactivity" and "not_back_to" in details:
                code = "not_back"
            elif why := details.get("reason") or details.get("evidence"):
                code = f"{code}.{why}"
            self._reasons.append(Reason(event.t, code, facts, incident=details.get("incident")))

    def _case(self, site: Site, fall: Fall | None = None) -> _Case:
        case = self._cases.get(site)
        # A place may ring again after its incident was closed.
        if case is None or case.incident not in (None, site.incident):
            # A strong score is often announced by a weak one, whose site it has replaced.
            alike = self._cases_like(fall) if fall else []
            case = next((each for each in alike if not (each.watched or each.incident)), None)
            case = self._cases[site] = case or self._new_case(fall)
        if fall and case not in self._recent:
            self._recent.append(case)
        case.watched, case.incident, case.fall = True, site.incident, fall or case.fall
        case.box = site.box
        return case

    def _new_case(self, fall: Fall | None) -> _Case:
        case = _Case(next(self._numbers), fall)
        if fall:
            self._recent.append(case)
        return case

    def _cases_like(self, fall: Fall) -> list[_Case]:
        """Those of the same motion, the newest first."""
        return [
            case
            for case in reversed(self._recent)
            if (case.is_about(fall) if case.fall else case.dropped_t == self.now)
        ]

    def _add_posture(
        self, code: str | None, posture: Posture, case: _Case | None, box: Box
    ) -> None:
        self._add(
            code or ("look" if posture.looked else "silhouette"),
            case,
            box,
            seen=SEEN[posture.name],
            person=posture.person,
            floor=posture.floor,
            furniture=posture.furniture,
            upright=posture.upright,
        )

    def _scored(self, fall: Fall | None) -> dict[str, float]:
        return {"score": fall.confidence, "threshold": self.settings.fall_threshold} if fall else {}

    def _add(
        self, code: str, case: _Case | None, box: Box | None = None, /, **facts: float | str
    ) -> Reason:
        number, incident = (case.number, case.incident) if case else (None, None)
        box = box or (case.box if case else None)
        self._reasons.append(reason := Reason(self.now, code, facts, number, incident, box))
        return reason


def _log_veto(reason: Reason) -> None:
    """Log the veto of a strong score. Weak ones and looks would make the log a diary."""
    _log.info("%s Veto: %s", reason.words, reason.code)


def _as_posture(look: Look) -> Posture:
    return Posture(look.t, look.person, look.floor, look.furniture, look.upright, look.clear)


def _is_news(posture: Posture, told: Posture | None) -> bool:
    """Every look is. A silhouette is judged each second, and only a change of verdict is."""
    if told is None or posture.looked != told.looked:
        return True
    return posture.t != told.t if posture.looked else posture.name != told.name
