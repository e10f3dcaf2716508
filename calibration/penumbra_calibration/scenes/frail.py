"""How frail people fall, and the slow things that they do on purpose.

Most of their falls begin with a lost balance that lasts, go backwards or sideways with a turn,
are slowed by a hand on a frame or a wall, and end sitting on the floor as often as lying.
"""

from collections.abc import Callable

from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import UNSCORED
from penumbra_calibration.scenes import body, routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.body import Pose
from penumbra_calibration.scenes.routines import CHAIR_M, lying, rest

_LEGS_OUT = body.even(-12, 82, 18, -20, spine=18)  # sitting on the floor
_HOLDING_ON = body.even(-18, 88, 45, 110, 10, spine=15)


def _one_of(actor: Actor, *poses: Pose) -> Pose:
    return poses[actor.random.integers(len(poses))]


def _stay_down(actor: Actor, pose: Pose) -> None:
    with actor.doing("lie"):
        actor.move(pose, actor.between(0.4, 0.9), loose=actor.between(3, 9))
    actor.stay("lie", actor.between(1.3, 2), actor.random.choice((0, 0.4, 1.5, 4)))


def _land_seated(actor: Actor, pace: float, ahead: float, aside: float = 0) -> None:
    """Ends a fall on the buttocks. The trunk may go on to the floor."""
    seated = _one_of(actor, _LEGS_OUT, _HOLDING_ON, body.SEATED_ON_FLOOR, body.RECLINING)
    end = seated
    with actor.doing(FALL):
        turn = actor.between(-45, 45)
        sinking = body.even(actor.between(0, 30), 75, 75, actor.between(20, 90), spine=15)
        actor.move(sinking, 0.5 * pace, ahead=0.5 * ahead, aside=aside / 2, turn=turn)
        actor.move(seated, 0.35 * pace, ahead=0.5 * ahead, aside=aside / 2, turn=turn / 2)
        if actor.random.random() < 0.5:
            end = lying(actor)
            actor.move(end, actor.between(0.3, 0.6), ahead=-0.1, loose=10)
    _stay_down(actor, end)


def _sway(actor: Actor, ahead: float, aside: float) -> None:
    """A few short steps after a balance that is already lost."""
    with actor.doing(UNSCORED):
        for step in range(actor.random.integers(1, 5)):
            hips = (28, -8) if step % 2 else (-8, 28)
            pose = Pose(25 * ahead, 35 * aside, 15, *hips, 20, 20, 40, 40, actor.between(10, 50))
            actor.move(
                pose,
                actor.between(0.25, 0.5),
                ahead=ahead,
                aside=aside,
                turn=actor.between(-25, 25),
            )


def sit_down_on_nothing(actor: Actor, pace: float) -> None:
    """Tips backwards, or misses the chair."""
    if actor.random.random() < 0.5:
        _sway(actor, -actor.between(0.08, 0.25), 0)
    _land_seated(actor, pace, -actor.between(0.4, 0.9))


def stagger(actor: Actor, pace: float) -> None:
    way = actor.either_way()
    _sway(actor, actor.between(-0.15, 0.15), way * actor.between(0.1, 0.28))
    if actor.random.random() < 0.4:
        _land_seated(actor, pace, -0.3, 0.6 * way)
        return
    flat = _one_of(actor, body.ON_SIDE._replace(roll=actor.between(55, 90) * way), body.ON_BACK)
    with actor.doing(FALL):
        tipping = body.even(12, 45, 55, 50, spine=15)._replace(roll=28 * way, arms_out=30)
        actor.move(tipping, 0.5 * pace, aside=0.25 * way, turn=actor.between(-40, 40))
        actor.move(flat, 0.45 * pace, aside=0.45 * way, turn=actor.between(-40, 40))
    _stay_down(actor, flat)


def topple_stiffly(actor: Actor, pace: float) -> None:
    """Like a plank, in any direction, often out of a turn."""
    pitch, roll = ((-1, 0), (-1, 0), (0, 1), (0, -1), (1, 0))[actor.random.integers(5)]
    with actor.doing(UNSCORED):
        leaning = Pose(8 * pitch, 8 * roll, 12)
        actor.move(leaning, actor.between(0.4, 1.2), turn=actor.between(-100, 100), loose=3)
    with actor.doing(FALL):
        for degrees, seconds, metres in ((32, 0.5, 0.35), (88, 0.35, 0.5)):
            pose = body.even(degrees * pitch, 22, 25, 40, spine=10)._replace(roll=degrees * roll)
            actor.move(pose, seconds * pace, ahead=metres * pitch, aside=metres * roll)
    _stay_down(actor, pose)


def sink_holding_on(actor: Actor, pace: float) -> None:
    """The legs give way while the hands keep hold of something."""
    way = actor.either_way()
    end = _one_of(
        actor,
        _HOLDING_ON,
        body.ON_SIDE._replace(roll=actor.between(50, 90) * way),
        body.even(85, 60, 80, 120, 60),
    )
    with actor.doing(FALL):
        actor.move(body.even(22, 55, 65, 75, spine=20), 0.5 * pace, ahead=-0.05, loose=5)
        low = _one_of(actor, body.even(25, 45, 115, 110, spine=20), body.SQUATTING)
        actor.move(low, 0.4 * pace, aside=0.1 * way, turn=actor.between(-40, 40))
        actor.move(end, 0.45 * pace, ahead=actor.between(-0.3, 0.2), aside=0.3 * way)
    _stay_down(actor, end)


def slide_down_wall(actor: Actor, pace: float) -> None:
    with actor.doing(UNSCORED):
        actor.move(body.even(-10, 5, 12, 0, spine=10), actor.between(0.4, 1), ahead=-0.25, loose=3)
    with actor.doing(FALL):
        actor.move(body.even(-8, 55, 75, 5, spine=12), 0.7 * pace, loose=4)
        actor.move(_LEGS_OUT._replace(left_knee=60, left_hip=110), 0.5 * pace, loose=5)
    _stay_down(actor, _one_of(actor, _LEGS_OUT, _LEGS_OUT._replace(roll=40 * actor.either_way())))


def slide_off_seat(actor: Actor, pace: float) -> None:
    """Off the front of a chair, a wheelchair or the edge of a bed."""
    seat = actor.between(CHAIR_M, 0.68)
    with actor.doing("sit"):
        slouched = body.even(-actor.between(0, 35), 60, 60, -15, 50, spine=15)
        actor.move(slouched, actor.between(0.8, 1.8), ahead=0.15, seat=seat, loose=4)
    end = _one_of(actor, _LEGS_OUT, body.RECLINING, body.SEATED_ON_FLOOR, lying(actor))
    with actor.doing(FALL):
        actor.move(slouched, 0.4 * pace, ahead=0.15, seat=seat - 0.08, loose=5)
        actor.move(end, 0.55 * pace, ahead=0.3, turn=actor.between(-30, 30))
    _stay_down(actor, end)


def tip_out_of_seat(actor: Actor, pace: float) -> None:
    """While reaching for something."""
    way = actor.either_way() * (actor.random.random() < 0.5)
    with actor.doing(UNSCORED):
        reaching = body.even(35, 120, 90, 75, spine=25)._replace(roll=22 * way)
        actor.move(reaching, actor.between(0.8, 1.6), ahead=0.08, seat=CHAIR_M)
    end = body.ON_SIDE._replace(roll=90 * way) if way else body.even(85, 55, 70, 120, 70)
    with actor.doing(FALL):
        tipping = body.even(55, 115, 105, 90, spine=20)._replace(roll=35 * way)
        actor.move(tipping, 0.45 * pace, ahead=0.2, aside=0.15 * way, seat=0.4)
        actor.move(end, 0.45 * pace, ahead=0.4, aside=0.4 * way, turn=actor.between(-40, 40))
    _stay_down(actor, end)


def _half_rise(actor: Actor) -> None:
    with actor.doing("stand_up"):
        actor.move(body.even(35, 120, 95, 30), actor.between(0.6, 1.2), ahead=0.05, seat=CHAIR_M)
        actor.move(body.even(30, 55, 40, 40, spine=15), actor.between(0.7, 1.4), ahead=0.25)


def fail_to_rise(actor: Actor, pace: float) -> None:
    _half_rise(actor)
    (stagger, sink_holding_on, sit_down_on_nothing)[actor.random.integers(3)](actor, pace)


def catch_balance(actor: Actor) -> None:
    _sway(actor, actor.between(-0.2, 0.2), actor.between(-0.25, 0.25))
    with actor.doing("stand"):
        actor.move(body.STANDING._replace(spine=15), actor.between(0.6, 1.2), loose=3)
    rest(actor, "stand", 1.5, 2.5)


def lower_into_chair(actor: Actor) -> None:
    """Turns, feels for the arms, and drops the last of the way."""
    with actor.doing("stand"):
        actor.move(Pose(spine=18), actor.between(0.8, 1.8), turn=actor.between(-150, 150), loose=3)
    with actor.doing("sit_down"):
        actor.move(body.even(35, 75, 50, -10, 40, spine=18), actor.between(0.7, 1.6), ahead=-0.15)
        seated = body.SEATED._replace(pitch=actor.between(-25, 10))
        seat = actor.between(0.45, 0.62)
        actor.move(seated, actor.between(0.4, 1.0), ahead=-0.22, seat=seat, loose=4)
    rest(actor, "sit", 1.5, 3)


def swing_arms(actor: Actor, state: str = "stand", seat: float = 0) -> None:
    """Raises the arms and lets them drop, with all else still."""
    resting = actor.pose
    for _ in range(2):
        lift, other = actor.between(70, 175), actor.random.random() < 0.7
        raised = resting._replace(left_shoulder=lift, right_shoulder=lift * other)
        if actor.random.random() < 0.5:
            raised = resting._replace(arms_out=lift)
        for pose in (raised, resting):
            with actor.doing(state):
                actor.move(pose, actor.between(0.4, 1.3), seat=seat, loose=0.4)
            actor.stay(state, actor.between(0.1, 1.8), fidget=actor.between(0, 0.5))


def drop_back_into_seat(actor: Actor) -> None:
    _half_rise(actor)
    with actor.doing("sit_down"):
        actor.move(body.SEATED, actor.between(0.6, 1.1), ahead=-0.3, seat=CHAIR_M, loose=4)
    rest(actor, "sit", 1.5, 2.5)


def reach_from_seat(actor: Actor) -> None:
    with actor.doing("bend"):
        reaching = body.even(actor.between(30, 55), 135, 90, 80, spine=30)
        for pose in (reaching, reaching, body.SEATED):
            actor.move(pose, actor.between(0.6, 1.4), seat=CHAIR_M, loose=4)
    rest(actor, "sit", 1, 2)


def swing_arms_seated(actor: Actor) -> None:
    swing_arms(actor, "sit", CHAIR_M)


def rise(actor: Actor) -> None:
    routines.stand_up(actor)
    rest(actor, "stand", 1.5, 2.5)


#: By how often they are drawn.
FALLS_FROM_FEET: dict[Callable[[Actor, float], None], float] = {
    sit_down_on_nothing: 3,
    stagger: 3,
    topple_stiffly: 2,
    sink_holding_on: 2,
    slide_down_wall: 0.8,
}
FALLS_FROM_SEAT: dict[Callable[[Actor, float], None], float] = {
    slide_off_seat: 2,
    tip_out_of_seat: 1.5,
    fail_to_rise: 2,
}
ON_FEET: dict[Callable[[Actor], None], float] = {
    lower_into_chair: 4,
    swing_arms: 3,
    catch_balance: 1,
    routines.snatch_up: 1.5,
    routines.drop_onto_sofa: 1,
}
IN_SEAT: dict[Callable[[Actor], None], float] = {
    rise: 2,
    drop_back_into_seat: 1,
    reach_from_seat: 1,
    swing_arms_seated: 1,
}
