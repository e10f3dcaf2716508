"""A jointed figure. Lengths are metres, angles degrees; y is up, and the figure faces +z."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Pose(NamedTuple):
    pitch: float = 0  #: of the whole body, forwards
    roll: float = 0
    spine: float = 0
    left_hip: float = 0
    right_hip: float = 0
    left_knee: float = 3
    right_knee: float = 3
    left_shoulder: float = 0
    right_shoulder: float = 0
    arms_out: float = 8
    elbows: float = 15
    legs_out: float = 3


def even(
    pitch: float, hips: float, knees: float, shoulders: float, elbows: float = 15, spine: float = 0
) -> Pose:
    return Pose(pitch, 0, spine, hips, hips, knees, knees, shoulders, shoulders, elbows=elbows)


STANDING = Pose()
PERCHING = even(35, 100, 70, 30, 30, spine=10)
SEATED = even(-5, 82, 88, 15, 60, spine=8)
STOOPING = even(70, 90, 25, 85, spine=22)
SQUATTING = even(35, 135, 130, 55, 30, spine=15)
CROUCHING = even(58, 150, 135, 70, 20, spine=25)
KNEELING = even(8, 15, 100, 20, 30)
HALF_KNEELING = Pose(25, 0, 15, 110, 20, 90, 100, 45, 45)
ON_ALL_FOURS = even(82, 90, 98, 85, 8)
SEATED_ON_FLOOR = even(-10, 105, 55, -25, spine=10)
RECLINING = even(-55, 55, 40, -50, 80, spine=10)
ON_BACK = even(-90, 12, 24, 0)
ON_FRONT = even(90, 0, 8, 150, 40)
ON_SIDE = even(0, 40, 60, 55, 60)._replace(roll=90, arms_out=0, legs_out=0)


class Limb(NamedTuple):
    start: int
    end: int
    radius: float
    cloth: int  #: 0 shirt, 1 trousers, 2 skin, 3 hair and shoes


# Joints: pelvis, waist, neck, head; on each side hip, knee, ankle, toe, shoulder, elbow, hand.
PELVIS = 0
LIMBS = (
    Limb(0, 1, 0.145, 0),
    Limb(1, 2, 0.15, 0),
    Limb(8, 15, 0.075, 0),
    Limb(3, 3, 0.105, 3),
    *(
        limb
        for hip in (4, 11)
        for limb in (
            Limb(hip, hip + 1, 0.085, 1),
            Limb(hip + 1, hip + 2, 0.06, 1),
            Limb(hip + 2, hip + 3, 0.04, 3),
            Limb(hip + 4, hip + 5, 0.052, 0),
            Limb(hip + 5, hip + 6, 0.04, 2),
        )
    ),
)


def joints(poses: Floats, heading: Floats, place: Floats, stature: float = 1.0) -> Floats:
    """Frames x joints x 3. `place` is the pelvis: x, the least height that it may have, and z.

    The figure rests on its lowest joint, so that any blend of poses touches the floor.
    """
    angle = dict(zip(Pose._fields, np.radians(poses).T, strict=True))
    zero = np.zeros(len(poses))

    def hanging(length: float, forward: Floats, outward: Floats = zero) -> Floats:
        level = np.cos(outward)
        direction = [np.sin(outward), -level * np.cos(forward), level * np.sin(forward)]
        return np.asarray(length * np.stack(direction, axis=1), float)

    spine = angle["spine"]
    waist = -hanging(0.22, zero)
    neck = waist - hanging(0.2, -spine)
    points = [0 * waist, waist, neck, neck - hanging(0.27, -1.4 * spine)]
    for sign, side in ((-1, "left"), (1, "right")):
        thigh, arm = angle[f"{side}_hip"], angle[f"{side}_shoulder"] - spine
        shin = thigh - angle[f"{side}_knee"]
        hip = 0 * waist + (sign * 0.09, 0, 0)
        knee = hip + hanging(0.44, thigh, sign * angle["legs_out"])
        ankle = knee + hanging(0.43, shin, sign * angle["legs_out"])
        shoulder = neck - hanging(0.06, -spine) + (sign * 0.19, 0, 0)
        elbow = shoulder + hanging(0.29, arm, sign * angle["arms_out"])
        hand = elbow + hanging(0.32, arm + angle["elbows"], sign * angle["arms_out"])
        points += [hip, knee, ankle, ankle + hanging(0.14, shin + 1.3), shoulder, elbow, hand]

    body = np.stack(points, axis=1) * stature
    for first, second, turn in ((1, 2, angle["pitch"]), (1, 0, angle["roll"]), (2, 0, heading)):
        cos, sin = np.cos(turn)[:, None], np.sin(turn)[:, None]
        a, b = body[..., first].copy(), body[..., second].copy()
        body[..., first], body[..., second] = a * cos - b * sin, a * sin + b * cos
    bearing = [joint for joint in range(len(points)) if joint not in (9, 10, 16, 17)]  # not arms
    height = np.maximum(0.06 - body[:, bearing, 1].min(axis=1), place[:, 1])
    body += np.stack([place[:, 0], height, place[:, 2]], axis=1)[:, None]
    body[..., 1] = np.maximum(body[..., 1], 0.04)
    return body
