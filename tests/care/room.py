"""Drives `Care` with scripted motion and still bodies."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from penumbra.care import CareState, Moment
from penumbra.care.commands import Answer, ApplySettings, Close, PowerCut, SetLocalTime, SetMode
from penumbra.care.entry import Care
from penumbra.care.modes import WATCHING, Mode
from penumbra.common.geometry import Box
from penumbra.contract.event_types import STARTS_RINGING
from penumbra.recognition.observation import Detection, Fall, Observation
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.scene import Body, Look, Scene
from penumbra.vision.checks.check import Check

_FLOOR, _FURNITURE = (0.99, 0.95, 0.04, 0.01), (0.99, 0.03, 0.95, 0.02)
_NOTHING, _NOBODY = (0.02, 0.3, 0.4, 0.3), Check(0.004, 0.002, 0.002, 0.002, 0.99, 0)
#: What a look says (person, floor, furniture, upright), and what the second check says.
SIGHTS = {
    "floor": (_FLOOR, Check(0.96, 0.01, 0.01, 0.01, 0.01, 0)),
    "furniture": (_FURNITURE, Check(0.02, 0.02, 0.94, 0.01, 0.01, 0)),
    "bed": (_FURNITURE, Check(0.02, 0.94, 0.02, 0.01, 0.01, 0)),
    "upright": ((0.99, 0.01, 0.04, 0.95), Check(0.01, 0.01, 0.01, 0.96, 0.01, 0)),
    "nobody": (_NOTHING, _NOBODY),
    "unsure": ((0.4, 0.4, 0.4, 0.2), None),
    "perhaps floor": ((0.99, 0.6, 0.3, 0.1), None),
    "low sofa": ((0.99, 0.7, 0.25, 0.05), Check(0.6, 0.2, 0.17, 0.01, 0.02, 0)),
    "laundry": (_FLOOR, _NOBODY),
    "television": (_FLOOR, Check(0.02, 0.01, 0.01, 0.01, 0.01, 0.94)),
}
_CHECK_TAKES_S = 2.0


@dataclass(frozen=True)
class _Thing:
    what: str
    box: Box
    filled: float | None
    arrived: bool
    clear: bool
    since: float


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


def seated(x):
    return Box(x - 0.07, 0.45, x + 0.07, 0.85)


class Room:
    """`holds` says what is at rest. A mover is a person unless its track is in `no_people`."""

    def __init__(self, settings=None, hour=12, *, checks=True):
        self.settings = settings or RemoteSettings()
        self.events, self.no_people, self.taught, self.sign = [], set(), (), None
        self.hindrance = None  # a fault with which the picture can still be used
        self.clock = None if hour is None else datetime.combine(datetime.min, time(hour))
        self._checks, self._things, self._reasons, self._last_tracks = checks, {}, [], {}
        self._start(None)

    @property
    def place(self):
        return self.latest.status.place

    @property
    def open(self):
        return self.latest.status.incidents

    @property
    def mode(self):
        return self.latest.status.mode.name

    @property
    def asking(self):
        return [question.about for question in self.latest.status.questions]

    @property
    def endings(self):
        """How each question has ended."""
        return [e.details["reason"] for e in self.events if e.event_type == "question_closed"]

    @property
    def told(self):
        """Each event's reason, or else its evidence, or else its type."""
        return [
            event.details.get("reason") or event.details.get("evidence") or event.event_type
            if event.event_type != "question"
            else "question"
            for event in self.events
            if event.event_type not in ("reminder", "action", "blind", "sighted", "question_closed")
        ]

    @property
    def rung(self):
        """The situation of each incident that has rung."""
        return [e.details["situation"] for e in self.events if e.event_type in STARTS_RINGING]

    def holds(self, what, box=None, *, who="her", filled=0.6, arrived=True, clear=True):
        old = self._things.pop(who, None)
        self._changed_t = self.t + 0.01
        if what:
            self._things[who] = _Thing(
                what, box or old.box, filled, arrived, clear, self._changed_t
            )
        return self

    def wait(self, seconds):
        end = self.t + seconds
        while self.t < end - 1e-9:
            waited_s = seconds - (end - self.t)
            self._step(min(end - self.t, 1 if waited_s < 20 else 30 if waited_s < 900 else 300))
        return self

    def see(self, *movers):
        for detections in zip(*movers, strict=True):
            self._step(0.1, detections=detections if self.sign is None else ())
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

    def close(self, reason):
        for incident in self.open:
            self.command(Close(incident.id, reason))
        return self

    def answers(self, *, yes, question=None):
        return self.command(Answer((question or self.latest.status.questions[0]).id, yes))

    def take_reasons(self):
        taken, self._reasons = self._reasons, []
        return taken

    def loses(self, sign, seconds):
        self.sign = sign
        self.wait(seconds).sign = None
        return self

    def paused(self, seconds):
        return self.command(SetMode(Mode("paused", self.t + seconds))).wait(seconds)

    def restarted(self, mode=None):
        """What is at rest stays, but the room behind it is no longer known."""
        mode = mode or self.latest.status.mode
        if mode.ends_t is not None:
            mode = replace(mode, ends_t=mode.ends_t - self.t)
        self._start(CareState.model_validate_json(self.care.snapshot().model_dump_json()), mode)
        for who, thing in self._things.items():
            self._things[who] = replace(thing, filled=None, arrived=False, since=0.0)
        return self

    def rebooted(self):
        return self.restarted().command(PowerCut())

    def _start(self, saved, mode=WATCHING):
        self.care, self.t = Care(self.settings, saved, mode), 0.0
        self._changed_t, self._questions = 0.0, []
        self.command(ApplySettings(self.settings))

    def _step(self, seconds, **seen):
        self.t += seconds
        self.clock = self.clock and self.clock + timedelta(0, seconds)
        self.command(SetLocalTime(self.clock and self.clock.time()))
        if self.sign == "no_frames" or self.latest.status.mode.name == "paused":
            self.command(Moment(self.t, self.sign))
            return
        self._last_tracks |= {each.box: each.track for each in seen.get("detections", ())}
        answers = tuple((each, self._answer(each)) for each in self._questions if not self.sign)
        self._questions = []
        solid = frozenset(self._last_tracks.values())
        scene = Scene(() if self.sign else self._bodies(), answers, solid, True, self._checks)
        trusted, taught = self.sign is None, self.taught
        observed = Observation(self.t, scene=scene, trusted=trusted, taught_places=taught, **seen)
        self.command(Moment(self.t, self.sign or self.hindrance, observed))

    def _answer(self, question):
        what = "nobody" if self._last_tracks.get(question.box) in self.no_people else "upright"
        return Look(question.t, *SIGHTS[what][0], question.box)

    def _bodies(self):
        """A watched place that holds nothing is reported as empty."""
        things = list(self._things.values())
        for watch in self.latest.wanted.places:
            if not any(thing.box.overlap(watch.box) > 0.3 for thing in things):
                things.append(_Thing("nobody", watch.box, 0.0, True, True, self._changed_t))
        return tuple(self._body(number, thing) for number, thing in enumerate(things))

    def _body(self, number, thing):
        (shares, check), box, since = SIGHTS[thing.what], thing.box, thing.since
        look = Look(max(self.t // 1, since), *shares, box, thing.clear)
        body = Body(number, box, box, since, since, thing.arrived, thing.filled, look, 3)
        if self._checks and check and self.t >= since + _CHECK_TAKES_S:
            check = replace(check, clear=thing.clear)
            return replace(body, check=check, checked_t=since + _CHECK_TAKES_S)
        return body
