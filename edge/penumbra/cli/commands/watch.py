"""`penumbra watch`."""

import logging
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from penumbra.cli.shell import COLOURS, broker_from, broker_options

if TYPE_CHECKING:
    from penumbra.link.connection import Connection

_log = logging.getLogger(__name__)

_RETRY_S = 1.0
_MOST_LISTED_WELL = 12


@click.command("watch")
@broker_options
@click.option("--health", is_flag=True, help="Also show frame rate, load and temperature.")
def command(broker: str | None, config: Path | None, health: bool) -> None:
    """Show every node on a broker, live. Rings the terminal's bell on an alert."""
    from penumbra.link.connection import BrokerError
    from penumbra.link.survey import connect_from_shell, no_link

    address = broker_from(config, broker)
    try:
        connection = connect_from_shell(address)
    except BrokerError as error:
        raise no_link(address, error) from None
    while True:
        try:
            _follow(connection, str(address), health)
        except BrokerError as error:
            connection.abandon()
            _show(f"BROKER OFFLINE: {error}. No alert can show until it is back", "warning")
        while True:
            time.sleep(_RETRY_S)
            with suppress(BrokerError):
                connection = connect_from_shell(address)
                break


def _follow(connection: "Connection", address: str, health: bool) -> None:
    """Show one line for each node, the most urgent first, and then each change."""
    from penumbra.contract.topics import topic
    from penumbra.link.connection import Message
    from penumbra.link.descriptions import EventDescriber
    from penumbra.link.overview import LEAVES, overview, tally
    from penumbra.link.survey import look

    describer = EventDescriber(health=health)
    connection.subscribe([topic("+", "event")])
    messages = look(connection, LEAVES)
    _log.info("Watching %s. Ctrl-C stops", address)
    nodes = overview(messages)
    # A long list of calm rooms would push an open fall off the screen.
    for node in nodes:
        if not node.is_well or len(nodes) <= _MOST_LISTED_WELL:
            text, level = node.line()
            _show(f"{time.strftime('%H:%M:%S')}  {text}", level)
    _show(f"{time.strftime('%H:%M:%S')}  {tally(nodes)}")
    for message in messages:
        if (line := describer.line(message)) and message.topic.endswith(("/event", "/health")):
            _show(*line)
    while True:
        for arrival in connection.exchange(1.0):
            if isinstance(arrival, Message) and (line := describer.line(arrival)):
                _show(*line)


def _show(text: str, level: str = "calm") -> None:
    rings = level == "alert" and sys.stdout.isatty()
    click.secho(text + "\a" * rings, fg=COLOURS[level], bold=level != "calm")
