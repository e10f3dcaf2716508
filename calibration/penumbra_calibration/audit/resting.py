"""What a node shows of someone at rest: the pictogram, and the set-up page's silhouette."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.daemon.event_pictograms import finding_of, pictogram_at
from penumbra.deidentify.voxels import resized
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.thumbnails.pictogram import Outline, draw_pictogram
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.motion.salience_map import GRID

PICTOGRAM, SILHOUETTE = "thumbnail pictogram", "set-up page silhouette"
WITH_ZONES = f"{PICTOGRAM}, with zones"  #: where its place is finer
_ALL_OVER = Outline("room", "exit", ((0, 0), (1, 0), (1, 1), (0, 1)))

_RATE_HZ = 10
_EMPTY_S, _POSE_S = 1.0, 3.0
_NOISE_SIGMA, _NOISY_COPIES = 1.5, 5

shared_encoder = cache(Encoder)
_model = cache(Model)


def watching_node() -> Pipeline:
    return Pipeline(RemoteSettings(), _model(), looker=Looker(shared_encoder()))


def shown_by(node: Pipeline, size: tuple[int, int]) -> dict[str, Pixels]:
    """At (width, height). A style that shows nobody just now is left out."""
    shown = {}
    bodies = [(body, name) for body, name in node.latest.view.bodies if name != "nobody"]
    if bodies:
        # As if an alert were about the largest, whether or not the node takes it for the resident.
        body, name = max(bodies, key=lambda each: each[0].box.area)
        pictogram = pictogram_at(finding_of(body, name, node.latest), body.box, node.latest)
        drawn = {PICTOGRAM: pictogram, WITH_ZONES: replace(pictogram, outlines=(_ALL_OVER,))}
        for style, each in drawn.items():
            shown[style] = resized(np.asarray(draw_pictogram(each))[..., ::-1], size)
    masks = [body.silhouette for body, _ in bodies]
    cells = np.any([np.zeros((GRID, GRID)), *(each for each in masks if each is not None)], axis=0)
    if cells.any():
        shown[SILHOUETTE] = resized(np.dstack([cells * np.uint8(255)] * 3), size)
    return shown


def posed(room: Pixels, poses: Iterable[Frame]) -> Iterator[tuple[str, float, Pixels]]:
    """(style, the pose's time, picture).

    Short clips hold nobody at rest, so they would pass by showing nothing.
    """
    for pose in poses:
        node = node_that_saw(room, pose)
        for style, picture in shown_by(node, (room.shape[1], room.shape[0])).items():
            yield style, pose.t, picture


def node_that_saw(room: Pixels, pose: Frame) -> Pipeline:
    """The empty room, and then one pose held still."""
    noise = np.random.default_rng(0).normal(0, _NOISE_SIGMA, (_NOISY_COPIES, *room.shape))
    grain, node = np.rint(noise).astype(np.int8), watching_node()
    for index in range(round((_EMPTY_S + _POSE_S) * _RATE_HZ)):
        t = index / _RATE_HZ
        luma = room if t < _EMPTY_S else pose.luma
        noisy = cv2.add(luma, grain[index % _NOISY_COPIES], dtype=cv2.CV_8U)
        node.step(Frame(t, np.asarray(noisy, np.uint8)))
    return node


def painted_over(luma: Pixels, people: Pixels) -> Pixels:
    """An empty room, made by filling in where `people` is not 0."""
    wider = cv2.dilate(people, np.ones((7, 7), np.uint8))
    return np.asarray(cv2.inpaint(luma, wider, 3, cv2.INPAINT_TELEA), np.uint8)
