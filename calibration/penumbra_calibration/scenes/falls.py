"""The ways in which people fall. A pace of 1 takes about a second."""

from collections.abc import Callable

from penumbra.recognition.observation import FALL
from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.body import Pose
from penumbra_calibration.scenes.routines import CHAIR_M, go_to_bed, lying, rest, sit_down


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
    _land(actor, body.RECLINING if sits else lying(actor)._replace(roll=0, pitch=-90))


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
            actor.move(tipping, 0.65 * pace, aside=0.1 * way, seat=CHAIR_M)
            actor.move(flat, 0.45 * pace, aside=0.5 * way, ahead=0.15)
        else:
            flat = body.ON_FRONT
            slumped = body.even(45, 120, 90, 60, spine=20)
            actor.move(slumped, 0.6 * pace, ahead=actor.between(0.05, 0.3), seat=CHAIR_M)
            actor.move(flat, 0.6 * pace, ahead=0.7, turn=actor.between(-45, 45))
    _land(actor, flat)


def fall_onto_bed(actor: Actor, pace: float) -> None:
    bed = actor.between(0.3, 0.6)
    flat, way = (body.ON_FRONT, 1) if actor.random.random() < 0.5 else (lying(actor), -1)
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


def stumble(actor: Actor, pace: float) -> None:
    """Runs after the lost balance, and goes down over the knees."""
    with actor.doing("walk"):
        lurch = Pose(22, 0, 12, 5, 55, 45, 25, 45, 60, 25)
        actor.move(lurch, 0.35 * pace, ahead=actor.between(0.2, 0.6), loose=9)
    low = (body.ON_FRONT, body.even(88, 70, 110, 120, 70), lying(actor)._replace(pitch=30, roll=90))
    end = low[actor.random.integers(len(low))]
    with actor.doing(FALL):
        actor.move(body.even(45, 75, 90, 70), 0.4 * pace, ahead=actor.between(0.2, 0.6))
        actor.move(end, 0.45 * pace, ahead=actor.between(0.2, 0.6), turn=actor.between(-40, 40))
    _land(actor, end)


def crumple_backwards(actor: Actor, pace: float) -> None:
    """The knees give way, the seat hits the floor, and the legs fly up."""
    with actor.doing(FALL):
        actor.move(body.even(25, 105, 110, 35), 0.5 * pace, ahead=-0.1, turn=actor.between(-40, 40))
        actor.move(body.even(-20, 115, 80, 10), 0.22 * pace, ahead=-0.35)
        rolled = body.even(-actor.between(45, 95), actor.between(60, 115), 60, 10)
        actor.move(rolled, 0.3 * pace, ahead=-0.15)
    ends = (body.SEATED_ON_FLOOR, body.RECLINING, body.ON_BACK, body.even(-90, 55, 110, 0))
    _land(actor, ends[actor.random.integers(len(ends))])


def fall_while_rising(actor: Actor, pace: float) -> None:
    sit_down(actor)
    rest(actor, "sit", 1, 2)
    with actor.doing("stand_up"):
        actor.move(body.PERCHING, actor.between(0.7, 1.2), ahead=0.15)
        actor.move(body.even(20, 40, 30, 20), actor.between(0.4, 0.9), ahead=0.15)
    (fall_sideways if actor.random.random() < 0.5 else collapse)(actor, pace)


FALLS: dict[Callable[[Actor, float], None], float] = {
    fall_forwards: 2.5,
    stumble: 2,
    fall_backwards: 2,
    crumple_backwards: 2,
    fall_sideways: 2,
    topple_while_bent: 0.8,
    collapse: 1.5,
    fall_off_chair: 2.5,
    fall_while_rising: 0.5,
    fall_onto_bed: 0.7,
    roll_off_bed: 1.2,
}
