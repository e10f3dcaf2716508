"""`penumbra setup` in a container, where the services are other containers on the same volume."""

import time
from contextlib import suppress

import click

from penumbra.common.errors import InputError
from penumbra.container.service import READY_WITHIN_S
from penumbra.container.volume import FAILED, Volume
from penumbra.system.locks import is_locked
from penumbra.wizard.board import Board

_CLAIMED_WITHIN_S = 3


class ContainerBoard(Board):
    command = "penumbra"

    def __init__(self, volume: Volume) -> None:
        super().__init__(volume.root)
        self._volume = volume

    @property
    def runs_services(self) -> bool:
        return any(map(is_locked, self._volume.run.glob("*.lock")))

    def log_of(self, unit: str) -> str:
        return "the container's log"

    def control(self, verb: str, unit: str) -> None:
        if not self.runs_services:
            return
        request, started = self._volume.request_of(unit), time.monotonic()
        request.write_text(verb)
        with suppress(FileNotFoundError):
            while request.read_text() != FAILED and time.monotonic() < started + READY_WITHIN_S:
                is_late = time.monotonic() > started + _CLAIMED_WITHIN_S
                if is_late and not is_locked(self._volume.claim_of(unit)):
                    click.echo(f"NO CONTAINER RUNS {unit}. Add its service, and start that.")
                    request.unlink()
                time.sleep(0.1)
            request.unlink()
            raise InputError(f"{unit} does not start", f"See {self.log_of(unit)}")

    def wait_until_stopped(self, unit: str) -> None:
        while is_locked(self._volume.claim_of(unit)):
            time.sleep(0.1)
