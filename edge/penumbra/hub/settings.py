"""Every setting of the hub, and the file that holds them."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import time
from functools import cached_property
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyAddress,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from penumbra.common.errors import InputError
from penumbra.common.settings_file import anchored, describe_problems, read_toml
from penumbra.contract.language import Language
from penumbra.hub.addresses import NtfyTopic, web_address
from penumbra.hub.hours import Hours, TimeOfDay, WeeklyHours
from penumbra.link.broker import BrokerSettings

NODE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_STRICT = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValueError("should be one line of text")
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _is_ntfy_topic(url: str) -> str:
    NtfyTopic.parse(url)
    return url.strip()


def pushover_key(key: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]{30}", key.strip()):
        raise ValueError("should be the 30 letters and digits that Pushover shows")
    return key.strip()


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=64),
    AfterValidator(_one_line),
]
Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=120),
    AfterValidator(_one_line),
]
_Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
_NtfyUrl = Annotated[str, AfterValidator(_is_ntfy_topic)]
_WebUrl = Annotated[str, AfterValidator(web_address)]
_PushoverKey = Annotated[str, AfterValidator(pushover_key)]
_HostName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=253)]


def name_key(name: str) -> str:
    """Make names match however a keyboard capitalises, pads or composes them."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


class Contact(BaseModel):
    model_config = _STRICT

    name: Name = Field(description="The name that the other contacts see when this one answers.")
    ntfy: _NtfyUrl | None = Field(
        default=None, repr=False, description="The address of the contact's ntfy topic."
    )
    ntfy_token_file: Path | None = Field(
        default=None, description="A file that holds an access token for that topic."
    )
    ntfy_may_close: bool | None = Field(
        default=None,
        description="Whether this topic may close alerts. By default it may if it has a login, or "
        "if `penumbra setup` generated it.",
    )
    pushover_user: _PushoverKey | None = Field(
        default=None, repr=False, description="The contact's Pushover user key."
    )
    apprise: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = Field(
        default=(), max_length=8, repr=False, description="Apprise addresses, for other services."
    )
    rooms: _Names = Field(
        default=(),
        description="The nodes, groups or residents that the contact is rung for. By default it "
        "is all of them.",
    )
    hours: WeeklyHours | None = Field(
        default=None,
        description='When the contact is on duty: `"22:00-07:00"` for every day, or by weekday, as '
        'in `{ mon = "08:00-17:00", sat = ["08:00-12:00", "22:00-07:00"] }`. Hours that run past '
        "midnight belong to the day on which they start. By default it is always.",
    )
    pictures: bool = Field(
        default=False, description="Whether an alert's thumbnail is sent to this contact."
    )
    notices: bool = Field(
        default=True,
        description="Whether the contact is told of troubles, pauses and changed settings. If "
        "nobody on duty has this, the first contact is told. Only those who have it get the "
        "weekly note.",
    )
    morning_at: TimeOfDay | None = Field(
        default=None,
        description='The time of a daily message such as "Up at 7:40, twice in the night, all '
        'rooms watched."',
    )

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Contact":
        if not (self.ntfy or self.pushover_user or self.apprise):
            raise ValueError(f"{self.name} needs one of ntfy, pushover_user and apprise")
        return self

    @property
    def addresses(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.ntfy, self.pushover_user, *self.apprise)))


class HomeDetails(BaseModel):
    """What a ring says for whoever has to act on it. The push server can read it."""

    phone: Name | None = Field(
        default=None,
        repr=False,
        description="The resident's telephone number, in quotes. Each ring shows it.",
    )
    home_address: Line | None = Field(
        default=None, repr=False, description="The address of the home. Each ring shows it."
    )
    key_holder: Line | None = Field(
        default=None,
        repr=False,
        description="Who has a key, and how to reach them. Each ring shows it.",
    )


class RoomSettings(HomeDetails):
    model_config = _STRICT

    node: str = Field(
        pattern=f"^{NODE_NAME.pattern}$", description="The node that watches the room."
    )
    name: Name | None = Field(
        default=None,
        description='What messages call the room. In English, a name in lower case gets "the".',
    )
    person: Name | None = Field(default=None, description="Who lives in it.")
    groups: _Names = Field(
        default=(), description='The groups that it belongs to, such as `["east wing"]`.'
    )


class DeadMansSwitch(BaseModel):
    model_config = _STRICT

    ntfy: _NtfyUrl | None = Field(
        default=None,
        repr=False,
        description="An ntfy topic on a server outside the home, which is told if the hub falls "
        "silent.",
    )
    ntfy_token_file: Path | None = Field(
        default=None, description="A file that holds an access token for that topic."
    )
    url: _WebUrl | None = Field(
        default=None,
        repr=False,
        description="The address of a heartbeat service, which the hub fetches regularly.",
    )
    after_s: float = Field(
        default=2700,
        strict=True,
        ge=10,
        le=24 * 3600,
        description="How long the hub may be silent before the message is delivered.",
    )

    @model_validator(mode="after")
    def _leads_somewhere(self) -> "DeadMansSwitch":
        if not (self.ntfy or self.url):
            raise ValueError("needs ntfy or url")
        return self


class HubSettings(HomeDetails, BrokerSettings):
    model_config = _STRICT

    state_dir: Path | None = Field(
        default=None,
        description="The state folder. By default it is the one that systemd made, or else "
        "`~/.local/state/penumbra/hub`.",
    )
    port: int = Field(
        default=8090,
        strict=True,
        ge=0,
        le=65535,
        description="The dashboard's port. 0 takes any free one.",
    )
    address: IPvAnyAddress = Field(
        default=IPv4Address("127.0.0.1"),
        description="The address on which the dashboard listens. If it cannot listen, phones "
        "still ring.",
    )
    hosts: Annotated[tuple[_HostName, ...], BeforeValidator(_as_list)] = Field(
        default=(), description="Further names by which a browser may ask for the dashboard."
    )
    behind_https_proxy: bool = Field(
        default=False,
        description="Serves plain HTTP, for a proxy that adds HTTPS. Put the proxy's name in "
        "`hosts`.",
    )
    dashboard_url: _WebUrl | None = Field(
        default=None, description="Where a tap on a notification leads."
    )
    metrics_token_file: Path | None = Field(
        default=None,
        description="A file that holds a bearer token, with which other machines may read "
        "`/metrics`.",
    )
    timezone: ZoneInfo | None = Field(
        default=None,
        description='The home\'s time zone, such as `"Europe/London"`. By default it is the '
        "machine's.",
    )
    language: Language = Field(
        default="en", description="The language of messages and of the dashboard."
    )
    person: Name | None = Field(
        default=None, description="The resident of every room that names nobody else."
    )
    offline_after_s: float = Field(
        default=300,
        strict=True,
        gt=0,
        le=24 * 3600,
        description="How long a trouble must last before the contacts are told.",
    )
    escalate_after_s: float = Field(
        default=60,
        strict=True,
        ge=0,
        le=3600,
        description="How long to wait for an answer before ringing the next contact too.",
    )
    repeat_after_s: float = Field(
        default=60,
        strict=True,
        ge=1,
        le=900,
        description="How long to wait before the first repeat of an unanswered ring.",
    )
    ntfy_daily_limit: int | None = Field(
        default=None,
        strict=True,
        ge=1,
        description="The most messages a day for each ntfy server, if that should be lower than "
        "the server's own limit.",
    )
    pushover_token: _PushoverKey | None = Field(
        default=None, repr=False, description="The token of your Pushover application."
    )
    pushover_url: _WebUrl = Field(
        default="https://api.pushover.net", description="The address of Pushover's API."
    )
    keep_days: int = Field(
        default=400,
        strict=True,
        ge=1,
        le=3660,
        description="History that is older than this is deleted.",
    )
    night: Hours = Field(
        default=(time(22), time(6)),
        description="The hours in which leaving the bed counts as a trip at night.",
    )
    bed_zones: _Names = Field(
        default=("bed",),
        description="A rest zone counts as a bed if its name contains one of these words, or the "
        "word for a bed in any of the six languages.",
    )
    contacts: tuple[Contact, ...] = Field(
        default=(), max_length=100, description="Who is rung, in this order."
    )
    rooms: tuple[RoomSettings, ...] = Field(
        default=(),
        description="The names, residents and groups of the rooms. A node needs no entry.",
    )
    dead_mans_switch: DeadMansSwitch | None = Field(
        default=None, description="A server outside the home that tells you if the hub stops."
    )

    @field_validator("timezone", mode="before")
    @classmethod
    def _is_a_time_zone(cls, name: object) -> ZoneInfo:
        try:
            return ZoneInfo(str(name).strip())
        except (LookupError, ValueError, OSError):
            raise ValueError('should be a time zone such as "Europe/London"') from None

    @field_validator("contacts", "rooms", mode="before")
    @classmethod
    def _is_a_list_of_tables(cls, tables: object) -> object:
        if isinstance(tables, dict):
            raise ValueError("needs double brackets round its heading, as in [[contacts]]")
        return tables

    @model_validator(mode="after")
    def _is_consistent(self) -> "HubSettings":
        for what, names in [
            ("contacts are named", [contact.name.casefold() for contact in self.contacts]),
            ("rooms have the node", [room.node for room in self.rooms]),
        ]:
            if len(set(names)) < len(names):
                raise ValueError(f"two {what} {max(names, key=names.count)!r}")
        if not self.pushover_token and any(each.pushover_user for each in self.contacts):
            raise ValueError("pushover_user needs a pushover_token at the top of the file")
        return self

    @property
    def state_folder(self) -> Path:
        """`state_dir`, or else the one that systemd made, or else one in the user's home."""
        home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        from_systemd = os.environ.get("STATE_DIRECTORY", "").split(":")[0]
        return self.state_dir or Path(from_systemd or home / "penumbra/hub")

    @cached_property
    def _rooms_by_node(self) -> dict[str, RoomSettings]:
        return {room.node: room for room in self.rooms}

    def take_values(self, new: "HubSettings") -> None:
        """Change all at once, and so for every part of a running hub, which share this object."""
        object.__setattr__(self, "__dict__", dict(new.__dict__))

    def room(self, node: str) -> RoomSettings:
        return self._rooms_by_node.get(node) or RoomSettings(node=node)

    def room_name(self, node: str) -> str:
        room = self._rooms_by_node.get(node)
        return (room and room.name) or node

    def person_in(self, node: str) -> str | None:
        room = self._rooms_by_node.get(node)
        return (room and room.person) or self.person

    def details_of(self, node: str) -> HomeDetails:
        """Those at the top of the file hold for each room, unless they may be somebody else's."""
        room, shared = self._rooms_by_node.get(node), set(HomeDetails.model_fields)
        if self.person and name_key(self.person) != name_key(self.person_in(node) or ""):
            shared.clear()
        if not self.person and len({name_key(r.person) for r in self.rooms if r.person}) > 1:
            shared.discard("phone")
        own = {key: text for key in HomeDetails.model_fields if (text := getattr(room, key, None))}
        return HomeDetails(**{key: getattr(self, key) for key in shared} | own)

    def groups_of(self, node: str) -> tuple[str, ...]:
        room = self._rooms_by_node.get(node)
        return room.groups if room else ()

    def selects(self, names: Iterable[str], node: str, heard: Collection[str] = ()) -> bool:
        """Tell whether a contact's `rooms` hold the node, its person or a group. None means all.

        A room's name counts unless it is also a node's, such as a `heard` one, or another's.
        """
        wanted = set(map(name_key, names))
        if not wanted or not wanted.isdisjoint(self._names_of(node)):
            return True
        label = name_key(self.room_name(node))
        return label in wanted and label not in self._listed_names | set(map(name_key, heard))

    def unmatched_rooms(self, nodes: Iterable[str]) -> dict[str, list[str]]:
        """Return, by contact, the names in their `rooms` that select none of the nodes."""
        known = {"all", name_key(self.person or "")}
        for node in nodes:
            known.update(self._names_of(node), [name_key(self.room_name(node))])
        return {
            contact.name: unknown
            for contact in self.contacts
            if (unknown := [name for name in contact.rooms if name_key(name) not in known])
        }

    @cached_property
    def _listed_names(self) -> set[str]:
        return {name for room in self.rooms for name in self._names_of(room.node)}

    def _names_of(self, node: str) -> list[str]:
        own = ("all", node, self.person_in(node), *self.groups_of(node))
        return [name_key(name) for name in own if name]


def load_hub_settings(path: Path, **flags: Any) -> HubSettings:
    """Read and check the file. Flags that are None were not given."""
    return hub_settings_from(read_toml(path), path, **flags)


def hub_settings_from(values: dict[str, Any], path: Path, **flags: Any) -> HubSettings:
    try:
        settings = HubSettings.model_validate(values)
    except ValidationError as error:
        tables = {
            "contacts": Contact.model_fields,
            "rooms": RoomSettings.model_fields,
            "dead_mans_switch": DeadMansSwitch.model_fields,
        }
        cause = describe_problems(error, HubSettings.model_fields, tables)
        raise InputError(f"{path}: {cause}", "Correct the file") from None
    switch = settings.dead_mans_switch
    changes = {
        "contacts": tuple(anchored(contact, path.parent) for contact in settings.contacts),
        "dead_mans_switch": switch and anchored(switch, path.parent),
        **{key: value for key, value in flags.items() if value is not None},
    }
    return anchored(settings, path.parent).model_copy(update=changes)
