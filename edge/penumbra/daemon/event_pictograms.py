"""Works out what an event's pictogram may say, from what `care` knows at that moment."""

from penumbra.care.zones import rest_zone_at
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.pipeline import Result
from penumbra.thumbnails.pictogram import Finding, Outline, Pictogram, cell_at
from penumbra.vision.bodies.scene import Body

_JUST_NOW_S = 0.5
_NOT_FLOOR = 0.25  # well under half, since walked floor doubles the odds
_STILL_DOWN_S = 6.0  # the longest gap between looks at someone who moves there, and its answer


def pictogram_of(event: Event, now: Result) -> Pictogram:
    """Never more than the event says, and no posture that is not seen now."""
    finding, box = _about_a_place(event, now) or _about_the_resident(now)
    return pictogram_at(finding, box, now)


def pictogram_at(finding: Finding, box: Box | None, now: Result) -> Pictogram:
    """Reduce a box to one cell, and add the zones."""
    aspect = now.observation.aspect
    if now.moved:  # neither the zones nor an earlier place fit the picture
        return Pictogram(finding, None, (), aspect)
    outlines = tuple(Outline(z.name, z.kind, z.polygon) for z in now.settings.zones)
    if box is None:
        return Pictogram(finding, None, outlines, aspect)
    # The middle of someone upright would tell how tall they are.
    may_stand = finding == "upright" or (
        finding not in ("on_floor", "on_furniture") and box.height > box.width * aspect
    )
    point = (box.centre[0], box.bottom) if may_stand else box.centre
    return Pictogram(finding, cell_at(point), outlines, aspect)


def finding_of(body: Body, posture: str | None, now: Result) -> Finding:
    """`posture` is a name from `RoomView`.

    Whether a look takes someone for standing or sitting depends on their build and clothes. So
    the two are one finding, unless the shape or a rest zone shows that they are on furniture.
    """
    if posture == "on_floor":
        return "on_floor"
    look, box = body.look, body.box
    off_floor = posture is None and look and look.person >= 0.5 and look.floor < _NOT_FLOOR
    is_tall = box.height > box.width * now.observation.aspect
    if posture == "on_furniture":
        in_zone = not now.moved and rest_zone_at(now.settings.zones, box.centre)
        return "upright" if is_tall and not in_zone else "on_furniture"
    return "upright" if posture == "upright" or (off_floor and is_tall) else "cannot_tell"


def _about_a_place(event: Event, now: Result) -> tuple[Finding, Box | None] | None:
    """For a fall, or someone who was found down."""
    box = now.view.places.get(event.details.get("incident", ""))
    if event.event_type == "fall_suspected":
        return "possible_fall", box
    if evidence := event.details.get("evidence"):
        return "on_floor" if evidence == "on_floor" else "cannot_tell", box
    return None


def _about_the_resident(now: Result) -> tuple[Finding, Box | None]:
    status, seen = now.status, now.observation
    box = now.view.last_seen
    if status.blind or now.paused or not seen.trusted:
        return "cannot_tell", box
    if status.place.state in ("out_of_view", "elsewhere"):
        return "out_of_view", box
    if box is None:
        return "cannot_tell", None
    up_t = status.up_t
    if up_t is not None and now.t - up_t < _JUST_NOW_S:
        return "upright", box
    for body, posture in sorted(now.view.bodies, key=lambda each: each[1] != "on_floor"):
        finding = finding_of(body, posture, now)
        if body.is_at(box) and finding != "cannot_tell" and _holds(body, finding, now.t):
            return finding, body.box
    return "cannot_tell", box


def _holds(body: Body, finding: Finding, now: float) -> bool:
    """A look is out of date once the body has changed. But whoever is down may struggle."""
    if body.looks or not body.look:
        return True
    return finding == "on_floor" and now - body.look.t < _STILL_DOWN_S
