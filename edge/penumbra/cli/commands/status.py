"""`penumbra status`."""

import json
import sys
from pathlib import Path

import click

from penumbra.cli.shell import COLOURS, broker_from, broker_options, named, nodes_on


@click.command("status")
@click.argument("names", nargs=-1, metavar="[NODE]...")
@broker_options
@click.option("--json", "as_json", is_flag=True, help="Print a list for a program to read.")
@click.option("--check", is_flag=True, help="Exit with 1 unless there are nodes, and all are well.")
def command(
    names: tuple[str, ...], broker: str | None, config: Path | None, as_json: bool, check: bool
) -> None:
    """Show each node on one line: open incidents first, then troubles, questions and the rest."""
    from penumbra.link.overview import tally

    with nodes_on(broker_from(config, broker)) as (_, nodes):
        nodes = [named(name, nodes) for name in names] or nodes
    if as_json:
        click.echo(json.dumps([node.to_json() for node in nodes], indent=2))
    else:
        for line in (node.line() for node in nodes):
            click.secho(line.text, fg=COLOURS[line.level])
        click.echo(tally(nodes))
    if check and not (nodes and all(node.is_well for node in nodes)):
        sys.exit(1)
