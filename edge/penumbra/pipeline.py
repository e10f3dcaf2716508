"""From frames to events. `run`, `analyze` and evaluation all drive this one object.

It does no I/O and reads no clock: time comes with the frames, and with `tick` when there are none.
"""

from collections.abc import Iterable
from dataclasses import replace

from penumbra.capture.frame import Frame
from penumbra.capture.health import PictureHealth
from penumbra.care.incidents import Incident, Incidents
from penumbra.care.sight import Sight
from penumbra.care.zones import ignored_cells
from penumbra.events import Event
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
        incidents: Iterable[Incident] = (),
        moved: bool = False,
    ) -> None:
        """`live` is for a camera, which unlike a recording should never repeat a picture.

        `incidents` and `moved` are what was left open before a restart.
        """
        self.now = 0.0  #: seconds of stream time
        self.activity = IDLE  #: the latest action's label, while anything moves
        self.salience: SalienceMap | None = None  #: what the last frame gave, if it was analysed
        self.incidents = Incidents(settings, incidents)
        self._salience = LiveSalience(settings.motion_sensitivity)
        self._recogniser = Recogniser(model)
        self._picture = PictureHealth(live=live)
        self._picture.aim.moved = self._was_moved = moved
        self._sight = Sight()
        self._disturbed = False
        self._unjudged = False
        self._last_frame_t = self._last_motion_t = self._frames_behind_s = 0.0
        self._muted_tracks: set[int] = set()
        self.apply(settings)

    @property
    def blind(self) -> str | None:
        return self._sight.blind

    @property
    def moved(self) -> bool:
        """The camera was turned, so the zones no longer lie where they were drawn."""
        return self._picture.aim.moved

    def apply(self, settings: RemoteSettings) -> None:
        self.incidents.timing = settings
        self._salience.sensitivity = settings.motion_sensitivity
        self._recogniser.fall_threshold = settings.fall_threshold
        self._recogniser.action_threshold = settings.action_threshold
        self._ignored = ignored_cells(settings.zones)
        self._rest_zones = [zone for zone in settings.zones if zone.kind == "rest"]

    def confirm_zones(self) -> None:
        """The camera points where it should, and the zones fit."""
        self._picture.aim.accept()

    def push(self, frame: Frame) -> list[Event]:
        # Ticks go on while frames do not. A source that resumes where it stopped must not make
        # the countdowns wait for it.
        self._frames_behind_s = max(self._frames_behind_s, self.now - frame.t)
        if self._frames_behind_s:
            frame = replace(frame, t=frame.t + self._frames_behind_s)
        self._picture.push(frame)
        self._last_frame_t = frame.t
        self.salience = self._salience.push(frame)
        return self.push_salience(self.salience) if self.salience else self._advance(frame.t)

    def push_salience(self, salience_map: SalienceMap) -> list[Event]:
        self._last_frame_t = salience_map.t
        self._disturbed, self._unjudged = salience_map.disturbed, True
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
        if self.moved and not self._was_moved:
            self.incidents.forget_places()
        self._was_moved = self.moved
        return self.incidents.advance(self.now) + self._sight.update(self.now, self._sign())

    def _sign(self) -> str | None:
        if self._frames_stopped:
            return "no_frames"
        if self._picture.sign:
            return self._picture.sign
        if self.moved:
            return "moved"
        return "disturbed" if self._disturbed else None

    def _judge(self, observation: Observation) -> list[Event]:
        # A picture too poor to trust may still raise an alarm, but never ends one.
        events = [] if self._picture.sign else self.incidents.observe(observation)
        for fall in observation.falls:
            if self._is_at_rest(fall):
                self._muted_tracks = {fall.track}
            else:
                self._muted_tracks.discard(fall.track)
                events.append(self.incidents.suspect(fall))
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
