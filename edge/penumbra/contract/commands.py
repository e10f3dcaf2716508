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

    by: str | None = Field(default=None, max_length=LONGEST_NAME)
    request_id: str | int | None = None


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
    ]
    incident: str | None = None
    note: str | None = Field(default=None, max_length=LONGEST_NOTE)
    learn: bool = False
    question: str | None = Field(default=None, description="The id of the question to answer.")
    answer: Literal["yes", "no"] | None = Field(default=None, description="The answer to it.")
    lesson: str | None = None
    mode: ModeName | None = None
    duration_s: float | None = Field(default=None, gt=0, le=LONGEST_AWAY_S)
