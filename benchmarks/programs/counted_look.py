"""Takes one look, between two counts of the emulator. Every look does the same work."""

import os

import numpy as np

from penumbra.common.geometry import Box
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker

looker, middle = Looker(Encoder()), Box(0.2, 0.1, 0.8, 0.9)
picture = np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8)
os.getppid()
looker.ask(0, [picture], middle, middle, lambda looks: None)
os.getppid()
