"""`penumbra acknowledge`."""

from pathlib import Path

import click

from penumbra.cli.shell import answer, answer_options, broker_from


@click.command("acknowledge")
@answer_options
def command(
    node: str, incident: str | None, broker: str | None, config: Path | None, **signature: str
) -> None:
    """Tell NODE that help is coming. INCIDENT is needed only if several are open."""
    answer("acknowledge", node, incident, broker_from(config, broker), **signature)
