"""From frames to events. `run`, `analyze` and evaluation all drive this one object.

It does no I/O and reads no clock: time comes with the frames, and with `tick` when there are none.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Frame
from penumbra.capture.frame_limits import STOPPED_AFTER_S
from penumbra.capture.frame_rate import FrameGaps
from penumbra.capture.health import PictureHealth
from penumbra.care import Care, CareState
from penumbra.care.commands import CameraMoved, SetMode
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.zones import ignored_cells
from penumbra.contract.events import Event
from penumbra.learning.learner import Learner
from penumbra.recognition.model import Model
from penumbra.recognition.observation import Observation
from penumbra.recognition.recogniser import Recogniser, Scores
from penumbra.recognition.sideways import SidewaysDetector
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.bodies.scene import Scene
from penumbra.vision.bodies.still_bodies import StillBodies
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import SalienceMap

_SETTLED_AFTER_S = 4.0  # by then `care` has drawn its conclusions from the last motion


class Pipeline:
    def __init__(
        self,
        settings: RemoteSettings,
        model: Model,
        *,
        live: bool = False,
        saved: CareState | None = None,
        mode: Mode = WATCHING,
        learner: Learner | None = None,
        looker: Looker | None = None,
        hear_scores: Callable[[Scores], None] | None = None,
    ) -> None:
        """`live` is for a camera, which unlike a recording should never repeat a picture.

        `saved` and `mode` are from before a restart. Without a `looker` it sees silhouettes alone.
        """
        self.now = 0.0  #: seconds of stream time
        self.salience: SalienceMap | None = None  #: what the last frame gave, if it was analysed
        self.observation = Observation(0.0)  #: what was last seen
        self.motion_t = 0.0  #: when anything was last seen to move
        self.care = Care(settings, saved, mode)
        self.learner = learner or Learner(model)
        self.learner.begin_stream()
        self._salience = LiveSalience(settings.motion_sensitivity)
        self.looker = looker
        self._bodies = StillBodies(looker)
        self._recogniser = Recogniser(model, self.learner)
        self._recogniser.hear_scores = hear_scores
        self._picture = PictureHealth(live=live)
        self._picture.aim.moved = self._was_moved = bool(saved and saved.moved)
        self._aspect = 1.0
        self._gaps, self._sideways = FrameGaps(), SidewaysDetector()
        self._hindrance: str | None = None
        self._resting = False
        self._unjudged = False
        self._last_frame_t = self._frames_behind_s = 0.0
        self.apply(settings)

    @property
    def paused(self) -> bool:
        return self.care.mode.name == "paused"

    @property
    def excess_bits(self) -> NDArray[np.float32] | None:
        """For calibration: the last map's entropy above the tracked floor."""
        return self._salience.excess_bits

    @property
    def fall_score(self) -> float:
        """The highest of the latest few windows, before any lesson."""
        return self._recogniser.fall_score

    @property
    def blind(self) -> str | None:
        return self.care.status.blind

    @property
    def can_look(self) -> bool:
        return self.looker is not None and self.looker.works

    @property
    def moved(self) -> bool:
        """The camera was turned, so the zones no longer lie where they were drawn."""
        return self._picture.aim.moved

    def apply(self, settings: RemoteSettings) -> None:
        self.settings = settings
        self.care.apply(settings)
        self._salience.sensitivity = settings.motion_sensitivity
        self._recogniser.fall_threshold = settings.fall_threshold
        self._recogniser.action_threshold = settings.action_threshold
        self._ignored = ignored_cells(settings.zones)

    def measure_noise(self, wanted: bool) -> None:
        """While it is wanted, `excess_bits` is renewed by every map, also in a still room."""
        self._salience.skips_stillness = not wanted

    def confirm_zones(self) -> None:
        """The camera points where it should, and the zones fit."""
        self._picture.aim.accept()

    def set_mode(self, mode: Mode) -> list[Event]:
        events = self.finish() if mode.name == "paused" else []
        self.care.command(SetMode(mode))
        return events + self._advance(self.now)

    def push(self, frame: Frame) -> list[Event]:
        # Ticks go on while frames do not. A source that resumes where it stopped must not make
        # the countdowns wait for it.
        self._frames_behind_s = max(self._frames_behind_s, self.now - frame.t)
        if self._frames_behind_s:
            frame = frame.at(frame.t + self._frames_behind_s)
        if self.paused:
            return self._advance(frame.t)
        self._picture.push(frame, still=self._salience.is_still)
        self._last_frame_t = frame.t
        self.salience = self._salience.push(frame, turning=self._picture.aim.turning)
        return self.push_salience(self.salience, frame) if self.salience else self._advance(frame.t)

    def push_salience(self, salience_map: SalienceMap, frame: Frame | None = None) -> list[Event]:
        """Without the map's frame, nobody is seen at rest."""
        self._last_frame_t = salience_map.t
        self._gaps.count(salience_map.t)
        self._hindrance = salience_map.hindrance or (
            "disturbed" if salience_map.disturbed else None
        )
        self._unjudged = True
        self._aspect = salience_map.aspect
        if salience_map.unchanged and self._decisions_can_wait(salience_map.t):
            return self._skip_decisions(salience_map)
        events = self._advance(salience_map.t)
        if self._ignored is not None and not self.moved:
            salience_map = salience_map.without(self._ignored)
        self.salience = salience_map
        observation = self._recogniser.push(salience_map)
        if observation.detections and not self._salience.is_still:
            self.motion_t = self.now
        scene = None if frame is None else self._see_bodies(frame, observation)
        return events + self._judge(observation, scene)

    def _decisions_can_wait(self, t: float) -> bool:
        """Whether all that could happen at `t` can wait for the next frame that is analysed."""
        settled = t - self.motion_t > _SETTLED_AFTER_S and self._recogniser.is_idle
        due = self.observation.detections or self._bodies.is_due(t) or self.care.confirms_by(t)
        return settled and not due

    def _skip_decisions(self, salience_map: SalienceMap) -> list[Event]:
        self.now, last = max(self.now, salience_map.t), self.observation
        self._recogniser.push(salience_map)
        self.observation = Observation(
            salience_map.t, aspect=last.aspect, trusted=last.trusted, scene=last.scene
        )
        return []

    def _see_bodies(self, frame: Frame, observation: Observation) -> Scene:
        sites, questions = self.care.requests()
        if self._picture.sign or self._picture.aim.turning:
            return Scene(can_look=self.can_look)
        self._bodies.ignored = None if self.moved else self._ignored
        movers = {each.track: each.box for each in observation.detections}
        return self._bodies.push(frame, movers, sites, questions)

    def tick(self, t: float) -> list[Event]:
        """Stream time has reached `t` without a frame."""
        events = self._advance(t)
        return events + self.finish() if self._frames_stopped else events

    def finish(self) -> list[Event]:
        """Judge the last window and end open actions. More frames may follow."""
        if not self._unjudged:
            return []
        self._unjudged = False
        return self._judge(self._recogniser.finish(), self.observation.scene)

    @property
    def _frames_stopped(self) -> bool:
        return self.now - self._last_frame_t >= STOPPED_AFTER_S

    def _advance(self, t: float) -> list[Event]:
        self.now = max(self.now, t)
        if self.moved != self._was_moved:
            self._was_moved = self.moved
            self.care.command(CameraMoved(self.moved))
            self._bodies = StillBodies(self.looker)
        self._rest_or_resume()
        events = self.care.tick(self.now, self._sign())
        self._remember(events)
        self._rest_or_resume()
        return events

    def _rest_or_resume(self) -> None:
        """A pause drops the last picture, and is no blindness."""
        if self.paused == self._resting:
            return
        self._resting = self.paused
        self._salience = LiveSalience(self.settings.motion_sensitivity)
        self._bodies = StillBodies(self.looker)
        self.salience, self.observation = None, Observation(self.now)
        self._last_frame_t, self._gaps = self.now, FrameGaps()

    def _sign(self) -> str | None:
        if self._frames_stopped:
            return "no_frames"
        if self._picture.sign:
            return self._picture.sign
        if self.moved:
            return "moved"
        if self._gaps.too_many:
            return "slow"
        return self._hindrance or ("sideways" if self._sideways.found else None)

    def _judge(self, motion: Observation, scene: Scene | None) -> list[Event]:
        self.observation = Observation(
            motion.t,
            motion.detections,
            motion.actions,
            motion.falls,
            aspect=self._aspect,
            trusted=self._picture.sign is None,
            weak_falls=motion.weak_falls,
            scene=scene,
            taught_places=self.learner.places,
        )
        self._sideways.observe(self.observation)
        events = self.care.observe(self.observation)
        self._remember(events)
        for incident, landing in self.care.landings.items():
            self.learner.note_landing(incident, landing.place, on_floor=landing.on_floor)
        return events

    def _remember(self, events: list[Event]) -> None:
        """So that a carer can later teach an alarm as false."""
        for event in events:
            if event.track is not None:
                self.learner.remember(event.details["incident"], event.track)
