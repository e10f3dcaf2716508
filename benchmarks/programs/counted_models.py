"""One look and one second check, between the emulator's counts. Each always does the same work."""

import os

import numpy as np

from penumbra.common.geometry import Box
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker

# The emulator's counter would lose counts between threads.
looker, middle = Looker(Encoder(), checker=Checker(threads=1)), Box(0.2, 0.1, 0.8, 0.9)
picture = np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8)
os.getppid()
looker.ask(0, [picture], middle, middle, lambda looks: None)
os.getppid()
looker.check(0, [picture], middle, 4 / 3, lambda check: None)
os.getppid()
