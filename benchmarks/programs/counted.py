"""Analyses a video and prints its events. Each `getppid` has the emulator print its count.

Arguments: the video, and the frames to skip and to count. With `models` after those, it prints each
look and second check instead.
"""

import os
import sys
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder, Tokens
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker

path, skipped, counted, index = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), 0


class TellingEncoder(Encoder):
    def tokens(self, crop: Pixels) -> Tokens:
        if index >= skipped:
            print("look")
        return super().tokens(crop)


class TellingChecker(Checker):
    def embedding(self, crop: Pixels) -> NDArray[np.float32]:
        if index >= skipped:
            print("check")
        return super().embedding(crop)


looker = Looker(TellingEncoder(), checker=TellingChecker()) if "models" in sys.argv[4:] else None
pipeline = Pipeline(RemoteSettings(), Model(), live=True, looker=looker)
for index, frame in enumerate(islice(VideoFile(path), skipped + counted)):
    if index >= skipped - 1:
        os.getppid()
    events = pipeline.step(frame).events
    if index >= skipped - 1:
        os.getppid()
    for event in [] if looker else events:
        print("event", event.event_type, event.details.get("label", ""), event.t, flush=True)
