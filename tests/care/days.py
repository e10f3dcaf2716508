"""Generated days in a bed-sitting room, with a slow walker, a visitor, a cat, a curtain and a moth.

Whatever moves is drawn, and goes through the real pipeline and both models. `Flat` skips the hours
between, in which nothing moves, a minute at a time. `FilmedFlat` has frames all day and all night.
"""

import datetime
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from penumbra.capture.frame import Frame
from penumbra.care.commands import SetLocalTime
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import StoredMotion, Tick
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import GRID, SalienceMap
from penumbra_calibration.data.troubles import Night
from penumbra_calibration.scenes import body, nuisances, routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.drawing import Figure
from tests.support.home import STEP_S, with_noise
from tests.support.living_room import CAMERA, place_of, room
from tests.support.scenes import looker, shipped_model

MINUTE, HOUR, DAY = 60, 3600, 86400
BED, CHAIR, MIDDLE = (-1.5, -0.5), (1.4, 0.7), (0.0, 0.4)
_BED_M = 0.6
_BACK_WALL = 2.0
_STILL = np.zeros((GRID, GRID), np.uint8)


def _outline(*corners):
    return np.clip([place_of(*corner) for corner in corners], 0, 1).tolist()


_DOORWAY = _outline((-3.1, 0, 2), (-2.2, 0, 2), (-2.2, 2, 2), (-3.1, 2, 2))
_MATTRESS = _outline((-2.6, 0.3, -0.8), (-0.6, 0.3, -0.8), (-0.6, 0.9, 0.2), (-2.6, 0.9, 0.2))
_RIGHT_EDGE = [[0.88, 0.1], [1, 0.1], [1, 1], [0.88, 1]]
SETTINGS = RemoteSettings(
    zones=[
        {"name": "bathroom", "kind": "exit", "polygon": _DOORWAY, "limit_s": 20 * MINUTE},
        {"name": "front door", "kind": "front_door", "polygon": _RIGHT_EDGE},
        {"name": "bed", "kind": "rest", "polygon": _MATTRESS, "up_by": "10:00"},
    ]
)


@cache
def room_with_a_bed():
    """Where no zone says that there is one, it has to be seen."""
    canvas = room().copy()

    def panel(shade, *corners):
        outline = (np.array([place_of(*each) for each in corners]) * (320, 240)).astype(np.int32)
        cv2.fillConvexPoly(canvas, outline, (shade,), cv2.LINE_AA)

    head, foot, near, far, top = -2.5, -0.5, -0.7, 0.2, _BED_M - 0.1
    panel(70, (head, 0, near), (head, 0, far), (head, 1, far), (head, 1, near))
    panel(85, (head, 0.05, near), (foot, 0.05, near), (foot, 0.3, near), (head, 0.3, near))
    panel(75, (foot, 0.05, near), (foot, 0.05, far), (foot, top, far), (foot, top, near))
    panel(195, (head, 0.3, near), (foot, 0.3, near), (foot, top, near), (head, top, near))
    panel(220, (head, top, near), (foot, top, near), (foot, top, far), (head, top, far))
    panel(245, (-2.45, _BED_M, -0.55), (-2, _BED_M, -0.55), (-2, _BED_M, 0), (-2.45, _BED_M, 0))
    return canvas


def _salience(pictures):
    """Each map with its picture."""
    salience = LiveSalience()
    frames = (Frame(n * STEP_S, picture) for n, picture in enumerate(with_noise(pictures)))
    return [(each, frame.luma) for frame in frames if (each := salience.push(frame))]


def _nuisance(seed, background):
    """Twenty seconds of it. Most often it is the cat."""
    kind = (*[nuisances.pet] * 4, nuisances.curtain, nuisances.moth)[seed % 6]
    times = np.arange(0, 20, STEP_S)
    paint = kind(np.random.default_rng(seed), CAMERA, times)
    pictures = [background.copy() for _ in times]
    for index, canvas in enumerate(pictures):
        paint(canvas, index)
    return pictures


@cache
def _nuisance_maps(seed):
    return [each for each, _ in _salience(_nuisance(seed, room()))]


class _Walker(Actor):
    """Starts outside the front door."""

    def __init__(self, seed):
        super().__init__(np.random.default_rng(seed), 3.6, -0.2, heading=-1.5)
        self._behind_the_wall = []
        self._shown = 0

    def _walk(self, *places):
        for place in places:
            self.walk_to(*place, speed=self.between(*self.SPEEDS), halt=place == places[-1])

    def out(self):
        self._walk(MIDDLE, (3.6, -0.2))

    def pictures(self, background):
        """Those since the last call, and two seconds of rest."""
        self.stay("rest", 2, fidget=0)
        times = np.arange(0, self.t, STEP_S)
        self.random, random = np.random.default_rng(0), self.random  # the same drift each time
        joints, self.random = self.joints(times, 0.95), random
        figure = Figure(np.random.default_rng(3), CAMERA, joints, np.array(self.CLOTHES))
        doorway = np.zeros_like(background)
        cv2.fillPoly(doorway, [(np.array(_DOORWAY) * (320, 240)).astype(np.int32)], 1)
        first, self._shown = self._shown, len(times)
        for index in range(first, len(times)):
            figure.draw(canvas := background.copy(), index)
            hidden = any(start <= times[index] <= end for start, end in self._behind_the_wall)
            yield np.where(doorway, canvas, background) if hidden else canvas


class Resident(_Walker):
    """Walks at the pace of someone with a frame."""

    CLOTHES, SPEEDS = (60.0, 40, 205, 75), (0.3, 0.5)

    def to_the_chair(self):
        self._walk(MIDDLE, CHAIR)
        # The encoder sees whether there is a seat under her, so she turns her back to it first.
        turn = (self.between(-110, -80) - np.degrees(self.heading)) % 360
        pace, leaning = self.between(0.7, 2.2), body.SEATED._replace(pitch=self.between(-38, 10))
        self.move(body.STANDING, 1.5, turn=turn - 360, loose=3)
        self.move(body.PERCHING, 0.55 * pace, ahead=-0.2)
        self.move(leaning, 0.45 * pace, ahead=-0.2, seat=routines.CHAIR_M, loose=5)

    def recline(self):
        self.move(body.SEATED._replace(pitch=-38), 2, seat=routines.CHAIR_M, loose=3)

    def from_the_chair(self):
        routines.stand_up(self)

    def to_the_bathroom(self):
        self._walk(MIDDLE, (-2.6, _BACK_WALL + 0.1))
        start = self.t
        self._walk((-3.9, 2.6))
        self._behind_the_wall.append((start, self.t + 9))

    def from_the_bathroom(self):
        self._walk((-2.6, _BACK_WALL + 0.1))
        self._behind_the_wall[-1] = self._behind_the_wall[-1][0], self.t

    def to_bed(self):
        self._walk(MIDDLE, (BED[0], BED[1] - 0.2))
        self.move(body.PERCHING, 1.5, turn=180 - np.degrees(self.heading) % 360, loose=3)
        self.move(body.SEATED, 1, ahead=-0.2, seat=_BED_M, loose=3)
        self.move(body.ON_SIDE._replace(roll=88), 3, ahead=-0.1, seat=_BED_M, loose=3)

    def turn_over(self):
        for roll in (40, 88):
            self.move(body.ON_SIDE._replace(roll=roll), 2, seat=_BED_M, loose=5)

    def from_bed(self):
        self.move(body.SEATED, 3, ahead=0.1, seat=_BED_M, loose=3)
        routines.stand_up(self)

    def slide_off_the_bed(self):
        self.move(body.SEATED, 3, ahead=0.2, seat=_BED_M, loose=3)
        self.move(body.SEATED_ON_FLOOR, 5, ahead=0.6, loose=3)
        self.move(body.ON_SIDE._replace(roll=88), 4, ahead=0.2, loose=3)

    def sink_to_the_floor(self):
        self._walk(MIDDLE, (0.2, -0.4))
        for pose in (body.SQUATTING, body.ON_ALL_FOURS, body.ON_FRONT):
            self.move(pose, 2.5, ahead=0.15, loose=3)

    def struggle(self):
        for pose in (body.ON_ALL_FOURS, body.ON_FRONT) * 2:
            self.move(pose, 1.5, turn=15, loose=10)


class Visitor(_Walker):
    """Passes in front of the chair on the way in, and on the way out."""

    CLOTHES, SPEEDS = (170.0, 70, 190, 45), (0.7, 1.0)

    def in_to_talk(self):
        self._walk((self.between(-0.3, 0.4), self.between(-0.2, 0.4)))
        self.move(body.STANDING, 1, turn=160, loose=3)
        self.gesture("stand", 2.4)


class Flat:
    """The clock starts at 21:00."""

    def __init__(self, seed, nuisance_every_s=HOUR, *, zones=True):
        self.pipeline = Pipeline(
            SETTINGS if zones else RemoteSettings(), shipped_model(), looker=self._counting_looker()
        )
        self.second_checks = 0
        self.lamp = True
        self.alerts = []  # each with the time of the simulation
        self.now = 21.0 * HOUR
        self.random = np.random.default_rng(seed)
        self._seed = seed
        self._nuisance_every_s = nuisance_every_s
        self._room = self._at_rest = room() if zones else room_with_a_bed()
        self.come_home()

    @property
    def place(self):
        place = self.pipeline.latest.status.place
        return place.zone or place.state

    def come_home(self):
        self._seed += 1000
        self._resident = Resident(self._seed)

    def do(self, *steps):
        for step in steps:
            step(self._resident)
        self._act(self._resident.pictures(self._room))

    def be_visited(self, seconds):
        """She keeps still meanwhile."""
        visitor, without = Visitor(self._seed + 1), self._at_rest
        visitor.in_to_talk()
        self._act(visitor.pictures(without))
        self._rest(seconds)
        visitor.out()
        self._act(visitor.pictures(without))

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self._rest(min(self.random.uniform(0, 2 * self._nuisance_every_s), end - self.now))
            if self.now < end - 3 * MINUTE:
                self._disturb(int(self.random.integers(12)))

    def wait_until(self, hour):
        self.wait((hour * HOUR - self.now) % DAY)

    def _counting_looker(self):
        def check(*arguments):
            self.second_checks += 1
            uncounted(*arguments)

        counting = looker()
        uncounted, counting.check = counting.check, check
        return counting

    def _act(self, pictures):
        pictures = list(pictures)
        self._at_rest = pictures[-1]
        self._play(_salience(pictures))

    def _disturb(self, seed):
        self._play(zip(_nuisance_maps(seed), _nuisance(seed, self._at_rest), strict=True))

    def _rest(self, seconds):
        for _ in range(int(np.ceil(seconds / MINUTE))):
            self._note(self.pipeline.step(Tick(self._pass(MINUTE))).events)

    def _play(self, maps):
        for each, picture in maps:
            self._show(each, picture, STEP_S)
        for step_s in [0.5] * 10 + [4] * 30:  # until the tracker has forgotten it
            self._show(SalienceMap(0, _STILL, 4 / 3), self._at_rest, step_s)

    def _show(self, salience, picture, step_s):
        t = self._pass(step_s)
        self._note(
            self.pipeline.step(StoredMotion(replace(salience, t=t), Frame(t, picture))).events
        )

    def _pass(self, step_s):
        """Returns the stream time."""
        self.now += step_s
        of_day = datetime.datetime.min + datetime.timedelta(seconds=self.now)
        self.pipeline.step(SetLocalTime(of_day.time()))
        return self.pipeline.latest.t + step_s

    def _note(self, events):
        for event in events:
            if "incident" in event.details and event.event_type != "reminder":
                self.alerts.append((self.now, event))


class FilmedFlat(Flat):
    """A frame every 1.4 s while nothing moves. Without the lamp, the night is dim and grainy."""

    _NIGHT = Night()  # its light and its grain, without its codec
    _GRAIN = np.random.default_rng(0).normal(0, 1, 8 * 240 * 320).astype(np.float32)

    def _act(self, pictures):
        for picture in pictures:
            self._film(picture, STEP_S)
        self._at_rest = picture
        self._rest(2 * MINUTE)

    def _disturb(self, seed):
        for picture in _nuisance(seed, self._at_rest):
            self._film(picture, STEP_S)

    def _rest(self, seconds):
        for _ in range(int(np.ceil(seconds / 1.4))):
            self._film(self._at_rest, 1.4)

    def _film(self, picture, step_s):
        dark = 0 if self.lamp else np.interp(self.now % DAY / HOUR, (6, 7, 19, 20), (1, 0, 0, 1))
        gain, grain = 1 - dark * (1 - self._NIGHT.brightness), 1 + dark * (self._NIGHT.grain - 1)
        noise = self._GRAIN[self.random.integers(7 * picture.size) :][: picture.size]
        luma = cv2.addWeighted(
            picture, gain, noise.reshape(picture.shape), grain, 19 * dark, dtype=cv2.CV_8U
        )
        self._note(self.pipeline.step(Frame(self._pass(step_s), luma)).events)
