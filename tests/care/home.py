"""A scripted flat, and what its resident, a visitor and a cat can do in it."""

from penumbra.common.geometry import Box
from penumbra.settings import RemoteSettings
from tests.care.room import Room, a_walk, lying, moving, seated, standing, strip

BATHROOM, BED, CHAIR, HERE, FRONT_DOOR = 0.07, 0.27, 0.66, 0.48, 0.92
STILL_S, BATHROOM_S, UNSEEN_S = 600, 1200, 7200
ZONES = [
    {"name": "bathroom", "kind": "exit", "polygon": strip(0, 0.14), "limit_s": BATHROOM_S},
    {"name": "bed", "kind": "rest", "polygon": strip(0.16, 0.38), "up_by": "09:00"},
    {"name": "front door", "kind": "front_door", "polygon": strip(0.85, 1)},
]
VISITOR, CAT, HEADLIGHTS = 7, 2, 5


def a_flat(hour=12, *, checks=True, **changes):
    values = {"inactivity_after_s": STILL_S, "unseen_after_s": UNSEEN_S, "zones": ZONES} | changes
    room = Room(RemoteSettings(**values), hour=hour, checks=checks)
    room.no_people |= {CAT, HEADLIGHTS}
    return room


def goes_to(room, x, start=None):
    room.holds(None).see(a_walk(start or (0.45 if x >= CHAIR else 0.7), x))
    if x in (BED, CHAIR):
        what, box = ("bed", lying(x)) if x == BED else ("furniture", seated(x))
        room.see(moving([box] * 10, label="sit_down")).holds(what, box)
    return room.wait(5)


def fallen(what="floor", confidence=0.9, room=None, **body):
    room = (room or Room()).see(a_walk(0.2, HERE))
    return room.falls(HERE, confidence).holds(what, lying(HERE), **body)


def gets_up(room, to=0.8):
    room.holds("floor")  # they stir
    room.see(moving([lying(HERE)] * 5 + [standing(HERE)] * 5, label="get_up"))
    return room.holds(None).see(a_walk(HERE, to))


def visitor_comes(room, x):
    """By the front door, to stand there."""
    room.see(a_walk(FRONT_DOOR, x, track=VISITOR))
    return room.holds("upright", standing(x), who="visitor").wait(5)


def visitor_goes(room, x):
    return room.holds(None, who="visitor").see(a_walk(x, FRONT_DOOR, track=VISITOR)).wait(6)


def cat_crosses(room):
    boxes = [Box(n / 40, 0.75, n / 40 + 0.12, 0.85) for n in range(35)]
    return room.see(moving(boxes, track=CAT, label="walk", upright=1)).wait(2)
