"""All that the page is shown of the room: salience, boxes, coarse silhouettes and the floor."""

import base64

import numpy as np
from numpy.typing import NDArray

from penumbra.care import RoomView
from penumbra.care.state import FLOOR_CELLS
from penumbra.deidentify.featureless import featureless
from penumbra.recognition.observation import Observation
from penumbra.setup_page.channel import Message
from penumbra.vision.motion.salience_map import GRID, SalienceMap


def motion(salience: SalienceMap, observation: Observation) -> Message:
    return {
        "t": salience.t,
        "aspect": salience.aspect,
        "grid": _encoded(featureless(salience.grid)),
        "tracks": [
            {
                "track": each.track,
                "box": each.box.edges,
                "label": each.label,
                "upright": round(each.upright, 2),
            }
            for each in observation.detections
        ],
    }


def still_bodies(room: RoomView) -> Message | None:
    """None if there are none. A thing that is known to be nobody is part of the room."""
    bodies = [(body, posture) for body, posture in room.bodies if posture != "nobody"]
    if not bodies:
        return None
    cells = np.zeros((GRID, GRID), np.uint8)
    for body, _ in bodies:
        if body.silhouette is not None:
            cells[body.silhouette] = 255
    return {
        "bodies": [{"box": body.box.edges, "posture": posture} for body, posture in bodies],
        "silhouettes": _encoded(cells),
    }


def floor(room: RoomView) -> str:
    cells = np.zeros((FLOOR_CELLS, FLOOR_CELLS), np.uint8)
    for column, row in room.floor_cells():
        cells[row, column] = 255
    return _encoded(cells)


def _encoded(levels: NDArray[np.uint8]) -> str:
    return base64.b64encode(levels.tobytes()).decode()
