"""Analyses a video and prints its events. Each `getppid` has the emulator print its count.

Arguments: the video, the frames to skip and to count, and `looks` to print each look instead.
"""

import os
import sys
from itertools import islice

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


looker = Looker(TellingEncoder(), checker=Checker()) if "looks" in sys.argv[4:] else None
pipeline = Pipeline(RemoteSettings(), Model(), live=True, looker=looker)
for index, frame in enumerate(islice(VideoFile(path), skipped + counted)):
    if index >= skipped - 1:
        os.getppid()
    events = pipeline.step(frame).events
    if index >= skipped - 1:
        os.getppid()
    for event in [] if looker else events:
        print("event", event.event_type, event.details.get("label", ""), event.t, flush=True)
