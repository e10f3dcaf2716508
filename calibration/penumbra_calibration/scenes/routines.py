"""What people do in a room on purpose."""

from collections.abc import Callable

from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.body import Pose

CHAIR_M = 0.47


def rest(actor: Actor, state: str, shortest_s: float = 0.6, longest_s: float = 2.5) -> None:
    seconds = actor.between(shortest_s, longest_s)
    if state != "lie" and seconds > 1.3 and actor.random.random() < 0.3:
        actor.gesture(state, seconds)
    else:
        actor.stay(state, seconds, actor.random.choice((0, 0.4, 1.5, 4)))


def sit_down(actor: Actor, seat: float = CHAIR_M) -> None:
    pace = actor.between(0.7, 2.2)  # the quickest is sitting down hard
    with actor.doing("sit_down"):
        turn = actor.between(-90, 90)
        actor.move(body.PERCHING, 0.55 * pace, ahead=-0.2, turn=turn)
        leaning = body.SEATED._replace(pitch=actor.between(-38, 10))
        actor.move(leaning, 0.45 * pace, ahead=-0.2, seat=seat, loose=5)


def stand_up(actor: Actor) -> None:
    pace = actor.between(0.9, 2.2)
    with actor.doing("stand_up"):
        actor.move(body.even(35, 120, 95, 30), 0.4 * pace, ahead=0.05, seat=CHAIR_M)
        actor.move(body.STANDING, 0.6 * pace, ahead=0.33, loose=3)


def sit(actor: Actor) -> None:
    sit_down(actor, actor.between(0.28, 0.55))
    rest(actor, "sit", 1, 3.5)
    if actor.random.random() < 0.3:
        with actor.doing("bend"):  # tying a shoe
            reaching = body.even(50, 138, 90, 80, spine=30)
            actor.move(reaching, actor.between(0.6, 1.2), seat=CHAIR_M)
            actor.move(reaching, actor.between(0.3, 1.5), seat=CHAIR_M)
            actor.move(body.SEATED, actor.between(0.7, 1.2), seat=CHAIR_M)
        rest(actor, "sit")
    stand_up(actor)


def bend(actor: Actor) -> None:
    poses = (body.STOOPING, body.STOOPING, body.SQUATTING, body.CROUCHING, body.HALF_KNEELING)
    pose = poses[actor.random.integers(len(poses))]
    with actor.doing("bend"):
        actor.move(pose, actor.between(0.6, 1.4), ahead=actor.between(-0.15, 0.3))
        actor.move(pose, actor.between(0.2, 1.0) ** 2 * 3.5, loose=5)
        actor.move(body.STANDING, actor.between(0.7, 1.5), ahead=0.1, loose=3)


def lying(actor: Actor) -> Pose:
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
                else lying(actor)._replace(pitch=20, roll=90)
            )
            actor.move(flat, 1.2 * pace, ahead=0.25)
        else:
            actor.move(body.SEATED_ON_FLOOR, 0.9 * pace, ahead=-0.3, turn=actor.between(-60, 60))
            actor.move(body.SEATED_ON_FLOOR, 0.4 * pace)
            actor.move(lying(actor), 1.3 * pace, ahead=-0.05)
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
                lying(actor)._replace(roll=0, pitch=-88), 0.45 * pace, turn=20 * way, seat=bed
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


def drop_onto_sofa(actor: Actor) -> None:
    seat = actor.between(0.35, 0.5)
    with actor.doing("sit_down"):
        actor.move(body.PERCHING, actor.between(0.45, 0.9), ahead=-0.2, turn=actor.between(-90, 90))
        slouched = body.even(-actor.between(10, 40), 65, actor.between(40, 85), 10, 50, spine=12)
        actor.move(slouched, actor.between(0.35, 0.7), ahead=-0.3, seat=seat)
    actor.stay("sit", actor.between(0.5, 1), fidget=4)
    rest(actor, "sit", 1.5, 3)


def snatch_up(actor: Actor) -> None:
    pose = (body.STOOPING, body.SQUATTING, body.CROUCHING)[actor.random.integers(3)]
    with actor.doing("bend"):
        actor.move(pose, actor.between(0.55, 1.0), ahead=actor.between(0, 0.4))
        actor.move(pose, actor.between(0.1, 0.6), loose=5)
        actor.move(body.STANDING, actor.between(0.6, 1.1), ahead=0.1, loose=3)
    rest(actor, "stand", 0.5, 1.5)


def work_at_floor(actor: Actor) -> None:
    """Goes down and stays there, as for a low cupboard."""
    poses = (body.SQUATTING, body.CROUCHING, body.HALF_KNEELING, body.STOOPING)
    with actor.doing("bend"):
        pose = poses[actor.random.integers(len(poses))]
        actor.move(pose, actor.between(0.9, 1.7), ahead=actor.between(-0.1, 0.3))
        for _ in range(3):
            actor.move(pose, actor.between(0.5, 1.0), loose=actor.between(2, 9))


def toss_in_bed(actor: Actor) -> None:
    bed = go_to_bed(actor)
    with actor.doing("lie"):
        for _ in range(3):
            pose = actor.pose._replace(
                left_hip=actor.between(0, 90), left_knee=actor.between(0, 110)
            )
            actor.move(
                pose, actor.between(0.5, 1.2), turn=actor.between(-15, 15), seat=bed, loose=12
            )
    rest(actor, "lie", 1, 2)


def busy_hands(actor: Actor) -> None:
    sit_down(actor)
    for _ in range(2):
        actor.stay("sit", actor.between(0.5, 2.5), fidget=0.3)
        actor.gesture("sit", actor.between(1.5, 3))


DAILY: dict[Callable[[Actor], None], float] = {sit: 3, bend: 3, lie_on_floor: 2.5, nap: 1.5}
#: Much like falls. Nothing can follow them, since they do not all end standing.
LOOK_ALIKES: dict[Callable[[Actor], None], float] = {
    drop_onto_sofa: 3,
    snatch_up: 2,
    work_at_floor: 2,
    toss_in_bed: 1,
    busy_hands: 1,
}
