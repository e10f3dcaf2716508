"""Works out what an event's pictogram may say, from what `care` knows at that moment."""

from penumbra.events import Event
from penumbra.geometry import Box
from penumbra.pipeline import Pipeline
from penumbra.privacy.thumbnail_pictogram import Finding, Outline, Pictogram, cell_at

#: The postures of `RoomView` that have a figure.
POSTURES: dict[str | None, Finding] = {
    "on_floor": "on_floor",
    "on_furniture": "on_furniture",
    "upright": "upright",
}
_JUST_NOW_S = 0.5


def pictogram_of(event: Event, pipeline: Pipeline) -> Pictogram:
    """Never more than the event says, and no posture that is not seen now."""
    finding, box = _about_a_place(event, pipeline) or _about_the_resident(pipeline)
    return pictogram_at(finding, box, pipeline)


def pictogram_at(finding: Finding, box: Box | None, pipeline: Pipeline) -> Pictogram:
    """Reduce a box to one cell, and add the zones."""
    aspect = pipeline.observation.aspect
    if pipeline.moved:  # neither the zones nor an earlier place fit the picture
        return Pictogram(finding, None, (), aspect)
    outlines = tuple(Outline(z.name, z.kind, z.polygon) for z in pipeline.settings.zones)
    if box is None:
        return Pictogram(finding, None, outlines, aspect)
    # The middle of someone upright would tell how tall they are.
    may_stand = finding not in ("on_floor", "on_furniture") and box.height > box.width * aspect
    point = (box.centre[0], box.bottom) if may_stand else box.centre
    return Pictogram(finding, cell_at(point), outlines, aspect)


def _about_a_place(event: Event, pipeline: Pipeline) -> tuple[Finding, Box | None] | None:
    """For a fall, or someone who was found down."""
    box = pipeline.care.place_of(event.details.get("incident", ""))
    if event.event_type == "fall_suspected":
        return "possible_fall", box
    if evidence := event.details.get("evidence"):
        return "on_floor" if evidence == "on_floor" else "cannot_tell", box
    return None


def _about_the_resident(pipeline: Pipeline) -> tuple[Finding, Box | None]:
    care, seen = pipeline.care, pipeline.observation
    box = care.last_seen
    if care.status.blind or pipeline.paused or not seen.trusted:
        return "cannot_tell", box
    if care.status.place.state in ("out_of_view", "elsewhere"):
        return "out_of_view", box
    if box is None:
        return "cannot_tell", None
    up_t = care.status.up_t
    if up_t is not None and pipeline.now - up_t < _JUST_NOW_S:
        return "upright", box
    for body, posture in care.view.bodies:
        # A look is out of date once the body has changed.
        if body.is_at(box) and posture in POSTURES and (body.looks or not body.look):
            return POSTURES[posture], body.box
    return "cannot_tell", box
