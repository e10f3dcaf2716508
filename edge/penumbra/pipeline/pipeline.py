"""From frames to events. `run`, `analyze` and evaluation all drive this one object.

It does no I/O and reads no clock: time comes with the frames, and with ticks when there are none.
"""

from collections.abc import Callable, Iterable
from itertools import chain

from penumbra.capture.frame import Frame
from penumbra.capture.frame_limits import STOPPED_AFTER_S
from penumbra.capture.frame_rate import FrameGaps
from penumbra.capture.health import PictureHealth
from penumbra.care import (
    CareInput,
    CareState,
    Moment,
    Reason,
    UnknownIncidentError,
    UnknownQuestionError,
)
from penumbra.care.belief import Weights
from penumbra.care.commands import ApplySettings, CameraMoved, SetMode
from penumbra.care.entry import Care
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.zones import ignored_cells
from penumbra.contract.errors import ErrorCode, RequestError
from penumbra.contract.events import Event
from penumbra.contract.language import later
from penumbra.learning.learner import Learner
from penumbra.pipeline import inputs, teaching
from penumbra.pipeline.effort import Effort
from penumbra.pipeline.result import Result
from penumbra.recognition.model import Model
from penumbra.recognition.observation import Observation
from penumbra.recognition.recogniser import Recogniser, Scores
from penumbra.recognition.sideways import SidewaysDetector
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.bodies.scene import Question, Scene
from penumbra.vision.bodies.still_bodies import StillBodies
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import SalienceMap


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
        weights: Weights | None = None,
        hear_scores: Callable[[Scores], None] | None = None,
        record: Callable[[CareInput], None] | None = None,
    ) -> None:
        """`live` is for a camera, which unlike a recording should never repeat a picture.

        `saved` and `mode` are from before a restart. Without a `looker` it sees silhouettes alone.
        `record` gets all that `care` is given, so that another `Care` can be given the same.
        """
        self._care, self._record = Care(settings, saved, mode, weights), record
        self._learner = learner or Learner(model)
        self._learner.begin_stream()
        self._salience = LiveSalience(settings.motion_sensitivity)
        self._looker = looker
        self._bodies = StillBodies(looker)
        self._recogniser = Recogniser(model, self._learner)
        self._recogniser.hear_scores = hear_scores
        self._picture = PictureHealth(live=live)
        self._picture.aim.moved = self._was_moved = bool(saved and saved.moved)
        self._gaps, self._sideways, self._effort = FrameGaps(), SidewaysDetector(), Effort()
        self._now = self._last_frame_t = self._frames_behind_s = 0.0
        self._map: SalienceMap | None = None
        self._observation = Observation(0.0)
        self._aspect = 1.0
        self._aimed_until_t = 0.0
        self._hindrance: str | None = None
        self._why_no_frames = "no_frames"
        self._paused = self._unjudged = False
        self._events: tuple[Event, ...] = ()
        self._reasons: tuple[Reason, ...] = ()
        self._questions: list[Question] = []
        self._configure(settings)
        self._latest = self._result()

    @property
    def latest(self) -> Result:
        """What the last step returned."""
        return self._latest

    def step(self, given: inputs.Input) -> Result:
        """A command that is refused raises `RequestError`."""
        self._events = self._reasons = ()
        match given:
            case Frame():
                self._see_frame(given)
            case inputs.StoredMotion():
                self._see_motion(given.salience, given.frame)
            case inputs.Tick():
                self._why_no_frames = given.cause
                self._pass_time(given.t)
                if self._frames_stopped:
                    self._finish()
            case _:
                self._obey(given)
        self._latest = self._result()
        return self._latest

    def snapshot(self) -> CareState:
        """What should outlast a restart. It costs too much to be in every result."""
        return self._care.snapshot().model_copy(update={"moved": self._picture.aim.moved})

    def _result(self) -> Result:
        score, threshold = self._recogniser.fall_score, self._settings.fall_threshold
        return Result(
            self._now,
            self._events,
            self._reasons,
            self._decision.status,
            self._decision.view,
            self._effort.harmless_hold_s(self._now, score, threshold),
            self._settings,
            self._map,
            self._observation,
            self._salience.excess_bits,
            self._picture.aim.moved,
            self._can_look,
            self._looker is not None and self._looker.checks.works,
            self._teaching,
        )

    def _obey(self, command: inputs.Command) -> None:
        match command:
            case inputs.Finish():
                self._finish()
            case inputs.Configure():
                self._configure(command.settings)
            case inputs.ConfirmZones():
                self._picture.aim.accept()
            case inputs.Aim():
                self._aimed_until_t = self._now + command.for_s
            case inputs.RaiseTest():
                self._events += (Event("test", self._now),)
            case inputs.Measure():
                self._effort.measures_noise = command.noise
                self._learner.watch_ordinary(command.ordinary)
            case SetMode():
                if command.mode.name == "paused":
                    self._finish()
                self._consult_care(command)
                self._pass_time(self._now)
            case _ if isinstance(command, inputs.LessonCommand):
                teaching.obey(command, self._learner)
                self._teaching = teaching.summary(self._learner)
            case _:
                try:
                    self._consult_care(command)
                except UnknownIncidentError:
                    text = "that incident is unknown, or has ended"
                    raise RequestError(ErrorCode.UNKNOWN_INCIDENT, text) from None
                except UnknownQuestionError:
                    text = later("that question is unknown, or no longer open")
                    raise RequestError(ErrorCode.UNKNOWN_QUESTION, text) from None

    def _configure(self, settings: RemoteSettings) -> None:
        self._settings = settings
        self._consult_care(ApplySettings(settings))
        self._salience.sensitivity = settings.motion_sensitivity
        self._recogniser.fall_threshold = settings.fall_threshold
        self._recogniser.action_threshold = settings.action_threshold
        self._ignored = ignored_cells(settings.zones)

    def _see_frame(self, frame: Frame) -> None:
        # Ticks go on while frames do not. A source that resumes where it stopped must not make
        # the countdowns wait for it.
        self._frames_behind_s = max(self._frames_behind_s, self._now - frame.t)
        if self._frames_behind_s:
            frame = frame.at(frame.t + self._frames_behind_s)
        if not self._paused:
            self._picture.push(frame, still=self._salience.is_still)
            self._last_frame_t = frame.t
            self._salience.skips_stillness = self._effort.cheap_test_may_do
            self._map = self._salience.push(frame, turning=self._picture.aim.turning)
        if self._map:
            self._see_motion(self._map, frame)
        else:
            self._pass_time(frame.t)

    def _see_motion(self, salience: SalienceMap, frame: Frame | None) -> None:
        t, last = salience.t, self._observation
        self._last_frame_t, self._aspect, self._unjudged = t, salience.aspect, True
        self._gaps.count(t, salience.grid)
        self._hindrance = salience.hindrance or ("disturbed" if salience.disturbed else None)
        busy = bool(last.detections) or not self._recogniser.is_idle or self._bodies.is_due(t)
        if self._effort.decisions_can_wait(salience, busy=busy):
            self._now = max(self._now, t)
            self._recogniser.push(salience)
            self._observation = Observation(
                t, aspect=last.aspect, trusted=last.trusted, scene=last.scene
            )
            return
        self._reach(t)
        if self._ignored is not None and not self._was_moved:
            salience = salience.without(self._ignored)
        self._map, motion = salience, self._recogniser.push(salience)
        if motion.detections and not self._salience.is_still:
            self._effort.motion_t = self._now
        self._judge(motion, None if frame is None else self._see_bodies(frame, motion))

    def _see_bodies(self, frame: Frame, motion: Observation) -> Scene:
        questions, self._questions = self._questions, []
        if self._picture.sign or self._picture.aim.turning:
            return Scene(can_look=self._can_look)
        self._bodies.ignored = None if self._was_moved else self._ignored
        movers = {each.track: each.box for each in motion.detections}
        return self._bodies.push(frame, movers, self._decision.wanted.places, questions)

    def _finish(self) -> None:
        if self._unjudged:
            self._unjudged = False
            self._judge(self._recogniser.finish(), self._observation.scene)

    def _judge(self, motion: Observation, scene: Scene | None) -> None:
        self._observation = observation = Observation(
            motion.t,
            motion.detections,
            motion.actions,
            motion.falls,
            aspect=self._aspect,
            trusted=self._picture.sign is None,
            weak_falls=motion.weak_falls,
            scene=scene,
            taught_places=self._learner.places,
            goes_on=motion.goes_on,
        )
        self._consult_care(Moment(self._now, self._picture_fault(), observation))
        self._sideways.observe(observation)

    def _pass_time(self, t: float) -> None:
        self._reach(t)
        self._consult_care(Moment(self._now, self._picture_fault()))

    def _reach(self, t: float) -> None:
        self._now = max(self._now, t)
        if self._picture.aim.moved != self._was_moved:
            self._was_moved = self._picture.aim.moved
            self._consult_care(CameraMoved(self._was_moved))
            self._bodies = StillBodies(self._looker)
            if self._now < self._aimed_until_t and not self._settings.zones:
                self._picture.aim.accept()

    def _consult_care(self, given: CareInput) -> None:
        self._decision = decision = self._care.step(given)
        if self._record:
            self._record(given)
        self._events += decision.events
        self._reasons += decision.reasons
        self._questions += decision.wanted.questions
        self._effort.step_by_t = decision.wanted.step_by_t
        teaching.remember(decision, self._learner)
        self._teaching = teaching.summary(self._learner)
        if self._paused != (decision.status.mode.name == "paused"):
            self._pause_or_resume()

    def _pause_or_resume(self) -> None:
        """A pause drops the last picture, and is no blindness."""
        self._paused = not self._paused
        self._salience = LiveSalience(self._settings.motion_sensitivity)
        self._bodies = StillBodies(self._looker)
        self._map, self._observation = None, Observation(self._now)
        self._last_frame_t, self._gaps = self._now, FrameGaps()

    @property
    def _can_look(self) -> bool:
        return self._looker is not None and self._looker.works

    @property
    def _frames_stopped(self) -> bool:
        return self._now - self._last_frame_t >= STOPPED_AFTER_S

    def _picture_fault(self) -> str | None:
        if self._frames_stopped:
            return self._why_no_frames
        if self._picture.sign:
            return self._picture.sign
        if self._picture.aim.moved:
            return "moved"
        if self._gaps.too_many:
            return "slow"
        return self._hindrance or ("sideways" if self._sideways.found else None)


def events_from(pipeline: Pipeline, stream: Iterable[inputs.Input]) -> list[Event]:
    """Play a whole stream, and finish it."""
    results = map(pipeline.step, chain(stream, [inputs.Finish()]))
    return [event for result in results for event in result.events]
