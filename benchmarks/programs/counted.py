"""Analyses a video and prints its events. Each `getppid` has the emulator print its count."""

import os
import sys
from itertools import islice

from penumbra.capture.file import VideoFile
from penumbra.pipeline import Pipeline
from penumbra.privacy.still_body.encoder import Encoder
from penumbra.privacy.still_body.looker import Looker
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings

path, skipped, counted = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
pipeline = Pipeline(RemoteSettings(), Model(), live=True, looker=Looker(Encoder()))
for index, frame in enumerate(islice(VideoFile(path), skipped + counted)):
    if index >= skipped - 1:
        os.getppid()
    events = pipeline.push(frame)
    if index >= skipped - 1:
        os.getppid()
    for event in events:
        print("event", event.event_type, event.details.get("label", ""), event.t, flush=True)
