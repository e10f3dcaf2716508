"""Every fault of a running node is gathered here, with its reason and its remedy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.daemon.alert_program import AlertProgram
from penumbra.link.outbox import Outbox
from penumbra.link.session import Link
from penumbra.pipeline import Pipeline
from penumbra.pipeline.readiness import NO_ENCODER, NO_SECOND_CHECK, model_faults, settings_faults
from penumbra.recognition.model import Model
from penumbra.stored import StoredFile, notices

_CLOCK = Fault(
    "clock",
    later("The camera does not know the time of day, so it cannot tell if somebody is up late."),
    later("Let the board reach a time server."),
)
_PRIVATE_BED = Fault(
    "bed_alert",
    later("The gentle alert is on, but this camera is set not to share where anybody is."),
    later("Switch the gentle alert off, or turn on publish_presence in the settings file."),
)
_NAME_CLASH = Fault(
    "name_clash",
    later("Another camera has the same name, and each overwrites the other's state."),
    later("Give one of them another name."),
)


@dataclass
class NodeFaults:
    folder: Path
    pipeline: Pipeline
    link: Link
    outbox: Outbox
    files: tuple[StoredFile[Any], ...]
    program: AlertProgram
    model: Model
    in_the_room: Callable[[], list[Fault]] = list  #: of the speaker, the buttons and the light
    wants_encoder: bool = False
    wants_second_check: bool = False
    tells_of_bed: bool = True  #: to the broker or the alert program
    _slow: list[Fault] = field(default_factory=list)

    def now(self) -> list[Fault]:
        """Called on each turn of the loop. What is dear to find out belongs in `look_again`."""
        found = [
            self._disk(),
            _NAME_CLASH if self.link.name_clash else None,
            self._alert_program(),
            *self.link.faults,
            *self.in_the_room(),
            *self._slow,
        ]
        return [fault for fault in found if fault]

    def look_again(self) -> None:
        """Called at the start, and with each `health` message."""
        self._slow = notices.faults_in(self.folder)
        now = self.pipeline.latest
        if now.status.needs_clock:
            self._slow.append(_CLOCK)
        if self.wants_encoder and not now.can_look:
            self._slow.append(NO_ENCODER)
        elif self.wants_encoder and self.wants_second_check and not now.can_check:
            self._slow.append(NO_SECOND_CHECK)
        if now.settings.bed_alert != "off" and not self.tells_of_bed:
            self._slow.append(_PRIVATE_BED)
        self._slow += model_faults(self.model)
        self._slow += settings_faults(now.settings)

    def dismiss(self) -> None:
        """End the faults that last only until a carer has seen them."""
        notices.dismiss(self.folder)
        self.look_again()

    def _disk(self) -> Fault | None:
        if self.outbox.on_disk and all(file.stored for file in self.files):
            return None
        cause = f" ({self.outbox.problem})" if self.outbox.problem else ""
        return Fault(
            "disk",
            later(
                "The camera cannot write to its card{cause}, so a restart would lose what is new.",
                cause=cause,
            ),
            later(
                "Check the card's free space and the state folder's permissions, or replace the "
                "card."
            ),
        )

    def _alert_program(self) -> Fault | None:
        if not (problem := self.program.problem):
            return None
        return Fault(
            "alert_program",
            later("The camera's alert program {problem}.", problem=problem),
            later("See the camera's log, mend the program or its modem, and send a test alert."),
        )
