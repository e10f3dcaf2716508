"""What the commands that talk to nodes through a broker share."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.common.errors import InputError

if TYPE_CHECKING:
    from penumbra.link.broker import Broker
    from penumbra.link.connection import Connection
    from penumbra.link.overview import NodeState

_log = logging.getLogger(__name__)

COLOURS = {"calm": None, "warning": "yellow", "alert": "red"}  #: by a line's level


def broker_options(command: Callable[..., None]) -> Callable[..., None]:
    return click.option("--broker", metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")(
        click.option(
            "--config",
            type=Path,
            metavar="FILE",
            help="Take the broker and login from a node's or a hub's settings.",
        )(command)
    )


def answer_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in [
        click.option("--note", metavar="TEXT", help="Kept with the incident."),
        click.option("--by", metavar="NAME", help="Who is answering."),
        click.argument("incident", required=False),
        click.argument("node"),
    ]:
        command = option(command)
    return broker_options(command)


def broker_from(config: Path | None, broker: str | None) -> Broker:
    from pydantic import ValidationError

    from penumbra.capture.address import holds_password
    from penumbra.common.settings_file import anchored, describe_problems, read_toml
    from penumbra.link.broker import BrokerSettings

    log_to_stderr()
    # The file's other keys are the node's or the hub's to judge.
    values = {k: v for k, v in (read_toml(config) if config else {}).items() if "broker" in k}
    try:
        settings = BrokerSettings.model_validate(values | ({"broker": broker} if broker else {}))
    except ValidationError as error:
        cause = describe_problems(error, BrokerSettings.model_fields, {})
        if broker and cause.startswith("broker:"):
            raise InputError(f"Bad option: {cause}", "Correct it on the command line") from None
        raise InputError(f"{config}: {cause}", "Correct the file") from None
    if holds_password(broker or ""):
        _log.warning("The password in --broker shows in the process list. Prefer --config")
    return anchored(settings, config.parent if config else Path()).resolve_broker()


@contextmanager
def nodes_on(broker: Broker) -> Iterator[tuple[Connection, list[NodeState]]]:
    from penumbra.link.connection import BrokerError
    from penumbra.link.overview import LEAVES, overview
    from penumbra.link.survey import connect_from_shell, look, no_link

    try:
        with closing(connect_from_shell(broker)) as connection:
            yield connection, overview(look(connection, LEAVES))
    except BrokerError as error:
        raise no_link(broker, error) from None


def named(name: str, nodes: list[NodeState]) -> NodeState:
    for node in nodes:
        if node.node == name:
            return node
    raise InputError(f"The broker knows no node named {name!r}", "See 'penumbra status'")


def answer(
    action: str, node: str, incident: str | None, broker: Broker, **signature: str | None
) -> None:
    """Send a command about an incident, which need not be named if it is the node's only one."""
    from penumbra.link.survey import ask

    with nodes_on(broker) as (connection, nodes):
        open_ids = [each.incident for each in named(node, nodes).incidents]
        if incident is None and len(open_ids) != 1:
            raise InputError(
                f"{node} has {len(open_ids) or 'no'} open incidents",
                "Name one that 'penumbra status' lists",
            )
        fields: dict[str, Any] = {"command": action, "incident": incident or open_ids[0]}
        if action == "false_alarm":
            fields["learn"] = True
        given = {key: text for key, text in signature.items() if text}
        results = ask(connection, "command", {node: fields | given})
    lesson = "and learnt from" if results[node].get("learned") else "but nothing was learnt"
    done = {"acknowledge": "acknowledged", "resolve": "resolved"}.get(
        action, f"closed as a false alarm, {lesson}"
    )
    report(results, f"{fields['incident']} {done}")


def report(results: Mapping[str, Mapping[str, Any]], done: str) -> None:
    """Print each node's result, and exit with 1 unless all are ok."""
    from penumbra.link.descriptions import printable

    for node, result in results.items():
        text = done if result.get("ok") else f"not done: {result.get('error')}"
        note = f" ({result['note']})" if result.get("note") else ""
        click.echo(printable(f"{node}: {text}{note}"), err=not result.get("ok"))
    if not all(result.get("ok") for result in results.values()):
        sys.exit(1)
