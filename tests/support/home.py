"""A real node in this process, with a scripted camera and a clock that runs as fast as it can."""

import itertools
import queue
import threading
from contextlib import ExitStack
from functools import cache

import av
import cv2
import numpy as np

from penumbra.capture.frame import Frame
from penumbra.daemon.camera import Camera
from penumbra.daemon.node import Node
from penumbra.daemon.state_folder import claim
from penumbra.pipeline.readiness import open_looker
from penumbra.recognition.model import Model
from penumbra.settings import Settings
from penumbra.setup_page.bridge import open_setup_page
from penumbra_calibration.scenes.demo import DEMO_FALL_S, demo_frames
from tests.support.broker import PATIENCE_S, wait_until

STEP_S = 0.1
LEAD_IN_S = 2.5  # of walking, before the fall begins
_NOISE = np.random.default_rng(0).normal(0, 1, (7, 240, 320))


@cache
def fall_pictures():
    """The generated figure walks, falls, and lies for 2 s. Ten pictures a second."""
    start_s, end_s = DEMO_FALL_S[0] - LEAD_IN_S, DEMO_FALL_S[1] + 2
    frames = itertools.takewhile(lambda frame: frame.t < end_s, demo_frames())
    by_slot = {int(frame.t / STEP_S + 1e-6): frame for frame in frames if frame.t >= start_s}
    return [
        cv2.resize(frame.luma, (320, 240), interpolation=cv2.INTER_AREA)
        for frame in by_slot.values()
    ]


def with_noise(pictures):
    for picture, noise in zip(pictures, itertools.cycle(_NOISE)):
        yield (picture + noise).clip(0, 255).astype(np.uint8)


def a_fall():
    return with_noise(fall_pictures())


def lying_still(seconds):
    return with_noise(itertools.repeat(fall_pictures()[-1], round(seconds / STEP_S)))


def nothing(seconds):
    """A dead camera."""
    return itertools.repeat(None, round(seconds / STEP_S))


def darkness(seconds):
    noise = np.random.default_rng(1)
    for _ in range(round(seconds / STEP_S)):
        yield noise.normal(8, 6, (240, 320)).clip(0, 255).astype(np.uint8)


def write_video(path, pictures):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast", "crf": "18"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = 320, 240, "yuv420p"
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
        container.mux(stream.encode())
    return path


class ScriptedCamera:
    """Time stands still between scripts."""

    live = alive = True
    ended = has_more = False
    lag_s = 0.0
    problem = None

    def __init__(self):
        self.now = 0.0
        self.leap_s = 0.0  # before the next picture
        self.is_open = False
        self.times_opened = 0
        self._script = queue.Queue(maxsize=5)

    def open(self, _start_s):
        self.is_open = True
        self.times_opened += 1
        return self

    def close(self):
        self.is_open = False

    def play(self, *scripts):
        """Returns once the node has dealt with the last picture."""
        done = threading.Event()
        for step in itertools.chain(*scripts, [done]):
            self._script.put(step, timeout=PATIENCE_S)
        assert done.wait(PATIENCE_S)

    def read(self, timeout_s):
        try:
            step = self._script.get(timeout=0.01)
        except queue.Empty:
            return None
        if isinstance(step, threading.Event):
            return step.set()
        self.now, self.leap_s = self.now + STEP_S + self.leap_s, 0.0
        return None if step is None else Frame(self.now, step)


class _CountingCamera(Camera):
    turns = 0

    def read(self, timeout_s):
        self.turns += 1
        return super().read(timeout_s)


class Home(ExitStack):
    """`with Home(folder, broker.url) as home: home.play(a_fall())`. The node is named `flat`."""

    def __init__(self, state_dir, broker_url, **settings):
        super().__init__()
        settings = {"node": "flat", "broker": broker_url, "state_dir": state_dir, **settings}
        settings.setdefault("encoder", False)  # looks cost more than all the rest
        self.settings = Settings(**settings)

    def __enter__(self):
        self.camera = camera = ScriptedCamera()
        self.play = camera.play
        self.enter_context(claim(self.settings.state_folder))
        broker = self.settings.resolve_broker()
        self.page = self.enter_context(open_setup_page(self.settings, required=True))
        options = {"clock": lambda: camera.now, "page": self.page}
        options["looker"] = open_looker(self.settings, waits=True)
        self._camera = _CountingCamera(camera.open)
        node = Node(self.settings, Model(), self._camera, broker, **options)
        thread = threading.Thread(target=node.run)
        thread.start()
        self.callback(thread.join)
        self.callback(node.stop)
        return self

    def wait(self, seconds):
        """Let time leap, with the camera open or closed. Returns once the node has noticed."""
        self.camera.now += seconds
        turns = self._camera.turns
        wait_until(lambda: self._camera.turns > turns + 1)
