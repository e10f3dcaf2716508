"""Reports whether the node can see, steadied so that a moment's trouble is no news."""

from collections import deque
from typing import NamedTuple

from penumbra.capture.frame_limits import BLIND_AFTER_S
from penumbra.contract.events import Event
from penumbra.contract.language import later


class Cause(NamedTuple):
    reason: str  #: clients hold this to a closed list, so several causes share one
    patience_s: float  #: how long it must last; some have been waited for by whoever found them
    remedy: str
    hides_people: bool = False  #: someone could come or go unseen


CAUSES = {
    "no_frames": Cause(
        "no_frames", BLIND_AFTER_S, later("Check the camera's power, cable and network"), True
    ),
    "certificate": Cause(
        "no_frames",
        0,
        later(
            "If you replaced or reset the camera, accept its new certificate. If not, "
            "something else answers in its place"
        ),
        True,
    ),
    "slow": Cause("no_frames", 6, later("Set the camera to at least 5 frames a second, better 10")),
    "dark": Cause("dark", 5, later("Add a night light or an infrared illuminator"), True),
    "grainy": Cause("dark", 8, later("Add a night light or a stronger infrared illuminator")),
    "covered": Cause("covered", 5, later("Uncover or wipe the lens"), True),
    "frozen": Cause("frozen", 0, later("Restart the camera, and turn off its smart codec"), True),
    "moved": Cause("moved", 0, later("Turn the camera back, or check the zones and confirm them")),
    "disturbed": Cause(
        "disturbed", 8, later("Check that the camera is fixed and its signal is steady")
    ),
    "flicker": Cause("disturbed", 8, later("Set the camera's anti-flicker, or change the lamp")),
    "panning": Cause(
        "disturbed", 8, later("Fix the camera in place, and turn off tracking and patrol")
    ),
    "busy": Cause(
        "disturbed", 8, later("Aim the camera away from what keeps moving, such as a screen")
    ),
    "sideways": Cause(
        "disturbed", 0, later("Set rotation to 90 or 270, so that people stand upright")
    ),
}

_CLEAR_AFTER_S = 1.0
# Trouble that comes and goes is blindness too, if it takes most of the time.
_RECENT_S = 20.0
_MOST_TROUBLED_S = 13.0
_RELAPSES = 3
_CLEAR_AFTER_RELAPSES_S = 7.0


class BlindnessMonitor:
    def __init__(self) -> None:
        self.cause: str | None = None  #: a key of `CAUSES`, while blind
        self._sign: str | None = None
        self._sign_since = 0.0
        self._spells: deque[list[float]] = deque()  # of recent trouble: start and end

    @property
    def blind(self) -> str | None:
        """The cause's reason."""
        return CAUSES[self.cause].reason if self.cause else None

    def resume(self, t: float) -> None:
        """A camera that was closed on purpose gets the usual patience."""
        self._sign, self._sign_since = None, t
        self._spells.clear()

    def update(self, t: float, sign: str | None) -> list[Event]:
        """`sign` is the key in `CAUSES` of what is wrong at this moment, if anything."""
        self._note(t, sign)
        steady_s = t - self._sign_since
        if sign is None:
            relapsing = len(self._spells) >= _RELAPSES
            if not self.cause or steady_s < (
                _CLEAR_AFTER_RELAPSES_S if relapsing else _CLEAR_AFTER_S
            ):
                return []
            self.cause = None
            return [Event("sighted", t)]
        cause = CAUSES[sign]
        if self.cause:
            # Troubles that take turns add up to blindness, but only a steady one changes its cause.
            due = sign != self.cause and steady_s >= cause.patience_s
        else:
            troubled_s = sum(end - max(start, t - _RECENT_S) for start, end in self._spells)
            relapse = len(self._spells) > 1 and troubled_s >= _MOST_TROUBLED_S
            due = t - self._spells[-1][0] >= cause.patience_s or relapse
        if not due:
            return []
        self.cause = sign
        return [Event("blind", t, {"reason": cause.reason, "cause": sign, "remedy": cause.remedy})]

    def _note(self, t: float, sign: str | None) -> None:
        spells = self._spells
        if spells and (self._sign or (sign and t - spells[-1][1] < _CLEAR_AFTER_S)):
            spells[-1][1] = t
        elif sign:
            spells.append([t, t])
        while spells and spells[0][1] < t - _RECENT_S:
            spells.popleft()
        if sign != self._sign:
            self._sign, self._sign_since = sign, t
