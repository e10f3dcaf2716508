"""Puts real people's bodies in the same places, and compares the pictograms that nodes draw."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from penumbra.capture.file import VideoFile
from penumbra.care.zones import Zone
from penumbra.common.geometry import Box
from penumbra.daemon.event_pictograms import pictogram_at
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Configure
from penumbra.settings import RemoteSettings
from penumbra.thumbnails.pictogram import Finding, pictogram_png
from penumbra_calibration.audit.resting import node_that_saw, painted_over

_BED = Zone(name="bed", kind="rest", polygon=((0.6, 0.4), (0.95, 0.4), (0.95, 0.7), (0.6, 0.7)))
ZONES: dict[str, tuple[Zone, ...]] = {"without zones": (), "with zones": (_BED,)}
_FINDINGS: tuple[Finding, ...] = ("upright", "cannot_tell", "on_floor", "on_furniture")
#: Spread within a cell of the grid, so that any shift by a body's size crosses into the next.
_PLACES = [(0.26 + 0.11 * step, 0.64 + 0.027 * step) for step in range(5)]


@dataclass(frozen=True, eq=False)
class SeenBody:
    person: str
    node: Pipeline  #: which has seen nobody else
    box: Box


def bodies_in(weizmann: Path, actions: Sequence[str] = ("walk", "wave1")) -> Iterator[SeenBody]:
    """Each person in the middle of each action, if a node finds them."""
    with (weizmann / "clips.csv").open() as table:
        clips = [clip for clip in csv.DictReader(table) if clip["label"] in actions]
    masks = loadmat(weizmann / "original_masks.mat", simplify_cells=True)["original_masks"]
    for clip in clips:
        frames, true_masks = (
            list(VideoFile(weizmann / clip["file"])),
            masks[Path(clip["file"]).stem],
        )
        pose, mask = frames[len(frames) // 2], true_masks[..., true_masks.shape[-1] // 2] > 0
        node = node_that_saw(painted_over(pose.luma, mask.astype(np.uint8)), pose)
        if boxes := [body.box for body, _ in node.latest.view.bodies]:
            yield SeenBody(clip["subject"], node, max(boxes, key=lambda box: box.area))


def versions(bodies: Sequence[SeenBody], zones: tuple[Zone, ...]) -> list[set[bytes]]:
    """For each place and finding, the different PNGs that the bodies give."""
    for body in bodies:
        body.node.step(Configure(RemoteSettings(zones=zones)))
    return [
        {
            pictogram_png(
                pictogram_at(finding, _put(body, finding, place), body.node.latest), "audit"
            )
            for body in bodies
        }
        for finding, place in product(_FINDINGS, _PLACES)
    ]


def _put(body: SeenBody, finding: Finding, place: tuple[float, float]) -> Box:
    """Someone who stands has their feet at the place, and someone who lies has their middle."""
    (x, y), width, height = place, body.box.width, body.box.height
    if finding in ("upright", "cannot_tell"):
        return Box(x - width / 2, y - height, x + width / 2, y)
    return Box(x - height / 2, y - width / 2, x + height / 2, y + width / 2)
