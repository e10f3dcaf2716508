"""Turns what `vision` reports of a still body into evidence."""

from dataclasses import replace

from penumbra.care import tuning
from penumbra.care.belief import Evidence, Reading, Surroundings
from penumbra.vision.bodies.scene import Body, Look
from penumbra.vision.checks.check import Check

# What a silhouette stands for, where no look can be had. Only trodden floor tells it from a sofa.
_LYING, _STANDING = Reading(0.97, floor=0.97), Reading(0.97, floor=0.05, upright=0.9)
_SOMETHING, _NOTHING = Reading(0.97, floor=0.35, upright=0.3), Reading(0.05)
_SLENDER = 2.0  # height over width


def is_telling(look: Look) -> bool:
    """In a poor picture, seeing nobody means nothing."""
    return look.clear or look.person >= 0.5


def look_at(body: Body) -> Look | None:
    """Its look, if that is of the body as it is now, and has not strayed to something beside it."""
    look = body.look
    is_of_it = look is not None and body.looks and look.box.shared_area(body.place)
    return look if look and is_of_it and is_telling(look) else None


def with_body(
    evidence: Evidence, body: Body, around: Surroundings, aspect: float, *, can_look: bool
) -> Evidence | None:
    """None while the body says nothing."""
    empty = body.filled is not None and body.filled < tuning.EMPTY
    unclear = body.look is not None and not is_telling(body.look)
    if looked := look_at(body):
        look = Reading(looked.person, looked.floor, looked.upright)
    elif empty:
        look = _NOTHING
    elif (unclear or not can_look) and (body.filled or 0) >= tuning.SOLID:
        tall = body.box.height > _SLENDER * body.box.width * aspect
        look = _LYING if around.wide and around.trodden else _STANDING if tall else _SOMETHING
    else:
        return None
    # A check is dropped when the body moves, but not because the node has started anew.
    is_same = not body.arrived and body.unchanged_since == body.since and look.person >= 0.5
    check = _of_check(body.check) if body.check else evidence.check if is_same else None
    return replace(evidence, look=look, check=check, empty=empty)


def _of_check(check: Check) -> Reading | None:
    furniture = check.bed + check.seated + 1e-9
    person = check.floor + furniture + check.upright
    if not check.clear and person < 0.5:
        return None
    shares = check.floor / person, check.upright / person, check.bed / furniture
    return Reading(min(person + check.screen, 1.0), *shares, check.screen)
