"""What people do in a room, and the ways in which they fall."""

from collections.abc import Callable

from penumbra.recognition.observation import FALL
from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.body import Pose

_CHAIR_M = 0.47


def rest(actor: Actor, state: str, shortest_s: float = 0.6, longest_s: float = 2.5) -> None:
    seconds = actor.between(shortest_s, longest_s)
    if state != "lie" and seconds > 1.3 and actor.random.random() < 0.3:
        actor.gesture(state, seconds)
    else:
        actor.stay(state, seconds, actor.random.choice((0, 0.4, 1.5, 4)))


def sit_down(actor: Actor, seat: float = _CHAIR_M) -> None:
    pace = actor.between(0.7, 2.2)  # the quickest is sitting down hard
    with actor.doing("sit_down"):
        turn = actor.between(-90, 90)
        actor.move(body.PERCHING, 0.55 * pace, ahead=-0.2, turn=turn)
        leaning = body.SEATED._replace(pitch=actor.between(-38, 10))
        actor.move(leaning, 0.45 * pace, ahead=-0.2, seat=seat, loose=5)


def stand_up(actor: Actor) -> None:
    pace = actor.between(0.9, 2.2)
    with actor.doing("stand_up"):
        actor.move(body.even(35, 120, 95, 30), 0.4 * pace, ahead=0.05, seat=_CHAIR_M)
        actor.move(body.STANDING, 0.6 * pace, ahead=0.33, loose=3)


def sit(actor: Actor) -> None:
    sit_down(actor, actor.between(0.28, 0.55))
    rest(actor, "sit", 1, 3.5)
    if actor.random.random() < 0.3:
        with actor.doing("bend"):  # tying a shoe
            reaching = body.even(50, 138, 90, 80, spine=30)
            actor.move(reaching, actor.between(0.6, 1.2), seat=_CHAIR_M)
            actor.move(reaching, actor.between(0.3, 1.5), seat=_CHAIR_M)
            actor.move(body.SEATED, actor.between(0.7, 1.2), seat=_CHAIR_M)
        rest(actor, "sit")
    stand_up(actor)


def bend(actor: Actor) -> None:
    poses = (body.STOOPING, body.STOOPING, body.SQUATTING, body.CROUCHING, body.HALF_KNEELING)
    pose = poses[actor.random.integers(len(poses))]
    with actor.doing("bend"):
        actor.move(pose, actor.between(0.6, 1.4), ahead=actor.between(-0.15, 0.3))
        actor.move(pose, actor.between(0.2, 1.0) ** 2 * 3.5, loose=5)
        actor.move(body.STANDING, actor.between(0.7, 1.5), ahead=0.1, loose=3)


def _lying(actor: Actor) -> Pose:
    knees = actor.between(0, 1) ** 2
    poses = (
        body.even(-90, 55 * knees, 110 * knees, 0),
        body.ON_SIDE._replace(roll=90 * actor.either_way()),
    )
    return poses[int(actor.random.random() < 0.35)]


def lie_on_floor(actor: Actor) -> None:
    pace = actor.between(0.85, 1.7)
    with actor.doing("lie_down"):
        lows = (body.SQUATTING, body.CROUCHING, body.HALF_KNEELING, body.STOOPING)
        low = lows[actor.random.integers(len(lows))]
        actor.move(low, actor.between(0.7, 1.6), ahead=0.15)
        actor.move(low, actor.between(0.1, 1.0), ahead=0.05)
        if actor.random.random() < 0.45:
            actor.move(body.ON_ALL_FOURS, 0.9 * pace, ahead=0.2)
            actor.move(body.ON_ALL_FOURS, 0.4 * pace, ahead=0.15)
            flat = (
                body.ON_FRONT
                if actor.random.random() < 0.6
                else _lying(actor)._replace(pitch=20, roll=90)
            )
            actor.move(flat, 1.2 * pace, ahead=0.25)
        else:
            actor.move(body.SEATED_ON_FLOOR, 0.9 * pace, ahead=-0.3, turn=actor.between(-60, 60))
            actor.move(body.SEATED_ON_FLOOR, 0.4 * pace)
            actor.move(_lying(actor), 1.3 * pace, ahead=-0.05)
    rest(actor, "lie", 1.5, 4)
    get_up(actor)


def get_up(actor: Actor) -> None:
    pace = actor.between(0.7, 1.6)
    with actor.doing("get_up"):
        actor.move(body.ON_ALL_FOURS if actor.face_down else body.SEATED_ON_FLOOR, 1.2 * pace)
        low = body.SQUATTING if actor.random.random() < 0.5 else body.HALF_KNEELING
        actor.move(low, 1.1 * pace, ahead=0.2, turn=actor.between(-50, 50))
        actor.move(body.STANDING, 1.1 * pace, ahead=0.15, loose=3)


def go_to_bed(actor: Actor) -> float:
    """Returns the height of the pelvis on the bed."""
    bed = actor.between(0.5, 0.7)
    sit_down(actor, bed)
    rest(actor, "sit", 0.2, 1.5)
    pace, way = actor.between(1.5, 3.5), actor.either_way()
    with actor.doing("lie_down"):
        if actor.random.random() < 0.6:
            actor.move(body.RECLINING, 0.55 * pace, ahead=-0.2, turn=70 * way, seat=bed)
            actor.move(
                _lying(actor)._replace(roll=0, pitch=-88), 0.45 * pace, turn=20 * way, seat=bed
            )
        else:
            actor.move(body.ON_SIDE._replace(roll=88 * way), pace, ahead=-0.2, seat=bed)
    rest(actor, "lie", 1.5, 3)
    return bed


def nap(actor: Actor) -> None:
    bed = go_to_bed(actor)
    with actor.doing("get_up"):
        turn = actor.between(-90, 90)
        actor.move(body.SEATED, actor.between(1.4, 3), ahead=0.2, turn=turn, seat=bed)
    rest(actor, "sit", 0.3, 1.5)
    stand_up(actor)


def _land(actor: Actor, pose: Pose) -> None:
    """Limbs go on moving after the trunk has stopped."""
    with actor.doing("lie"):
        actor.move(pose, actor.between(0.3, 0.9), loose=9)
        if actor.random.random() < 0.35:  # trying to move
            actor.move(pose, actor.between(0.5, 1.0), turn=actor.between(-20, 20), loose=14)
    rest(actor, "lie", 2, 3.5)


def fall_forwards(actor: Actor, pace: float) -> None:
    with actor.doing(FALL):
        lunge = Pose(28, 0, 10, 55, 10, 45, 25, 60, 50, 25)
        actor.move(lunge, 0.5 * pace, ahead=actor.between(0.15, 0.6), loose=9)
        if actor.random.random() < 0.5:
            actor.move(body.even(62, 65, 85, 85), 0.3 * pace, ahead=0.3)
        flat = body.ON_FRONT if actor.random.random() < 0.8 else body.even(85, 65, 70, 120, 70)
        actor.move(flat, 0.42 * pace, ahead=actor.between(0.3, 0.6), turn=actor.between(-30, 30))
    _land(actor, flat)


def fall_backwards(actor: Actor, pace: float) -> None:
    with actor.doing(FALL):
        actor.move(body.even(-8, 30, 45, 40), 0.45 * pace, ahead=-actor.between(0.1, 0.45), loose=9)
        actor.move(body.even(-25, 95, 70, 20), 0.33 * pace, ahead=-0.4)
        sits = actor.random.random() < 0.15
        thrown = body.RECLINING if sits else body.even(-88, actor.between(15, 75), 45, 40)
        actor.move(thrown, 0.32 * pace, ahead=-0.15, turn=actor.between(-30, 30))
    _land(actor, body.RECLINING if sits else _lying(actor)._replace(roll=0, pitch=-90))


def fall_sideways(actor: Actor, pace: float) -> None:
    way = actor.either_way()
    flat = body.ON_SIDE._replace(roll=90 * way)
    with actor.doing(FALL):
        tipping = body.even(8, 25, 35, 25)._replace(roll=22 * way, arms_out=35)
        actor.move(tipping, 0.55 * pace, aside=0.25 * way, loose=9)
        actor.move(flat, 0.5 * pace, aside=actor.between(0.3, 0.7) * way)
    _land(actor, flat)


def topple_while_bent(actor: Actor, pace: float) -> None:
    with actor.doing("bend"):
        actor.move(body.STOOPING._replace(pitch=45, left_hip=55, right_hip=55), actor.between(1, 2))
    (fall_backwards if actor.random.random() < 0.5 else fall_sideways)(actor, pace)


def collapse(actor: Actor, pace: float) -> None:
    way = actor.either_way()
    flat = body.ON_FRONT if actor.random.random() < 0.4 else body.ON_SIDE._replace(roll=90 * way)
    with actor.doing(FALL):
        buckled = body.KNEELING if actor.random.random() < 0.5 else body.SQUATTING
        actor.move(buckled, 0.6 * pace, ahead=0.15)
        actor.move(flat, 0.6 * pace, ahead=0.3, aside=0.25 * way)
    _land(actor, flat)


def fall_off_chair(actor: Actor, pace: float) -> None:
    sit_down(actor)
    rest(actor, "sit", 1.5, 4)
    way = actor.either_way()
    with actor.doing(FALL):
        if actor.random.random() < 0.5:
            flat = body.ON_SIDE._replace(roll=90 * way)
            tipping = body.SEATED._replace(pitch=15, roll=30 * way)
            actor.move(tipping, 0.65 * pace, aside=0.1 * way, seat=_CHAIR_M)
            actor.move(flat, 0.45 * pace, aside=0.5 * way, ahead=0.15)
        else:
            flat = body.ON_FRONT
            slumped = body.even(45, 120, 90, 60, spine=20)
            actor.move(slumped, 0.6 * pace, ahead=actor.between(0.05, 0.3), seat=_CHAIR_M)
            actor.move(flat, 0.6 * pace, ahead=0.7, turn=actor.between(-45, 45))
    _land(actor, flat)


def fall_onto_bed(actor: Actor, pace: float) -> None:
    bed = actor.between(0.3, 0.6)
    flat, way = (body.ON_FRONT, 1) if actor.random.random() < 0.5 else (_lying(actor), -1)
    with actor.doing(FALL):
        actor.move(body.even(20 * way, 25, 30, 50), 0.5 * pace, ahead=0.3 * way, loose=9)
        actor.move(flat, 0.45 * pace, ahead=0.5 * way, turn=actor.between(-30, 30), seat=bed)
    with actor.doing("lie"):
        actor.move(flat, actor.between(0.3, 0.9), seat=bed, loose=9)
    rest(actor, "lie", 2, 3.5)


def roll_off_bed(actor: Actor, pace: float) -> None:
    bed = go_to_bed(actor)
    pose = actor.pose
    on_side = abs(pose.roll) > 45
    ahead, aside = (0.35, 0.0) if on_side else (0.0, 0.35 * actor.either_way())
    with actor.doing(FALL):
        actor.move(pose, 0.7 * pace, ahead=ahead, aside=aside, seat=bed, loose=10)
        actor.move(pose, 0.4, ahead=ahead, aside=aside, loose=10)
    _land(actor, pose)


DAILY: dict[Callable[[Actor], None], float] = {sit: 3, bend: 3, lie_on_floor: 2, nap: 1.5}
FALLS: dict[Callable[[Actor, float], None], float] = {
    fall_forwards: 3,
    fall_backwards: 2.5,
    fall_sideways: 2,
    topple_while_bent: 0.8,
    collapse: 1.5,
    fall_off_chair: 2.5,
    fall_onto_bed: 0.7,
    roll_off_bed: 0.9,
}
