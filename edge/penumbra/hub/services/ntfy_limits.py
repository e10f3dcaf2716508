"""What is left of an ntfy server's limits, and how much of it is kept for what is needed more."""

import math
from typing import Any

from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.outbox import Need

_PUBLIC_DAILY_LIMIT = 250  # ntfy.sh without a paid plan
_BURST, _EVERY_S = 60, 5.0  # ntfy's default limit on the requests from one address
_KEPT = {  # requests of the burst, and the share of the day's messages
    Need.RING: (3, 0.0),
    Need.REPEAT: (10, 0.04),
    Need.NEWS: (10, 0.04),
    Need.QUIET: (40, 0.2),
    Need.CHECK: (50, 0.5),
}


class Requests:
    """The hub's own reckoning of the server's limit on requests, which it cannot ask for."""

    def __init__(self, clock: Clock) -> None:
        self.every_s = _EVERY_S  #: 0 if this address is exempt
        self._clock = clock
        self._full_at = -math.inf

    def allows(self, need: Need) -> bool:
        if need not in _KEPT or not self.every_s:
            return True
        owed = max(0, self._full_at - self._clock.steady()) / self.every_s
        return _BURST - owed >= _KEPT[need][0] + 1

    def count(self, requests: int = 1) -> None:
        now = self._clock.steady()
        self._full_at = min(
            max(self._full_at, now) + requests * self.every_s, now + _BURST * self.every_s
        )

    def note_refusal(self) -> None:
        self.every_s = self.every_s or _EVERY_S
        self.count(_BURST)

    def read(self, account: dict[str, Any]) -> None:
        """Take the reply from `/v1/account`, asked for just after a message was accepted."""
        # The server counts no message of an exempt address. Unless a daily limit is set, the one
        # that it reports is worked out from the limit on requests.
        is_exempt = account["stats"]["messages"] == 0
        self.every_s = 0 if is_exempt else min(_EVERY_S, DAY_S / account["limits"]["messages"])


class DailyMessages:
    """The server's count of the day if it gives one, since others share it, or else the hub's."""

    def __init__(
        self, server: str, is_public: bool, setting: int | None, clock: Clock, database: Database
    ) -> None:
        self.limit = setting or (_PUBLIC_DAILY_LIMIT if is_public else math.inf)
        self.booked_per_day = 0.0  #: for the dead man's switch
        self._server = server
        self._setting = setting or math.inf
        self._clock = clock
        self._counts = Records(database, "ntfy counts", tuple[int, int])  # UTC day, messages

    @property
    def left(self) -> float:
        return max(0, self.limit - self._used())

    def allows(self, need: Need) -> bool:
        share = _KEPT.get(need, (0, 0.0))[1]
        if not share or self.limit == math.inf:
            return True
        to_come = self.booked_per_day * (1 - self._clock.now() / DAY_S % 1) * (need >= Need.QUIET)
        return self.left - to_come > math.ceil(self.limit * share)

    def count(self) -> None:
        self._counts[self._server] = self._today(), self._used() + 1

    def read(self, account: dict[str, Any]) -> None:
        self.limit = min(self._setting, int(account["limits"]["messages"]))
        # An exempt address has no count at the server, but the setting still holds for it.
        if (used := int(account["stats"]["messages"])) or self._setting == math.inf:
            self._counts[self._server] = self._today(), used

    def _used(self) -> int:
        day, count = self._counts.get(self._server, (0, 0))
        return count if day == self._today() else 0

    def _today(self) -> int:
        return int(self._clock.now() // DAY_S)
