"""Turns the options of the Home Assistant add-on into runs of `penumbra setup`.

Only what has changed since the last start is passed on, so the dashboard's edits stay.
"""

import json
import os
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from pydantic import BaseModel, Field, ValidationError

from penumbra.common.errors import InputError
from penumbra.common.settings_file import describe_problems
from penumbra.container.board import ContainerBoard
from penumbra.container.volume import Volume
from penumbra.settings import load_settings
from penumbra.stored.files import StoredFile
from penumbra.wizard.changes import Changes
from penumbra.wizard.existing_broker import forget_node, login_at, nodes_known_to
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.logins import Login
from penumbra.wizard.node_file import node_name_for

#: The values of `setup`'s flags. One that ends in -file stands for the file's content.
_Flags = dict[str, str]
_TOGETHER = (
    {"source", "camera-username", "camera-password-file"},
    {"broker", "broker-username", "broker-password-file"},
    {"room", "person"},
    {"contact", "ntfy-server"},
)


class Camera(BaseModel):
    room: str
    source: str
    username: str = ""
    password: str = ""
    person: str = ""
    rotation: int = 0
    page_port: int | None = None


class Options(BaseModel):
    """As config.yaml describes them."""

    cameras: list[Camera] = Field(max_length=32)
    language: str = "en"
    first_contact: str = ""
    ntfy_server: str = ""
    dashboard_port: int | None = None
    new_password_for: str = ""
    broker: str = ""
    broker_username: str = ""
    broker_password: str = ""


def apply_options(volume: Volume, setup: Callable[[list[str]], None]) -> bool:
    """Return whether all are in force. One camera's mistake does not hold up the others."""
    options = _read(volume.options)
    cameras = {f"camera-{node_name_for(each.room)}"[:64]: each for each in options.cameras}
    if not cameras or len(cameras) < len(options.cameras):
        raise InputError("Each camera needs a room of its own", "List them under cameras")
    login, of_hub = _login(options), _flags_of_hub(options)
    has_hub = _move_hub(volume, login) or bool(options.first_contact)
    of_home = {
        "broker": login.url,
        "broker-username": login.username or "",
        "broker-password-file": login.password or "",
        "language": options.language,
    }
    record: StoredFile[dict[str, _Flags]] = StoredFile(
        volume.root / "applied-options.json", json.loads, lambda flags: json.dumps(flags).encode()
    )
    applied, is_well = record.load() or {}, True
    for name, camera in cameras.items():
        of_camera = of_home | _flags_of(camera) | {"room": camera.room * has_hub}
        changed = _changes(of_camera, applied.get(name, {}))
        changed |= _changes(of_hub, applied.get("hub", {}))
        if not (volume.config / f"{name}.toml").exists():
            # The broker may remember its name from an earlier installation.
            changed |= {"room": camera.room, "replace": ""}
        try:
            if changed:
                _run(setup, {"camera": name, **changed})
        except InputError as error:
            click.echo(f"The options for {camera.room} cannot be used. {error}", err=True)
            is_well = False
        else:
            record.save(applied := applied | {name: of_camera, "hub": of_hub})
    for name in applied.keys() - {"hub", *cameras}:
        _remove_camera(volume, name)
        del applied[name]
        record.save(applied)
    return is_well


def _read(path: Path) -> Options:
    try:
        return Options.model_validate_json(path.read_bytes())
    except ValidationError as error:
        cause = describe_problems(error, Options.model_fields, {})
        raise InputError(f"The options cannot be read: {cause}", "Correct them") from None


def _flags_of(camera: Camera) -> _Flags:
    return {
        "source": camera.source,
        "camera-username": camera.username,
        "camera-password-file": camera.password,
        "person": camera.person,
        "rotation": str(camera.rotation),
        "page-port": str(camera.page_port or ""),
    }


def _flags_of_hub(options: Options) -> _Flags:
    if options.first_contact and not options.ntfy_server:
        raise InputError("first_contact has no ntfy_server", "Name one, such as https://ntfy.sh")
    return {
        "contact": options.first_contact,
        "ntfy-server": options.first_contact and options.ntfy_server,
        "dashboard-port": str(options.dashboard_port or ""),
        "manager": options.new_password_for,
    }


def _changes(wanted: _Flags, applied: _Flags) -> _Flags:
    keys = {key for key, value in wanted.items() if value != applied.get(key)}
    keys.update(*(group for group in _TOGETHER if group & keys))
    return {key: value for key, value in wanted.items() if key in keys and value}


def _login(options: Options) -> Login:
    """The one in the options, or else the one that Home Assistant's Mosquitto add-on offers."""
    url, username, password = options.broker, options.broker_username, options.broker_password
    if not url:
        request = urllib.request.Request(
            f"{os.environ.get('SUPERVISOR_API', 'http://supervisor')}/services/mqtt",
            headers={"Authorization": f"Bearer {os.environ.get('SUPERVISOR_TOKEN', '')}"},
        )
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                offer = json.load(response)["data"]
            url = f"{'mqtts' if offer.get('ssl') else 'mqtt'}://{offer['host']}:{offer['port']}"
            username, password = offer.get("username", ""), offer.get("password", "")
        except (OSError, ValueError, KeyError):
            raise InputError(
                "Home Assistant offers no MQTT broker",
                "Start its Mosquitto add-on, or fill in the option broker",
            ) from None
    login = login_at(url)
    return (
        login.model_copy(update={"username": username, "password": password}) if username else login
    )


def _move_hub(volume: Volume, login: Login) -> bool:
    """Return whether there is a hub. It goes first, as `setup` would not part it from its rooms."""
    board = ContainerBoard(volume)
    hub = HubFile(board, changes := Changes(board))
    if not hub.is_new and hub.settings.broker != login.url:
        nodes_known_to(login)
        login.store(hub, changes)
        hub.save()
        changes.apply()
    return not hub.is_new


def _run(setup: Callable[[list[str]], None], flags: Mapping[str, str]) -> None:
    with TemporaryDirectory() as folder:
        words = ["--no-input", "--no-test"]
        for key, value in flags.items():
            if key.endswith("-file"):
                Path(folder, key).write_text(value)
                words.append(f"--{key}={Path(folder, key)}")
            else:
                words.append(f"--{key}={value}" if value else f"--{key}")
        setup(words)


def _remove_camera(volume: Volume, name: str) -> None:
    """Its state stays, so that its zones and lessons come back with it."""
    path, board = volume.config / f"{name}.toml", ContainerBoard(volume)
    if path.exists():
        path.replace(path.with_suffix(".removed"))
    settings = load_settings(path.with_suffix(".removed"))
    board.wait_until_stopped(volume.unit_named(name))
    hub = HubFile(board, changes := Changes(board))
    if room := hub.room(settings.node):
        hub.remove_table("rooms", hub.values["rooms"].index(room))
        hub.save()
        changes.apply()
    forget_node(settings.resolve_broker(), settings.node, settings.discovery_prefix)
    click.echo(f"The camera {settings.node} is removed.")
