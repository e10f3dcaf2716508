"""What a client may send to `command`. A node refuses any field that it does not know."""

from typing import Literal

from pydantic import ConfigDict, Field

from penumbra.contract.fields import LONGEST_NAME, LONGEST_NOTE, Payload

ModeName = Literal["watching", "paused", "away"]
ON_AN_INCIDENT = ("acknowledge", "resolve", "false_alarm")

USUAL_PAUSE_S = 3600
LONGEST_PAUSE_S = 24 * 3600
LONGEST_AWAY_S = 366 * 24 * 3600
LONGEST_REQUEST_ID = 200


class Signed(Payload):
    """What `command` and `config/set` both take."""

    by: str | None = Field(
        default=None,
        max_length=LONGEST_NAME,
        description="Who is asking. Events and `status` repeat it.",
    )
    request_id: str | int | None = Field(
        default=None, description="Any value of the sender's, which the result repeats."
    )


class Command(Signed):
    model_config = ConfigDict(extra="forbid")

    command: Literal[
        "acknowledge",
        "resolve",
        "false_alarm",
        "answer",
        "forget",
        "mode",
        "end_pause",
        "help",
        "test",
        "confirm_zones",
        "reset_config",
        "dismiss_faults",
        "accept_certificate",
    ] = Field(description="What to do.")
    incident: str | None = Field(default=None, description="The id of the incident to answer.")
    note: str | None = Field(
        default=None,
        max_length=LONGEST_NOTE,
        description="A note, which the answer's event repeats.",
    )
    learn: bool = Field(
        default=False, description="Whether `false_alarm` should also teach the node."
    )
    question: str | None = Field(default=None, description="The id of the question to answer.")
    answer: Literal["yes", "no"] | None = Field(default=None, description="The answer to it.")
    lesson: str | None = Field(
        default=None, description="The lesson that `forget` drops. Without it, all are dropped."
    )
    mode: ModeName | None = Field(default=None, description="The mode to set.")
    duration_s: float | None = Field(
        default=None,
        gt=0,
        le=LONGEST_AWAY_S,
        description="How long the mode lasts. A pause lasts an hour by default, and a day at most.",
    )
