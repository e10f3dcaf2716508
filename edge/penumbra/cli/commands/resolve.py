"""`penumbra resolve`."""

from pathlib import Path

import click

from penumbra.cli.shell import answer, answer_options, broker_from


@click.command("resolve")
@answer_options
@click.option(
    "--false-alarm", is_flag=True, help="Close it as a false alarm, and teach the node from it."
)
def command(
    node: str,
    incident: str | None,
    broker: str | None,
    config: Path | None,
    false_alarm: bool,
    **signature: str,
) -> None:
    """Close an incident of NODE. INCIDENT is needed only if several are open."""
    action = "false_alarm" if false_alarm else "resolve"
    answer(action, node, incident, broker_from(config, broker), **signature)
