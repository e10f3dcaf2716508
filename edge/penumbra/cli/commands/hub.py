"""`penumbra hub`, and the commands that look after a hub."""

from __future__ import annotations

import getpass
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from penumbra.cli.logs import log_to_stderr
from penumbra.common.errors import InputError
from penumbra.system import installation

if TYPE_CHECKING:
    from penumbra.hub.archive import Archive
    from penumbra.hub.residents import Stay
    from penumbra.hub.settings import HubSettings


def _config_option(command: Callable[..., None]) -> Callable[..., None]:
    """Let --config stand before or after a subcommand's name."""

    def keep(context: click.Context, _: click.Parameter, path: Path | None) -> None:
        if path:
            context.meta["config"] = path

    help_text = "The hub's settings.  [default: the installed service's]"
    return click.option(
        "--config", type=Path, metavar="FILE", help=help_text, callback=keep, expose_value=False
    )(command)


def _config_path() -> Path:
    return Path(click.get_current_context().meta.get("config", installation.HUB_CONFIG))


def _settings() -> HubSettings:
    from penumbra.hub.settings import load_hub_settings

    path = _config_path()
    if path.absolute() != installation.HUB_CONFIG:
        return load_hub_settings(path)
    if not path.exists():
        raise InputError("No hub is installed here", "Give a hub's settings with --config")
    installation.become_service_user()  # the service writes these files, and must own new ones
    settings = load_hub_settings(path)
    return settings.model_copy(update={"state_dir": settings.state_dir or installation.HUB_STATE})


@contextmanager
def _archive(settings: HubSettings, *, with_copies: bool = False) -> Iterator[Archive]:
    import sqlite3

    from penumbra.hub.archive import Archive

    try:
        with Archive(settings, with_copies=with_copies) as archive:
            yield archive
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use the database in {settings.state_folder}: {error}",
            "Check the disk, and try again",
        ) from None


@click.group("hub", invoke_without_command=True, subcommand_metavar="[COMMAND]")
@_config_option
def command() -> None:
    """Ring phones, serve the dashboard and keep the history, for every node on a broker."""
    log_to_stderr()
    if click.get_current_context().invoked_subcommand is None:
        from penumbra.hub.running import run_hub

        run_hub(_settings(), _config_path())


@command.command("check")
@_config_option
def check() -> None:
    """Check the settings and the files that they name, without contacting anybody."""
    from penumbra.hub.running import check_hub
    from penumbra.hub.settings import NODE_NAME

    check_hub(settings := _settings())
    # The hub also follows nodes that the settings do not list, so a name may still be one's.
    unmatched = settings.unmatched_rooms(room.node for room in settings.rooms)
    for contact, rooms in unmatched.items():
        for room in rooms:
            if not NODE_NAME.fullmatch(room):
                raise InputError(
                    f"{contact} is to be rung for {room!r}, but no room has that name",
                    'Write several as rooms = ["bedroom", "hall"]',
                )
    names = [
        f"{contact.name} (only for {', '.join(contact.rooms)})" if contact.rooms else contact.name
        for contact in settings.contacts
    ]
    click.echo(f"The settings are in order. An alert rings {', then '.join(names) or 'nobody'}.")
    for contact, rooms in unmatched.items():
        click.echo(
            f"No [[rooms]] matches {', '.join(rooms)} of {contact}. "
            "If no node has that name either, the running hub tells the contacts."
        )
    if not settings.dead_mans_switch:
        click.echo("There is no [dead_mans_switch], so nobody is told if the hub itself stops.")


@command.group("user")
def user() -> None:
    """Say who may log in to the dashboard."""


@user.command("add")
@click.argument("name")
@click.option("--manager", is_flag=True, help="May also change contacts, residents and logins.")
@click.option("--onlooker", is_flag=True, help="May look, but not answer or change anything.")
@click.option("--rooms", multiple=True, metavar="NAME", help="Only this node, group or person.")
@_config_option
def add_user(name: str, manager: bool, onlooker: bool, rooms: tuple[str, ...]) -> None:
    """Add a login, or replace one. The password is asked for, or read from a pipe."""
    from penumbra.hub.accounts import Accounts, Role
    from penumbra.hub.residents import scope_of

    if manager and onlooker:
        raise InputError("A login has one role", "Give --manager or --onlooker, not both")
    role: Role = "manager" if manager else "onlooker" if onlooker else "carer"
    with _archive(settings := _settings()) as archive:
        unknown = scope_of(rooms, settings, (), archive.stays()).unknown
        if sys.stdin.isatty():
            password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
        else:
            password = sys.stdin.readline(1000).rstrip("\r\n")
        Accounts(archive.connection).add(name, password, role, rooms)
    click.echo(f"{name} can now log in, as {'an' if onlooker else 'a'} {role}.")
    for each in unknown:
        click.echo(f"No node, group or person is named {each!r} yet, so that shows nothing.")


@user.command("remove")
@click.argument("name")
@_config_option
def remove_user(name: str) -> None:
    """Remove a login, and log it out everywhere."""
    from penumbra.hub.accounts import Accounts

    with _archive(_settings()) as archive:
        Accounts(archive.connection).remove(name)


@user.command("list")
@_config_option
def list_users() -> None:
    """Print each login's name, role and rooms."""
    from penumbra.hub.accounts import Accounts

    with _archive(_settings()) as archive:
        for account in Accounts(archive.connection).all():
            click.echo(f"{account.name}\t{account.role}\t{', '.join(account.rooms) or 'all'}")


@command.command("residents")
@_config_option
def list_residents() -> None:
    """Print who has lived in which room, from when, and until when."""
    from penumbra.hub.clock import Clock

    with _archive(settings := _settings()) as archive:
        for stay in sorted(archive.stays(), key=lambda stay: stay.name):
            ends = (stay.since, stay.until)
            days = [f"{Clock(settings.timezone).local(at):%Y-%m-%d}" if at else "-" for at in ends]
            click.echo("\t".join([stay.name or "(not named)", stay.node, *days]))


@command.command("rename")
@click.argument("old")
@click.argument("new")
@_config_option
def rename(old: str, new: str) -> None:
    """Give OLD's records to NEW, who is the same person. A node stands for its unnamed records."""
    from penumbra.hub.settings import name_key

    with _archive(_settings(), with_copies=True) as archive:
        stays = [s for s in archive.stays_named([old]) if s.resident in ("", name_key(old))]
        if not (stays and new.strip()):
            raise InputError(
                f"There is nothing of {old!r} to rename", "See 'penumbra hub residents'"
            )
        archive.rename(stays, new.strip())
    click.echo(f"The history of {_described(stays)} is now {new}'s.")


@command.command("export")
@click.argument(
    "path", type=click.Path(dir_okay=False, allow_dash=True), default="-", metavar="[FILE.csv]"
)
@click.option("--rooms", multiple=True, metavar="NAME", help="Only this node, group or person.")
@_config_option
def export(path: str, rooms: tuple[str, ...]) -> None:
    """Write the incidents as CSV."""
    from penumbra.hub.archive import owners_of
    from penumbra.hub.clock import Clock
    from penumbra.hub.dashboard import history_views

    with _sheet(path) as write, _archive(settings := _settings()) as archive:
        owners = owners_of(archive.stays_named(rooms))
        write(history_views.export(settings, Clock(settings.timezone), owners))


@contextmanager
def _sheet(path: str) -> Iterator[Callable[[bytes], None]]:
    """Open a file while we may still be root, but empty it only when its content is ready."""

    def write(content: bytes) -> None:
        if path != "-" and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            file.truncate(0)
        file.write(content)

    is_new = path != "-" and not os.path.lexists(path)
    try:
        with click.open_file(path, "ab" if path != "-" else "wb") as file:
            yield write
    except (OSError, InputError) as error:
        if is_new:
            with suppress(OSError):
                Path(path).unlink()
        if isinstance(error, OSError):
            raise InputError(f"Cannot write {path}: {error.strerror}", "Check the path") from None
        raise


@command.command("erase")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@_config_option
def erase(name: str, yes: bool) -> None:
    """Erase the history of a person, or all of a home, group or node. Open incidents stay."""
    with _archive(_settings(), with_copies=True) as archive:
        if not (stays := archive.stays_named([name])):
            raise InputError(f"The hub has no history of {name!r}", "See 'penumbra hub residents'")
        whose = _described(stays) + ", and every damaged database" * bool(archive.damaged)
        if not yes:
            click.confirm(f"Erase for good the history of {whose}?", abort=True)
        if not archive.erase(stays):
            raise InputError("The history is erased, but not yet overwritten", "Restart the hub")
    click.echo(f"Erased the history of {whose}. Earlier backups still hold it.")


def _described(stays: list[Stay]) -> str:
    return ", ".join(dict.fromkeys(f"{s.name} in {s.node}" if s.name else s.node for s in stays))


@command.command("forget")
@click.argument("node")
@_config_option
def forget(node: str) -> None:
    """Remove a NODE that is gone for good, so that it is no longer reported as offline."""
    from penumbra.cli.shell import nodes_on
    from penumbra.hub.settings import NODE_NAME
    from penumbra.link.survey import clear_retained

    if not NODE_NAME.fullmatch(node):
        raise InputError(f"No node can be named {node!r}", "See 'penumbra status'")
    settings = _settings()
    if any(room.node == node for room in settings.rooms):
        raise InputError(f"The settings list {node}", "Remove its [[rooms]] first")
    with nodes_on(settings.resolve_broker()) as (connection, nodes):
        if any(each.node == node and each.online for each in nodes):
            raise InputError(f"{node} is online", "Stop it first")
        clear_retained(connection, node)
    click.echo(f"The broker has forgotten {node}, and so has a running hub. Its history stays.")


@command.command("set")
@click.argument("rooms")
@click.argument("changes", nargs=-1, required=True, metavar="KEY=VALUE...")
@click.option("--by", metavar="NAME", help="Who makes the change.  [default: your login]")
@_config_option
def set_in_rooms(rooms: str, changes: tuple[str, ...], by: str | None) -> None:
    """Send remote settings to ROOMS: a node, a group, a person, or all."""
    import pydantic_core

    from penumbra.cli.shell import nodes_on, report
    from penumbra.hub.residents import scope_of
    from penumbra.link.survey import ask

    values = {"by": by or os.environ.get("SUDO_USER") or getpass.getuser()}
    for key, _, text in (change.partition("=") for change in changes):
        try:
            values[key.strip()] = pydantic_core.from_json(text, allow_inf_nan=False)
        except ValueError:
            raise InputError(
                f"{key} has no value that can be read", "Write it like confirm_after_s=20"
            ) from None
    settings = _settings()
    with nodes_on(settings.resolve_broker()) as (connection, nodes):
        known = {*(each.node for each in nodes), *(room.node for room in settings.rooms)}
        chosen = sorted(filter(scope_of([rooms], settings, known).has_room, known))
        if not chosen:
            raise InputError(f"No room, group or person is named {rooms!r}", "Check [[rooms]]")
        results = ask(connection, "config/set", dict.fromkeys(chosen, values))
    report(results, "set")
