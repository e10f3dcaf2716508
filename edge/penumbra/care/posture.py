"""What a still body is, from its looks or, without those, from its silhouette and the floor."""

from dataclasses import dataclass

from penumbra.care.floor import Floor
from penumbra.vision.bodies.scene import Body

_SOLID = 0.3  # of its box
_WALKED_ODDS = 2.0


@dataclass(frozen=True)
class Posture:
    """The chances of a person, and of each posture given one. Those add up to at most 1."""

    t: float
    person: float
    floor: float = 0.0
    furniture: float = 0.0
    upright: float = 0.0
    looked: bool = False  #: by the encoder, at a clear picture or at somebody

    @property
    def down(self) -> float:
        return self.person * self.floor

    @property
    def name(self) -> str | None:
        """`nobody`, `on_floor`, `on_furniture` or `upright`; None if it cannot tell."""
        if self.person < 0.5:
            return "nobody" if self.looked and self.person < 0.2 else None
        shares = {"on_floor": self.floor, "on_furniture": self.furniture, "upright": self.upright}
        return next((name for name, share in shares.items() if share >= 0.5), None)


def posture_of(
    body: Body, floor: Floor, t: float, aspect: float, *, can_look: bool
) -> Posture | None:
    """None while nothing can be said."""
    box, look = body.box, body.look
    width = box.width * aspect
    fits = floor.fits_person(box.length(aspect), box.bottom)
    if can_look and look is None:
        return None
    if look and (look.clear or look.person >= 0.5):
        weights = (
            look.floor * (_WALKED_ODDS if box.height < 1.5 * width and floor.is_under(box) else 1),
            look.furniture,
            look.upright,
        )
        down, seated, upright = (weight / sum(weights) for weight in weights)
        person = look.person if fits else min(look.person, 0.3)
        return Posture(look.t, person, down, seated, upright, looked=True)
    if body.filled is None or body.filled < _SOLID or not fits:
        return None
    t = int(t)  # once a second is as often as a look
    stature = floor.stature_at(box.bottom)
    if box.height > 2 * width and box.height >= 0.8 * (stature or 0):
        return Posture(t, 0.55, upright=0.9)
    lying = width > 1.2 * box.height or (stature is not None and box.height < 0.5 * stature)
    # Only the feet that have been there tell the floor from a sofa.
    return Posture(t, 0.7, floor=0.9) if lying and floor.is_under(box) else Posture(t, 0.55)
