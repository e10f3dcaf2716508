"""Labels the voxels of one block of a person's tube by a minimum cut (the paper's eq. 1 to 3)."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from penumbra.anonymizer.colours import ColourModel
from penumbra.capture.frame import Pixels
from penumbra.deidentify.voxels import DEPTH, SIDE, Mask

Costs = NDArray[np.floating]

_RANK = 3  # m: the third most person-like pixel speaks for a voxel, so errors cover more
_SMOOTHNESS = (2.0, 4.0, 4.0)  # between planes, rows and columns
_SEED_LEAD = 4.0
_CERTAIN = 1000.0  # more than all of a voxel's links together
_UNITS = 16  # the flow solver takes whole numbers


def segment(pictures: Pixels, tube: Mask, colours: ColourModel, first: Mask | None) -> Mask:
    """The person's voxels among those of `tube`, which is planes x rows x columns.

    `pictures` are its frames. `first` fixes the plane shared with the block before.
    """
    planes, rows, columns = tube.shape
    voxels = (
        pictures.reshape(planes, DEPTH, rows, SIDE, columns, SIDE, 3)
        .transpose(0, 2, 4, 1, 3, 5, 6)
        .reshape(planes, rows, columns, -1, 3)
    )
    preference = person_preference(voxels, colours)
    preference[~tube] = -_CERTAIN
    if first is not None:
        preference[0] = np.where(first, _CERTAIN, -_CERTAIN)
    means = np.einsum("prcnk->prck", voxels, dtype=np.float32) / voxels.shape[3]
    return minimum_cut(preference, link_strengths(means))


def person_preference(voxels: Pixels, colours: ColourModel) -> Costs:
    """What calling each voxel background costs over calling it person; certain for seeds."""
    to_person = colours.person.distance(voxels)
    to_surroundings = colours.surroundings.distance(voxels)
    speaker = np.argsort(to_person / to_surroundings)[..., _RANK - 1, None]
    to_person = np.take_along_axis(to_person, speaker, -1)[..., 0]
    to_surroundings = np.take_along_axis(to_surroundings, speaker, -1)[..., 0]
    lead: Costs = np.clip(to_surroundings - to_person, -_CERTAIN, _CERTAIN)
    lead[(to_person < colours.person.typical_distance) & (lead > _SEED_LEAD)] = _CERTAIN
    is_typical = to_surroundings < colours.surroundings.typical_distance
    lead[is_typical & (lead < -_SEED_LEAD)] = -_CERTAIN
    return lead


def link_strengths(means: Costs) -> list[Costs]:
    """The cost of parting each voxel from the next, along each of the three axes."""
    steps = [np.square(np.diff(means, axis=axis)).sum(axis=-1) for axis in range(3)]
    expected = sum(step.sum() for step in steps) / max(sum(step.size for step in steps), 1)
    beta = 1 / max(2 * expected, 1e-6)
    return [weight * np.exp(-beta * step) for weight, step in zip(_SMOOTHNESS, steps, strict=True)]


def minimum_cut(preference: Costs, links: list[Costs]) -> Mask:
    """The labels of least energy. Where two are equal, the one with more of the person."""
    count = preference.size
    nodes = np.arange(count).reshape(preference.shape)
    # The source is the background, so that all it cannot reach falls to the person.
    source, sink = count, count + 1
    edges = [
        (np.full(count, source), nodes, np.maximum(-preference, 0)),
        (nodes, np.full(count, sink), np.maximum(preference, 0)),
    ]
    for axis, strengths in enumerate(links):
        lower, upper = np.delete(nodes, -1, axis), np.delete(nodes, 0, axis)
        edges += [(lower, upper, strengths), (upper, lower, strengths)]
    tails, heads, capacities = (
        np.concatenate(part, axis=None) for part in zip(*edges, strict=True)
    )
    graph = csr_array(
        (np.rint(capacities * _UNITS).astype(np.int32), (tails.astype("i4"), heads.astype("i4"))),
        shape=(count + 2, count + 2),
    )
    unsaturated = (graph - maximum_flow(graph, source, sink).flow) > 0
    is_person = np.ones(count + 2, bool)
    is_person[breadth_first_order(unsaturated, source, return_predecessors=False)] = False
    return is_person[:count].reshape(preference.shape)
