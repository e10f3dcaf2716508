"""What the buttons' threads hand to the node: presses, and problems."""

import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.settings.resident import Button, ResidentSettings

Job = Literal["help", "all_right"]
_REASONS = {
    "help": later("The help button {terms}."),
    "all_right": later('The "I am all right" button {terms}.'),
}
_STUCK_AFTER_S = 60.0


class Buttons:
    """Collects presses of the resident's buttons, from any thread."""

    def __init__(
        self,
        settings: ResidentSettings,
        clock: Callable[[], float] = time.monotonic,
        on_press: Callable[[], None] = lambda: None,
    ) -> None:
        self.jobs: dict[Button, Job] = dict.fromkeys(settings.help_button, "help")
        self.jobs.update(dict.fromkeys(settings.all_right_button, "all_right"))
        self._clock, self._on_press = clock, on_press
        self._presses: deque[Job] = deque()
        self._down_since: dict[Button, float] = {}
        self._problems: dict[Button, tuple[str, str]] = {}

    def down(self, button: Button, *, already: bool = False) -> None:
        """A press counts as it begins. One found `already` held may call, but never cancels."""
        self._down_since[button] = self._clock()
        job = self.jobs[button]
        if (job == "help" or not already) and job not in self._presses.copy():
            self._presses.append(job)
            self._on_press()

    def up(self, button: Button) -> None:
        self._down_since.pop(button, None)

    def works(self, button: Button) -> None:
        self._problems.pop(button, None)

    def fails(self, button: Button, problem: str, remedy: str) -> None:
        self._problems[button] = problem, remedy
        self.up(button)

    def take(self) -> set[Job]:
        """Return what was pressed since the last call."""
        return {self._presses.popleft() for _ in range(len(self._presses))}

    @property
    def held(self) -> list[Button]:
        return list(self._down_since)

    @property
    def faults(self) -> list[Fault]:
        """At most one for each job."""
        found: dict[Job, Fault] = {}
        for button, job in self.jobs.items():
            trouble = self._problems.get(button)
            now = self._clock()
            if now - self._down_since.get(button, now) > _STUCK_AFTER_S:
                trouble = (
                    later("is held down"),
                    later("Free it. A switch must be open until it is pressed."),
                )
            if trouble and job not in found:
                where = "" if button.pin is None else f"({button}) "
                reason = _REASONS[job].format(terms=where + trouble[0])
                found[job] = Fault(f"{job}_button", reason, trouble[1])
        return list(found.values())
