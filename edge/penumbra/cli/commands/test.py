"""`penumbra test`."""

from pathlib import Path

import click

from penumbra.cli.shell import broker_from, broker_options, named, nodes_on, report
from penumbra.common.errors import InputError


@click.command("test")
@click.argument("names", nargs=-1, metavar="[NODE]...")
@broker_options
def command(names: tuple[str, ...], broker: str | None, config: Path | None) -> None:
    """Have each NODE send a test alert, which a hub rings. A broker's only node needs no name."""
    from penumbra.link.survey import ask

    with nodes_on(broker_from(config, broker)) as (connection, nodes):
        if not names and len(nodes) != 1:
            raise InputError(
                f"The broker knows {len(nodes) or 'no'} nodes",
                "Name one that 'penumbra status' lists",
            )
        chosen = [named(name, nodes) for name in names] or nodes
        results = ask(connection, "command", {each.node: {"command": "test"} for each in chosen})
    report(results, "has raised a test alert")
