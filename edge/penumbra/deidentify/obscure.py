"""Applies a recipe to each masked shape, the more strongly the larger the person is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.deidentify import transforms
from penumbra.deidentify.methods import Recipe
from penumbra.deidentify.shapes import blobs, bounds, thickness
from penumbra.deidentify.voxels import SIDE, Mask, resized, shrunk, stretched

SILHOUETTE_COLOUR = (150, 110, 70)
_RECIPE_HEIGHT = 180  # pixels
_HEIGHT_IN_THICKNESSES = 2.5


@dataclass(frozen=True)
class BlurInput:
    """A frame at the working size, and the planes that a blur in time draws on."""

    picture: Pixels
    planes: Sequence[Pixels]
    frames_away: NDArray[np.floating]


def obscure(
    canvas: Pixels,
    source: BlurInput,
    mask: Mask,
    recipe: Recipe,
    random_bytes: transforms.RandomBytes,
) -> Pixels:
    """`canvas`, which is the frame at any size, with all that is under `mask` replaced."""
    hidden = np.empty_like(source.picture)
    # Flat wherever no shape writes, so that enlarging it cannot pull in a raw pixel.
    hidden[:] = np.full(hidden.shape[1:], SILHOUETTE_COLOUR, np.uint8)
    if not recipe.solid:
        shapes = list(blobs(mask))
        patches = [_patch(source, shape, recipe, random_bytes) for shape in shapes]
        for window, patch in patches:
            hidden[window] = patch
        # Where windows overlap, each shape must end up with its own strength.
        for shape, (window, patch) in zip(shapes, patches, strict=True):
            cv2.copyTo(patch, stretched(shape, hidden.shape)[window].view(np.uint8), hidden[window])
    covered = stretched(mask, canvas.shape).view(np.uint8)
    enlarged = resized(hidden, (canvas.shape[1], canvas.shape[0]))
    return np.asarray(cv2.copyTo(enlarged, covered, canvas.copy()), np.uint8)


def strength(shape: Mask) -> int:
    """By how many times the person outgrows the size that recipes are made for.

    Someone close to the lens shows only head and shoulders, so thickness tells their height too.
    """
    height = max(*bounds(shape)[2:], _HEIGHT_IN_THICKNESSES * thickness(shape))
    return math.ceil(SIDE * height / _RECIPE_HEIGHT)


def _patch(
    source: BlurInput, shape: Mask, recipe: Recipe, random_bytes: transforms.RandomBytes
) -> tuple[tuple[slice, slice], Pixels]:
    """A window round the shape, transformed at 1/strength of its size and enlarged again."""
    scale = strength(shape)
    voxel = SIDE * scale
    x, y, width, height = (SIDE * value for value in bounds(shape))
    line_voxels = recipe.line_length if recipe.blur_reach else recipe.line_length // SIDE + 1
    margin = recipe.blur_reach + line_voxels
    # On a grid fixed to the picture: a sliding one would sample a still face ever more finely.
    left, top = (max(start // voxel - margin, 0) * voxel for start in (x, y))
    right, bottom = ((end // voxel + 1 + margin) * voxel for end in (x + width, y + height))
    window = np.s_[top:bottom, left:right]

    def cropped(picture: Pixels, factor: int) -> Pixels:
        crop = picture[window]
        below, beside = -crop.shape[0] % voxel, -crop.shape[1] % voxel
        whole = cv2.copyMakeBorder(crop, 0, below, 0, beside, cv2.BORDER_REFLECT)
        return shrunk(np.asarray(whole, np.uint8), factor)

    def smeared(picture: Pixels, factor: int) -> Pixels:
        box = (x - left) / factor, (y - top) / factor, width / factor, height / factor
        return transforms.line_integral(cropped(picture, factor), box, recipe.line_length)

    if recipe.blur_reach:
        voxels = np.array([smeared(plane, voxel) for plane in source.planes])
        small = transforms.exponential_blur(voxels, source.frames_away, recipe.blur_reach)
    else:
        small = smeared(source.picture, scale)
    if recipe.compress_intensity:
        small = transforms.compress_intensity(small)
    small = transforms.random_low_pass(small, random_bytes)
    rows, columns = source.picture[window].shape[:2]
    return window, resized(small, (small.shape[1] * scale, small.shape[0] * scale))[:rows, :columns]
