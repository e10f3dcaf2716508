"""`penumbra watch`."""

import logging
import secrets
import sys
import time
from pathlib import Path

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.errors import InputError

_log = logging.getLogger(__name__)

_RETRY_S = 1.0
_COLOURS = {
    **dict.fromkeys(["FALL CONFIRMED", "INACTIVITY OPEN", "HELP OPEN"], "red"),
    **dict.fromkeys(["FALL", "OFFLINE", "BLIND", "FAULT", "PAUSED"], "yellow"),
}


@click.command("watch")
@click.option("--broker", metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")
@click.option("--config", type=Path, metavar="FILE", help="Take the broker and login from here.")
@click.option("--health", is_flag=True, help="Also show frame rate, load and temperature.")
def command(broker: str | None, config: Path | None, health: bool) -> None:
    """Show every node on a broker, live. Rings the terminal's bell on an alert."""
    from penumbra.capture.address import holds_password
    from penumbra.link.connection import BrokerError, Message, connect
    from penumbra.link.narration import Narrator
    from penumbra.link.topics import ROOT
    from penumbra.settings import load_settings

    log_to_stderr()
    address = load_settings(config, broker=broker).resolve_broker()
    client_id = f"watch{secrets.token_hex(6)}"
    try:
        connection = connect(address, client_id)
    except BrokerError as error:
        cause, _, remedy = str(error).partition(". ")
        raise InputError(f"No link to {address}: {cause}", remedy or "Check the broker") from None
    if holds_password(broker or ""):
        _log.warning("The password in --broker shows in the process list. Prefer --config")
    while True:
        narrator = Narrator(health=health)
        connection.subscribe([f"{ROOT}/#"])
        _log.info("Watching %s. Ctrl-C stops", address)
        try:
            while True:
                for arrival in connection.exchange(1.0):
                    if isinstance(arrival, Message) and (line := narrator.line(arrival)):
                        _show(line)
        except BrokerError as error:
            connection.abandon()
            _show(f"BROKER OFFLINE: {error}. No alert can show until it is back")
        while True:
            time.sleep(_RETRY_S)
            try:
                connection = connect(address, client_id)
                break
            except BrokerError:
                continue


def _show(line: str) -> None:
    colour = next((colour for word, colour in _COLOURS.items() if word in line), None)
    rings = (colour == "red" or " reminder " in line) and sys.stdout.isatty()
    click.secho(line + "\a" * rings, fg=colour, bold=colour is not None)
