"""Whether the node can see, steadied so that a flicker is no news."""

from penumbra.events import Event

#: How long a sign must last before it is reported. The picture's own checks have already
#: waited for `frozen` and `moved`.
_PATIENCE_S = {"no_frames": 8.0, "dark": 5.0, "covered": 5.0, "disturbed": 8.0}
_CLEAR_AFTER_S = 1.0


class Sight:
    def __init__(self) -> None:
        self.blind: str | None = None
        self._sign: str | None = None
        self._sign_since = 0.0
        self._trouble_since: float | None = None

    def resume(self, t: float) -> None:
        """A camera that was closed on purpose gets the usual patience."""
        self._sign, self._sign_since, self._trouble_since = None, t, None

    def update(self, t: float, sign: str | None) -> list[Event]:
        """`sign` is what is wrong at this moment, if anything."""
        if sign != self._sign:
            self._sign, self._sign_since = sign, t
        steady_s = t - self._sign_since
        if sign is None:
            if steady_s < _CLEAR_AFTER_S:
                return []
            self._trouble_since = None
            was_blind, self.blind = self.blind, None
            return [Event("sighted", t)] if was_blind else []
        if self._trouble_since is None:
            self._trouble_since = t
        patience_s = _PATIENCE_S.get(sign, 0.0)
        # Troubles that take turns add up to blindness, but only a steady one changes its reason.
        lasted_s = steady_s if self.blind else t - self._trouble_since
        if sign == self.blind or lasted_s < patience_s:
            return []
        self.blind = sign
        return [Event("blind", t, {"reason": sign})]
