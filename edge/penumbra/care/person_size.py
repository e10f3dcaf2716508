"""How tall a standing person looks at each place on the floor."""

from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator

from penumbra.geometry import Box
from penumbra.recognition.observation import Observation

#: Of the measured height. A stooped or shorter person has far more, and a cat has less.
_LEAST_HEIGHT_SHARE = 0.5

_Fraction = Annotated[float, Field(strict=True, ge=0, le=1, allow_inf_nan=False)]


class PersonSize(BaseModel):
    """Heights at two rows of the floor, in fractions of the picture's height from its top."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    far_row: _Fraction
    far_height: _Fraction
    near_row: _Fraction
    near_height: _Fraction

    @model_validator(mode="after")
    def _near_is_lower(self) -> "PersonSize":
        if self.near_row <= self.far_row:
            raise ValueError("near_row must be greater than far_row")
        return self

    def height_at(self, row: float) -> float:
        """Nobody is expected to be taller than was seen, but they may be further away."""
        along = min((row - self.far_row) / (self.near_row - self.far_row), 1.0)
        return max(self.far_height + along * (self.near_height - self.far_height), 0.0)

    def could_be_standing(self, box: Box) -> bool:
        # Whoever reaches out of the top of the picture may be of any height.
        expected = min(self.height_at(box.bottom), box.bottom)
        return box.height >= _LEAST_HEIGHT_SHARE * expected

    def sift(self, observation: Observation) -> Observation:
        """What is too small for its place is not someone on their feet. Falls are left alone."""
        sightings = tuple(
            each if self.could_be_standing(each.box) else replace(each, upright=0.0)
            for each in observation.sightings
        )
        return replace(observation, sightings=sightings)
