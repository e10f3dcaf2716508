"""Generated scenes that no model is trained on, and a way to play frames through the pipeline."""

from functools import cache

import cv2
import numpy as np

from penumbra.capture.frame import Frame
from penumbra.pipeline import Pipeline, events_from
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.scenes import falls
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.demo import furnished_room
from penumbra_calibration.scenes.drawing import Camera, Figure

CAMERA = Camera(320, 240, height_m=2.1, distance_m=4.2, aim_height_m=0.8, view_degrees=66)
shipped_model = cache(Model)
_encoder = cache(Encoder)
_checker = cache(lambda: Checker(threads=1, keep=True))


def looker():
    return Looker(_encoder(), checker=_checker())


@cache
def room():
    return cv2.resize(furnished_room(), (320, 240), interpolation=cv2.INTER_AREA)


def actor_at(x, z=0.0, seed=0):
    return Actor(np.random.default_rng(seed), x, z, heading=1.5 if x < 0 else -1.5)


def faller(seed=0, wait_s=0.5, fall=falls.fall_forwards):
    actor = actor_at(-1.9, seed=seed)
    actor.stay("stand", wait_s, fidget=1)
    actor.walk_to(-0.4, 0, speed=0.8, halt=False)
    fall(actor, 1.0)
    return actor


def fall_of(actor):
    return next(segment for segment in actor.segments if segment.label == "fall")


def times_of(seconds):
    return np.arange(0, seconds, 0.1)


def film(*actors, painters=(), seconds=None):
    """Ten frames a second, with sensor noise. Later actors stand in front of earlier ones."""
    times = times_of(seconds or max(actor.t for actor in actors))
    random = np.random.default_rng(0)
    clothes = np.array([60.0, 40, 205, 75])
    figures = [Figure(random, CAMERA, actor.joints(times, 1.0), clothes).draw for actor in actors]
    noise = random.normal(0, 1, (7, 240, 320)).round().astype(np.int8)
    frames = []
    for index, t in enumerate(times):
        canvas = room().copy()
        for paint in (*figures, *painters):
            paint(canvas, index)
        frames.append(Frame(float(t), cv2.add(canvas, noise[index % 7], dtype=cv2.CV_8U)))
    return frames


def events_of(frames, model=None, looks=False, **settings):
    pipeline = Pipeline(
        RemoteSettings(**settings), model or shipped_model(), looker=looker() if looks else None
    )
    return events_from(pipeline, frames)


def times_for(events, event_type):
    return [event.t for event in events if event.event_type == event_type]


def labels_in(events):
    return [event.details["label"] for event in events if event.event_type == "action"]
