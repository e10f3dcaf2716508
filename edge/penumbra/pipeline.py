"""From frames to events. `run`, `analyze` and evaluation all drive this one object.

It does no I/O and reads no clock: time comes with the frames, and with `tick` when there are none.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Frame
from penumbra.capture.health import PictureHealth
from penumbra.care.incidents import Incidents
from penumbra.care.modes import Mode
from penumbra.care.sight import Sight
from penumbra.care.vigil import Handover, Vigil
from penumbra.care.zones import ignored_cells
from penumbra.events import Event
from penumbra.learning.learner import Learner
from penumbra.privacy.salience import LiveSalience
from penumbra.privacy.salience_map import SalienceMap
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL, Action, Fall, Observation
from penumbra.recognition.recogniser import Recogniser
from penumbra.settings import RemoteSettings

IDLE = "idle"
_IDLE_AFTER_S = 2.0
_FRAMES_STOPPED_AFTER_S = 1.5


class Pipeline:
    def __init__(
        self,
        settings: RemoteSettings,
        model: Model,
        *,
        live: bool = False,
        handover: Handover | None = None,
        moved: bool = False,
        learner: Learner | None = None,
    ) -> None:
        """`live` is for a camera, which unlike a recording should never repeat a picture.

        `handover` and `moved` are from before a restart.
        """
        self.now = 0.0  #: seconds of stream time
        self.activity = IDLE  #: the latest action's label, while anything moves
        self.salience: SalienceMap | None = None  #: what the last frame gave, if it was analysed
        self.observation = Observation(0.0)  #: what was last seen
        self.vigil = Vigil(settings, handover or Handover())
        self.learner = learner or Learner(model)
        self._salience = LiveSalience(settings.motion_sensitivity)
        self._recogniser = Recogniser(model, self.learner)
        self._picture = PictureHealth(live=live)
        self._picture.aim.moved = self._was_moved = moved
        self._sight = Sight()
        self._last_sign: str | None = None
        self._aspect = 1.0
        self._disturbed = self._resting = False
        self._unjudged = False
        self._last_frame_t = self._last_motion_t = self._frames_behind_s = 0.0
        self._muted_tracks: set[int] = set()
        self.apply(settings)

    @property
    def incidents(self) -> Incidents:
        return self.vigil.incidents

    @property
    def paused(self) -> bool:
        return self.vigil.mode.name == "paused"

    @property
    def excess_bits(self) -> NDArray[np.float32] | None:
        """For calibration: the last map's entropy above the tracked floor."""
        return self._salience.excess_bits

    @property
    def blind(self) -> str | None:
        return self._sight.blind

    @property
    def moved(self) -> bool:
        """The camera was turned, so the zones no longer lie where they were drawn."""
        return self._picture.aim.moved

    def apply(self, settings: RemoteSettings) -> None:
        self.settings = settings
        self.vigil.apply(settings, () if self.moved else settings.zones)
        self._salience.sensitivity = settings.motion_sensitivity
        self._recogniser.fall_threshold = settings.fall_threshold
        self._recogniser.action_threshold = settings.action_threshold
        self._ignored = ignored_cells(settings.zones)
        self._rest_zones = [zone for zone in settings.zones if zone.kind == "rest"]

    def confirm_zones(self) -> None:
        """The camera points where it should, and the zones fit."""
        self._picture.aim.accept()

    def set_mode(self, mode: Mode) -> list[Event]:
        events = self.finish() if mode.name == "paused" else []
        self.vigil.set_mode(mode)
        return events + self._advance(self.now)

    def push(self, frame: Frame) -> list[Event]:
        # Ticks go on while frames do not. A source that resumes where it stopped must not make
        # the countdowns wait for it.
        self._frames_behind_s = max(self._frames_behind_s, self.now - frame.t)
        if self._frames_behind_s:
            frame = replace(frame, t=frame.t + self._frames_behind_s)
        if self.paused:
            return self._advance(frame.t)
        self._picture.push(frame)
        self._last_frame_t = frame.t
        self.salience = self._salience.push(frame)
        if self.salience and self._picture.aim.turning:  # its edges would outline the room
            blank = np.zeros_like(self.salience.grid)
            self.salience = SalienceMap.from_fine(frame.t, blank, frame.aspect, disturbed=True)
        return self.push_salience(self.salience) if self.salience else self._advance(frame.t)

    def push_salience(self, salience_map: SalienceMap) -> list[Event]:
        self._last_frame_t = salience_map.t
        self._disturbed, self._unjudged = salience_map.disturbed, True
        self._aspect = salience_map.aspect
        events = self._advance(salience_map.t)
        if self._ignored is not None and not self.moved:
            salience_map = salience_map.without(self._ignored)
        self.salience = salience_map
        return events + self._judge(self._recogniser.push(salience_map))

    def tick(self, t: float) -> list[Event]:
        """Stream time has reached `t` without a frame."""
        events = self._advance(t)
        return events + self.finish() if self._frames_stopped else events

    def finish(self) -> list[Event]:
        """Judge the last window and end open actions. More frames may follow."""
        if not self._unjudged:
            return []
        self._unjudged = False
        return self._judge(self._recogniser.finish())

    @property
    def _frames_stopped(self) -> bool:
        return self.now - self._last_frame_t >= _FRAMES_STOPPED_AFTER_S

    def _advance(self, t: float) -> list[Event]:
        self.now = max(self.now, t)
        if self.now - self._last_motion_t >= _IDLE_AFTER_S:
            self.activity = IDLE
        if self.moved != self._was_moved:
            self._was_moved = self.moved
            self.apply(self.settings)
            if self.moved:
                self.vigil.forget_places()
        events = self.vigil.advance(self.now)
        if self.paused != self._resting:
            self._rest_or_resume()
        if self.paused:
            return events
        sign = self._sign()
        if sign and sign != self._last_sign and sign not in ("disturbed", "moved"):
            self.vigil.presence.lose_sight(sign)
        self._last_sign = sign
        return events + self._sight.update(self.now, sign)

    def _rest_or_resume(self) -> None:
        """A pause drops the last picture, and is no blindness."""
        self._resting = self.paused
        self._salience = LiveSalience(self.settings.motion_sensitivity)
        self.salience, self.observation, self.activity = None, Observation(self.now), IDLE
        self._last_frame_t = self.now
        self._sight.resume(self.now)

    def _sign(self) -> str | None:
        if self._frames_stopped:
            return "no_frames"
        if self._picture.sign:
            return self._picture.sign
        if self.moved:
            return "moved"
        return "disturbed" if self._disturbed else None

    def _judge(self, observation: Observation) -> list[Event]:
        if self.settings.person_size and not self.moved:
            observation = self.settings.person_size.sift(observation)
        observation = self.vigil.yardstick.sift(observation, self._aspect)
        self.observation = observation
        # A picture too poor to trust may still raise an alarm, but never ends one.
        trusted = replace(observation, sightings=()) if self._picture.sign else observation
        events = self.vigil.observe(trusted, self._aspect)
        for fall in observation.falls:
            if self._is_at_rest(fall):
                self._muted_tracks = {fall.track}
            else:
                self._muted_tracks.discard(fall.track)
                events.append(self.incidents.suspect(fall))
                self.learner.remember(events[-1].details["incident"], fall)
        if self.vigil.mode.name == "away":
            return events
        for sighting in observation.sightings:
            self._last_motion_t = self.now
            if sighting.label and sighting.label != FALL:
                self.activity = sighting.label
        for action in observation.actions:
            if action.label != FALL or action.track not in self._muted_tracks:
                self.activity, self._last_motion_t = action.label, self.now
                events.append(self._action_event(action))
        return events

    def _is_at_rest(self, fall: Fall) -> bool:
        centre = fall.landing.centre
        return not self.moved and any(zone.contains(centre) for zone in self._rest_zones)

    def _action_event(self, action: Action) -> Event:
        details = {
            "label": action.label,
            "confidence": round(action.confidence, 3),
            "start": round(action.start, 3),
            "end": round(action.end, 3),
        }
        return Event("action", self.now, details, span=(action.start, action.end))
