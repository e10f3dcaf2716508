"""What the models of all messages share.

A reader lets unknown fields and words through, cuts long text and takes out control characters.
The schemas are stricter: they say what this release sends.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    WithJsonSchema,
)

from penumbra.contract.topics import encode

LONGEST_NAME = 100
LONGEST_NOTE = 1000
_RFC_3339 = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _cut_to(length: int) -> AfterValidator:
    return AfterValidator(lambda text: printable(text[:length]))


def _is_plausible(time: datetime) -> datetime:
    if not 1900 < time.year < 2200:  # further out, a change of time zone can overflow
        raise ValueError("no clock is that wrong")
    return time


def _as_text(time: datetime | str) -> str:
    return time if isinstance(time, str) else time.isoformat(timespec="milliseconds")


def one_of(words: Iterable[object]) -> WithJsonSchema:
    """List the words in the schema, without refusing a later release's."""
    return WithJsonSchema({"enum": [str(word) for word in words]})


Time = Annotated[
    AwareDatetime,
    AfterValidator(_is_plausible),
    PlainSerializer(_as_text),
    WithJsonSchema({"type": "string", "format": "date-time", "pattern": _RFC_3339}),
]
Id = Annotated[str, Field(pattern=r"^[!-~]{1,100}$")]
Word = Annotated[str, _cut_to(LONGEST_NAME)]
Text = Annotated[str, _cut_to(LONGEST_NOTE)]


class Payload(BaseModel):
    """Read one with `model_validate_json`.

    A node builds one with `model_construct`, so that no odd value can hold up an alert.
    """

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    def to_json(self) -> dict[str, Any]:
        """Only the fields that were given."""
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True, warnings=False)

    def encoded(self) -> bytes:
        return encode(self.to_json())
