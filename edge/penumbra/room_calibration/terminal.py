"""Calibration, as `penumbra calibrate` leads through it."""

import math
import textwrap
from collections.abc import Callable

import click

from penumbra.room_calibration.calibration import Calibration
from penumbra.room_calibration.finding import Finding

_WIDTH = 78


class Terminal:
    """Leads through a calibration in a terminal.

    Unless it may `ask`, it runs each step and chooses what is advised.
    """

    def __init__(self, calibration: Calibration, *, ask: bool) -> None:
        self._calibration = calibration
        self._ask = ask

    def lead(self, see_a_frame: Callable[[], object]) -> None:
        """Through every step, for somebody who is in the room."""
        calibration = self._calibration
        for index, step in enumerate(calibration.steps):
            click.secho(f"\nStep {index + 1} of {len(calibration.steps)}: {step.title}", bold=True)
            _paragraph(step.instruction)
            if self._ask and not click.confirm("Begin? (n skips this step)", default=True):
                calibration.end_step()
                continue
            calibration.begin_step()
            shown = None
            while calibration.index == index:
                doing = "Get into place" if calibration.phase == "lead_in" else "Measuring"
                if shown != (line := f"{doing}: {math.ceil(calibration.left_s)} s"):
                    shown = line
                    click.echo(f"\r{line:24}", nl=False, err=True)
                see_a_frame()
                calibration.watch()
            click.echo(f"\r{'Done.':24}\a", err=True)  # the bell reaches the next room

    def choose(self) -> list[int]:
        """Show the whole proposal, and then return the indices of what is to be applied."""
        proposal = self._calibration.proposal
        click.secho("\nWhat it found", bold=True)
        for finding in proposal:
            _show(finding)
        click.echo()
        return [
            index
            for index, each in enumerate(proposal)
            if each.is_change
            and (click.confirm(f"{each.title}?", each.advised) if self._ask else each.advised)
        ]


def _show(finding: Finding) -> None:
    click.echo(f"\n{'*' if finding.is_change else '-'} {finding.title}")
    _paragraph(finding.detail)
    if finding.zone:
        across, down = zip(*finding.zone.polygon, strict=True)
        _paragraph(
            f"It lies {min(across):.0%} to {max(across):.0%} from the left, "
            f"and {min(down):.0%} to {max(down):.0%} from the top."
        )
    if finding.caution:
        _paragraph(f"Caution: {finding.caution}")


def _paragraph(words: str) -> None:
    click.echo(textwrap.fill(words, _WIDTH, initial_indent="  ", subsequent_indent="  "))
