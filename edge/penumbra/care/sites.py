"""Opens and ends the incidents of people who are down, from motion and looks together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from penumbra.care.floor import Floor
from penumbra.care.incidents import Incidents
from penumbra.care.movers import Movers, Upright
from penumbra.care.posture import Posture
from penumbra.care.recorder import Recorder
from penumbra.care.site import DOWN, Site
from penumbra.care.state import SavedSite
from penumbra.care.vetoes import Vetoes
from penumbra.care.zones import Zone, rest_zone_at
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.recognition.observation import Fall, Observation
from penumbra.vision.bodies.scene import Body, Question

#: After `resolve`, someone still on the floor rings again after so many times `on_floor_after_s`.
RINGS_AGAIN_AFTER = 5

_WEAK_FALL_WAITS_S = 9.0
_TAUGHT_PLACE_WAITS_S = 6.0
_CLEARING_S = 2.5  # until whoever has risen is out of the way of a look
_NO_FALL_DOWN = 0.65
_UNSEEN_ARRIVAL_DOWN = 0.7  # what never moved may be washing, so it takes more
_MOST_WITHOUT_INCIDENT = 6


class FloorLimits(Protocol):
    @property
    def on_floor_after_s(self) -> float: ...


@dataclass(frozen=True)
class Landing:
    """How a suspected fall ended up, for a lesson."""

    on_floor: bool
    place: Box | None  #: of somebody at rest, off the floor


class Sites:
    def __init__(
        self,
        limits: FloorLimits,
        incidents: Incidents,
        floor: Floor,
        saved: Sequence[SavedSite],
        recorder: Recorder,
    ) -> None:
        self.limits, self.floor = limits, floor
        self.zones: tuple[Zone, ...] = ()
        self.questions: list[Question] = []
        self._incidents, self._recorder = incidents, recorder
        self._vetoes = Vetoes()
        self._waiting: dict[Site, Fall] = {}  # no alarm yet: it depends on what lies there
        self._now, self._aspect = 0.0, 1.0
        self._sites = self._restored(saved)

    @property
    def boxes(self) -> tuple[Box, ...]:
        """To be watched closely."""
        return tuple(site.box for site in self._sites)

    @property
    def landings(self) -> dict[str, Landing]:
        return {
            site.incident: Landing(site.down >= DOWN, _resting_place(site))
            for site in self._sites
            if site.incident and site.postures
        }

    @property
    def places(self) -> dict[str, Box]:
        return {site.incident: site.box for site in reversed(self._sites) if site.incident}

    def saved(self) -> tuple[SavedSite, ...]:
        kept = (site for site in self._sites if site.incident or site.was_down)
        return tuple(map(SavedSite.model_validate, kept))

    def forget(self) -> None:
        """The camera has turned: whoever stands up at an old place may be someone else."""
        for site in list(self._sites):
            self._drop(site, "interrupted")

    def interrupt(self) -> None:
        for site in [each for each in self._sites if not (each.incident or each.dismissed)]:
            self._drop(site, "interrupted")
        self._waiting = {}
        for site in self._sites:
            site.interrupt(self._now)

    def closed(self, incident: str, *, false_alarm: bool) -> None:
        """A carer has closed it. Whoever is still on the floor has not been forgotten."""
        for site in [each for each in self._sites if each.incident == incident]:
            site.incident, site.dismissed, site.dismissed_t = None, false_alarm, self._now
            site.down_s = (1 - RINGS_AGAIN_AFTER) * self.limits.on_floor_after_s

    def withdrawn(self, incident: str) -> None:
        """The resident has cancelled it. Their time on the floor counts from now."""
        for site in [each for each in self._sites if each.incident == incident]:
            site.incident, site.down_s = None, 0.0

    def decide(self, t: float) -> list[Event]:
        """Weigh the suspicions whose countdown ends by `t`, before they are confirmed."""
        due = self._incidents.due(t)
        ending = [(site, site.incident) for site in self._sites if site.incident in due]
        return [replace(e, t=t) for site, name in ending for e in self._decide(site, name)]

    def advance(self, t: float) -> list[Event]:
        """Let time pass until `t`."""
        elapsed_s, events = max(t - self._now, 0.0), []
        self._now += elapsed_s
        for site in list(self._sites):
            if site in self._waiting:
                events += self._stop_waiting(site)
            elif site.incident is None and not site.dismissed:
                site.down_s += elapsed_s
                events += self._ring_if_still_down(site)
        return events

    def observe(
        self,
        observation: Observation,
        bodies: Sequence[tuple[Body, Posture | None]],
        movers: Movers,
        upright: Sequence[Upright],
    ) -> tuple[list[Event], list[Fall]]:
        """Also gives the falls that were a person's, whether or not they raised an alarm."""
        self._aspect, events = observation.aspect, []
        if observation.trusted:  # a poor picture may still raise an alarm, but never ends one
            self._add_people_down(observation.t, bodies)
            for site in list(self._sites):
                site.see(observation, *_at(site.box, bodies), upright)
                self._recorder.see_site(site, observation.scene)
                self._ask_how_they_left(site, movers)
                events += self._conclude(site, sees_bodies=observation.scene is not None)
            if observation.scene:
                self._recorder.see_others(bodies, observation.scene, self._sites)
        fallen = []
        weak = [(fall, False) for fall in observation.weak_falls]
        for fall, strong in [*((fall, True) for fall in observation.falls), *weak]:
            veto = self._vetoes.against(
                fall, self.floor, self.zones, self._aspect, self._sites, strong=strong
            )
            if strong and veto in (None, "rest_zone"):
                fallen.append(fall)
            if veto is None:
                events += self._add_fall(fall, observation, movers, strong=strong)
            else:
                self._recorder.vetoed(fall, veto, strong=strong)
        return events, fallen

    def _restored(self, saved: Sequence[SavedSite]) -> list[Site]:
        falls, sites = self._incidents.falls, []
        open_ids = {each.id for each in self._incidents.open}
        for old in saved:
            site = Site(0.0, old.box.box(), falls.pop(old.incident or "", None))
            site.incident = old.incident if old.incident in open_ids else None
            site.down_s, site.was_down, site.dismissed = old.down_s, old.was_down, old.dismissed
            sites.append(site)
        for incident, fall in falls.items():  # earlier releases kept the fall alone
            sites.append(Site(0.0, fall.landing, fall))
            sites[-1].incident = incident
        for site in sites:
            site.interrupt(0.0)
        return sites

    def _add_people_down(self, t: float, bodies: Sequence[tuple[Body, Posture | None]]) -> None:
        for body, posture in bodies:
            if not posture or posture.down < (DOWN if body.arrived else _UNSEEN_ARRIVAL_DOWN):
                continue
            known = any(body.is_at(site.box) for site in self._sites)
            if not known and not rest_zone_at(self.zones, body.box.centre) and self._has_room():
                self._sites.append(Site(t, body.box))
                self._recorder.waits(self._sites[-1], "found_down", self.limits.on_floor_after_s)

    def _has_room(self) -> bool:
        return sum(site.incident is None for site in self._sites) < _MOST_WITHOUT_INCIDENT

    def _add_fall(
        self, fall: Fall, observation: Observation, movers: Movers, *, strong: bool
    ) -> list[Event]:
        # A fall says more than whatever was guessed of its place before.
        for old in [s for s in self._sites if not s.incident and s.box.overlap(fall.landing) > 0.3]:
            if not strong and (old.was_down or old in self._waiting):
                if old in self._waiting and fall.confidence > self._waiting[old].confidence:
                    self._waiting[old] = replace(self._waiting[old], confidence=fall.confidence)
                if old in self._waiting or self._now - old.began_t > _WEAK_FALL_WAITS_S:
                    return []
            self._drop(old, None)
        taught = any(place.overlap(fall.landing) > 0.5 for place in observation.taught_places)
        if not strong and not (observation.scene and self._has_room()):
            self._recorder.vetoed(fall, "not_followed", strong=False)
            return []
        site = Site(self._now, fall.landing, fall)
        self._sites.append(site)
        self._ask_who_fell(site, fall, movers, strong=strong)
        if strong and not (taught and observation.scene):
            return [self._suspect(site, fall, "over_threshold")]
        self._waiting[site] = fall
        why = ("near_taught", _TAUGHT_PLACE_WAITS_S) if strong else ("weak", _WEAK_FALL_WAITS_S)
        self._recorder.waits(site, *why, fall)
        site.taught_places = observation.taught_places if strong else ()
        return []

    def _ask_who_fell(self, site: Site, fall: Fall, movers: Movers, *, strong: bool) -> None:
        if strong and (trail := movers.trail(fall.track)):
            t, detection = min(trail, key=lambda each: abs(each[0] - fall.start + 0.2))
            site.before, site.was_solid = Question(t, detection.box), movers.was_solid(fall.track)
            self.questions.append(site.before)

    def _ask_how_they_left(self, site: Site, movers: Movers) -> None:
        """A look at the last moment at which much of them showed, if that was at the edge."""
        if site.parting or not (site.fall and site.incident and site.last_box.touches_edge()):
            return
        trail = movers.trail(site.fall.track)
        if trail and 0.5 < self._now - trail[-1][0] < 2.5:
            recent = [each for each in trail if each[0] > trail[-1][0] - 1.5]
            largest = max(detection.box.area for _, detection in recent)
            t, detection = [each for each in recent if each[1].box.area > 0.6 * largest][-1]
            site.parting = Question(t, detection.box)
            site.walked_out_below = movers.walked_out_below(site.fall.track)
            self.questions.append(site.parting)

    def _suspect(self, site: Site, fall: Fall, why: str) -> Event:
        self._waiting.pop(site, None)
        event = self._incidents.suspect(fall)
        # At the limit the newest incident stands in, and is about this place from now on.
        self._sites = [s for s in self._sites if s.incident != event.details["incident"]]
        site.incident, site.fall = event.details["incident"], fall
        self._vetoes.raised(fall)
        self._recorder.suspected(site, why, fall)
        return event

    def _stop_waiting(self, site: Site) -> list[Event]:
        fall, waited_s = self._waiting[site], self._now - site.began_t
        if site.taught_places and waited_s >= _TAUGHT_PLACE_WAITS_S:
            place = _resting_place(site)
            if not place or all(place.iou(each) < 0.5 for each in site.taught_places):
                return [self._suspect(site, fall, "not_as_taught")]
            self._drop(site, "taught_place")
        elif waited_s >= _WEAK_FALL_WAITS_S:
            self._drop(site, "nobody_down")
        return []

    def _conclude(self, site: Site, *, sees_bodies: bool) -> list[Event]:
        if site in self._waiting and site.is_down:
            if not rest_zone_at(self.zones, site.box.centre):
                return [self._suspect(site, self._waiting[site], "seen_down")]
            self._drop(site, "rest_zone")
            return []
        confirmed = site.incident is not None and self._incidents.is_confirmed(site.incident)
        if site.is_left_on_foot(self._now, sees_bodies=sees_bodies, confirmed=confirmed):
            self._drop(site, "left_on_foot")
            if site.incident and site.fall and not confirmed and site.body and site.body.look:
                # If it was a helper who rose, the one who fell is still there.
                self._sites.append(again := Site(self._now + _CLEARING_S, site.box, site.fall))
                self._waiting[again] = site.fall
            return [self._incidents.recover(site.incident)] if site.incident else []
        if site.incident is None and site not in self._waiting:
            nobody = bool(site.postures) and all(each.name == "nobody" for each in site.postures)
            if site.is_off_the_floor or (nobody and (site.dismissed or not site.has_vanished)):
                self._drop(site, "off_the_floor")
        return []

    def _decide(self, site: Site, incident: str) -> list[Event]:
        self._recorder.countdown_ended(site)
        if reason := site.reason_to_cancel(self._aspect):
            self._drop(site, None)
            return [self._incidents.cancel(incident, reason)]
        self._incidents.note_evidence(incident, "on_floor" if site.down >= 0.5 else "cannot_tell")
        return []

    def _ring_if_still_down(self, site: Site) -> list[Event]:
        if site.down_s < self.limits.on_floor_after_s:
            return []
        if not site.postures and site.was_down and self._now < _WEAK_FALL_WAITS_S:
            return []  # just after a restart, before the first look
        arrived = site.body is None or site.body.arrived
        down = site.down >= (_NO_FALL_DOWN if arrived else _UNSEEN_ARRIVAL_DOWN)
        if not (down or site.has_vanished) or rest_zone_at(self.zones, site.box.centre):
            self._drop(site, "not_sure_down")
            return []
        evidence = "on_floor" if down else "cannot_tell"
        details = {"reason": "still", "zone": None, "evidence": evidence}
        since = site.body.since if site.body else -math.inf
        span = (since - 3.0, since) if since > 3 else None
        if any(s.incident and s.box.grown(0.05).shared_area(site.box) for s in self._sites):
            site.down_s = 0.0  # the same person, found twice
            return []
        event = self._incidents.declare("inactivity", details, span)
        site.incident = event.details["incident"]
        self._recorder.down_too_long(site, evidence)
        return [event]

    def _drop(self, site: Site, why: str | None) -> None:
        """`why` is a key of `reasons.WORDS`, or None if an event or a new site tells it."""
        self._sites.remove(site)
        self._recorder.dropped(site, why, self._waiting.pop(site, None))


def _at(
    box: Box, bodies: Sequence[tuple[Body, Posture | None]]
) -> tuple[Body | None, Posture | None]:
    """Of the bodies there, the one most like a person on the floor."""
    there = [each for each in bodies if each[0].is_at(box)]
    return max(
        there,
        key=lambda each: (
            each[1].down + 0.3 * each[1].person if each[1] else 0,
            each[0].box.iou(box),
        ),
        default=(None, None),
    )


def _resting_place(site: Site) -> Box | None:
    there = site.postures and site.postures[-1].person >= 0.5 and site.down < DOWN
    return site.body.box if site.body and there else None
