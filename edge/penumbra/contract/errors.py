"""Why a request is refused: a stable word for programs, beside a sentence for people."""

from enum import Enum


class ErrorCode(str, Enum):
    """Each equals the `code` of a result."""

    MALFORMED = "malformed"  #: not a JSON object within the limits
    TOO_LARGE = "too_large"
    TOO_FREQUENT = "too_frequent"  #: the same request may succeed later
    RETAINED = "retained"
    INVALID = "invalid"  #: a field is unknown or missing, or has a value that is not allowed
    UNKNOWN_INCIDENT = "unknown_incident"  #: it was never opened, or has ended
    UNKNOWN_QUESTION = "unknown_question"  #: it was never asked, or is no longer open
    UNKNOWN_LESSON = "unknown_lesson"
    CANNOT_LEARN = "cannot_learn"
    NOTHING_TO_ACCEPT = "nothing_to_accept"
    EXPIRED = "expired"  #: only on the set-up page

    def __str__(self) -> str:
        return self.value


class RequestError(ValueError):
    """A request that has changed nothing. Its text goes back to the sender."""

    def __init__(self, code: ErrorCode, text: str) -> None:
        super().__init__(text)
        self.code = code
