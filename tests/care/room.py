"""Drives `Care` with scripted motion and still bodies."""

from datetime import datetime, time, timedelta

from penumbra.care import CareState, Moment
from penumbra.care.commands import ApplySettings, SetLocalTime
from penumbra.care.entry import Care
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Detection, Fall, Observation
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.scene import Body, Look, Scene

#: What a look says: person, floor, furniture, upright.
LOOKS = {
    "floor": (0.99, 0.95, 0.04, 0.01),
    "furniture": (0.99, 0.03, 0.95, 0.02),
    "upright": (0.99, 0.01, 0.04, 0.95),
    "nobody": (0.02, 0.3, 0.4, 0.3),
    "unsure": (0.4, 0.4, 0.4, 0.2),
}


def strip(left, right):
    return [[left, 0], [right, 0], [right, 1], [left, 1]]


def standing(x):
    return Box(x - 0.06, 0.3, x + 0.06, 0.85)


def lying(x):
    return Box(x - 0.14, 0.65, x + 0.14, 0.87)


def moving(boxes, *, track=1, label=None, upright=0.0):
    return [Detection(track, box, boxes[0], label, upright) for box in boxes]


def a_walk(start, end, steps=30, track=1):
    boxes = [standing(start + (end - start) * n / steps) for n in range(steps + 1)]
    return moving(boxes, track=track, label="walk", upright=1)


class Room:
    """`holds` says what is at rest. A mover is a person unless its track is in `no_people`."""

    def __init__(self, settings=None, saved=None, hour=12):
        self.settings = settings or RemoteSettings()
        self.care = Care(self.settings, saved)
        self.t, self.events = 0.0, []
        self.start = None if hour is None else datetime.combine(datetime.min, time(hour))
        self.no_people, self.taught, self.sign = set(), (), None
        self._body = None
        self._last_tracks, self._questions, self._reasons = {}, [], []
        self.command(ApplySettings(self.settings))

    @property
    def place(self):
        return self.latest.status.place

    @property
    def open(self):
        return self.latest.status.incidents

    @property
    def told(self):
        """Each event's reason, or else its evidence, or else its type."""
        return [
            event.details.get("reason") or event.details.get("evidence") or event.event_type
            for event in self.events
            if event.event_type not in ("reminder", "action", "blind", "sighted")
        ]

    def holds(self, what, box=None, *, filled=0.6, arrived=True, clear=True):
        self._body = what and (what, box or self._body[1], filled, arrived, clear, self.t)
        return self

    def wait(self, seconds):
        end = self.t + seconds
        while self.t < end - 1e-9:
            self._step(min(end - self.t, 1 if end - self.t > seconds - 20 else 30))
        return self

    def see(self, *movers):
        for detections in zip(*movers, strict=True):
            self._step(0.1, detections=detections)
        return self

    def falls(self, x, confidence=0.9, track=1):
        fall = Fall(track, confidence, max(self.t - 1, 0), standing(x), lying(x))
        strong = confidence >= self.settings.fall_threshold
        self._step(0.1, falls=(fall,) * strong, weak_falls=(fall,))
        return self

    def command(self, given):
        self.latest = self.care.step(given)
        self.events += self.latest.events
        self._reasons += self.latest.reasons
        self._questions += self.latest.wanted.questions
        return self

    def take_reasons(self):
        taken, self._reasons = self._reasons, []
        return taken

    def restarted(self):
        saved = CareState.model_validate_json(self.care.snapshot().model_dump_json())
        room = Room(self.settings, saved)
        room.start = self.start and self.start + timedelta(0, self.t)
        return room

    def _step(self, seconds, **seen):
        self.t += seconds
        self.command(SetLocalTime(self.start and (self.start + timedelta(0, self.t)).time()))
        if self.sign == "no_frames" or self.latest.status.mode.name == "paused":
            self.command(Moment(self.t, self.sign))
            return
        self._last_tracks |= {each.box: each.track for each in seen.get("detections", ())}
        answers = tuple((each, self._answer(each)) for each in self._questions)
        self._questions = []
        scene = Scene(self._bodies(), answers, frozenset(self._last_tracks.values()), True)
        trusted, taught = self.sign is None, self.taught
        observed = Observation(self.t, scene=scene, trusted=trusted, taught_places=taught, **seen)
        self.command(Moment(self.t, self.sign, observed))

    def _answer(self, question):
        what = "nobody" if self._last_tracks.get(question.box) in self.no_people else "upright"
        return Look(question.t, *LOOKS[what], question.box)

    def _bodies(self):
        if not self._body:
            return ()
        what, box, filled, arrived, clear, since = self._body
        look = Look(max(self.t // 1, since), *LOOKS[what], box, clear)
        return (Body(1, box, box, since, since, arrived, filled, look, 3),)
