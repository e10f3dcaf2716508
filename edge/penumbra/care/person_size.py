"""How tall a standing person looks at each place on the floor."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator

_Fraction = Annotated[float, Field(strict=True, ge=0, le=1, allow_inf_nan=False)]


class PersonSize(BaseModel):
    """Heights at two rows of the floor, in fractions of the picture's height from its top."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    far_row: _Fraction = Field(
        description="The row of the feet of someone who stands far from the camera."
    )
    far_height: _Fraction = Field(description="How tall they look there.")
    near_row: _Fraction = Field(description="The row of the feet of someone who stands near it.")
    near_height: _Fraction = Field(description="How tall they look there.")

    @model_validator(mode="after")
    def _near_is_lower(self) -> "PersonSize":
        if self.near_row <= self.far_row:
            raise ValueError("near_row must be greater than far_row")
        return self

    def height_at(self, row: float) -> float:
        """Nobody is expected to be taller than was seen, but they may be further away."""
        along = min((row - self.far_row) / (self.near_row - self.far_row), 1.0)
        return max(self.far_height + along * (self.near_height - self.far_height), 0.0)
