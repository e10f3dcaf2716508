"""Messages on `command` and `config/set`: the limits that they must keep, and their answers."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pydantic_core

from penumbra.contract.commands import LONGEST_REQUEST_ID
from penumbra.contract.errors import ErrorCode, RequestError
from penumbra.contract.messages import Result
from penumbra.contract.topics import REQUESTS

LARGEST_BYTES = 64 * 1024
RATE_HZ = 10
BURST = 30
_DEEPEST = 6


@dataclass(frozen=True)
class Request:
    leaf: str
    fields: dict[str, Any]
    request_id: str | int | None = None

    def answer(self, *, note: str | None = None, learned: bool | None = None) -> bytes:
        return self._result(ok=True, note=note, learned=learned)

    def refusal(self, code: ErrorCode, error: str) -> bytes:
        return self._result(ok=False, code=code.value, error=error)

    def _result(self, **fields: Any) -> bytes:
        fields["request_id"] = self.request_id
        return Result.model_construct(
            **{k: v for k, v in fields.items() if v is not None}
        ).encoded()


@dataclass(frozen=True)
class Order:
    """A request that waits its turn."""

    request: Request
    reply: Callable[[bytes], None]  #: takes the answer back to the sender


class Inbox:
    """Holds commands and settings until the node takes them.

    Each topic has its own allowance, so a flood of settings holds up no acknowledgement.
    """

    def __init__(self) -> None:
        self._waiting: deque[Request] = deque()
        self._free_at = dict.fromkeys(REQUESTS, float("-inf"))

    def put(self, leaf: str, payload: bytes, now: float, *, retained: bool = False) -> bytes | None:
        """Queue the request, or return the answer that refuses it.

        One that is `retained` may be new, or an old one that a bridge passes on.
        """
        if retained and not payload:  # somebody clears an old one away
            return None
        try:
            request = _parse(leaf, payload)
        except RequestError as error:
            return Request(leaf, {}).refusal(error.code, str(error))
        if retained and (leaf, request.fields.get("command")) != ("command", "help"):
            return request.refusal(
                ErrorCode.RETAINED, "sent with retain, so it may be old: send it without"
            )
        free_at = max(self._free_at[leaf], now) + 1 / RATE_HZ
        if free_at - now > (BURST + 0.5) / RATE_HZ or len(self._waiting) > 4 * BURST:
            return request.refusal(
                ErrorCode.TOO_FREQUENT, f"too frequent: send at most {RATE_HZ} a second"
            )
        self._free_at[leaf] = free_at
        self._waiting.append(request)
        return None

    def take(self) -> list[Request]:
        return [self._waiting.popleft() for _ in range(len(self._waiting))]


def _parse(leaf: str, payload: bytes) -> Request:
    if len(payload) > LARGEST_BYTES:
        raise RequestError(ErrorCode.TOO_LARGE, f"too large: send at most {LARGEST_BYTES} bytes")
    try:
        fields = pydantic_core.from_json(payload.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise RequestError(ErrorCode.MALFORMED, "not UTF-8 text") from None
    except ValueError as error:
        raise RequestError(ErrorCode.MALFORMED, f"not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise RequestError(ErrorCode.MALFORMED, "not a JSON object")
    if _depth(fields) > _DEEPEST:
        raise RequestError(ErrorCode.MALFORMED, f"nested too deeply: at most {_DEEPEST} levels")
    request_id = fields.pop("request_id", None)
    if not isinstance(request_id, str | int | None) or len(str(request_id)) > LONGEST_REQUEST_ID:
        raise RequestError(
            ErrorCode.MALFORMED, f"request_id: an integer, or up to {LONGEST_REQUEST_ID} characters"
        )
    return Request(leaf, fields, request_id)


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
