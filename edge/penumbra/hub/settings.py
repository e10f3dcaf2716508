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
from penumbra.link.broker import BrokerSettings

NODE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_STRICT = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise ValueError("should be one line of text")
    return text


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _time_of_day(value: object) -> time:
    if isinstance(value, time):
        return value
    parts = re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)", str(value).strip())
    if not parts:
        raise ValueError('should be a time on the 24-hour clock, such as "07:30"')
    return time(int(parts[1]) % 24, int(parts[2]))


def _span_of_day(value: object) -> object:
    ends = re.split("[-\N{EN DASH}]", value) if isinstance(value, str) else value
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError('should look like "22:00-07:00"')
    return ends


def _is_ntfy_topic(url: str) -> str:
    NtfyTopic.parse(url)
    return url.strip()


def _is_pushover_key(key: str) -> str:
    if not re.fullmatch("[A-Za-z0-9]{30}", key.strip()):
        raise ValueError("should be the 30 letters and digits that Pushover shows")
    return key.strip()


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=64),
    AfterValidator(_one_line),
]
_Line = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=120),
    AfterValidator(_one_line),
]
_Names = Annotated[tuple[Name, ...], BeforeValidator(_as_list)]
_TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
_Hours = Annotated[tuple[_TimeOfDay, _TimeOfDay], BeforeValidator(_span_of_day)]
_NtfyUrl = Annotated[str, AfterValidator(_is_ntfy_topic)]
_WebUrl = Annotated[str, AfterValidator(web_address)]
_PushoverKey = Annotated[str, AfterValidator(_is_pushover_key)]
_HostName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=253)]


def name_key(name: str) -> str:
    """Make names match however a keyboard capitalises, pads or composes them."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_within(hours: tuple[time, time], moment: time) -> bool:
    """Tell whether `moment` lies in `hours`, which may run past midnight."""
    start, end = hours
    return start <= moment < end if start < end else moment >= start or moment < end


class Contact(BaseModel):
    model_config = _STRICT

    name: Name
    ntfy: _NtfyUrl | None = Field(default=None, repr=False)
    ntfy_token_file: Path | None = None
    ntfy_may_close: bool | None = None  #: by default it takes a login, or a generated topic
    pushover_user: _PushoverKey | None = Field(default=None, repr=False)
    apprise: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = Field(
        default=(), max_length=8, repr=False
    )
    rooms: _Names = ()  #: nodes, groups or persons; none means all
    hours: _Hours | None = None
    pictures: bool = False
    notices: bool = True
    morning_at: _TimeOfDay | None = None

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Contact":
        if not (self.ntfy or self.pushover_user or self.apprise):
            raise ValueError(f"{self.name} needs one of ntfy, pushover_user and apprise")
        return self


class HomeDetails(BaseModel):
    """What a ring says for whoever has to act on it. The push server can read it."""

    phone: Name | None = Field(
        default=None,
        repr=False,
        description="The resident's telephone number, in quotes. Each ring shows it.",
    )
    home_address: _Line | None = Field(
        default=None, repr=False, description="The address of the home. Each ring shows it."
    )
    key_holder: _Line | None = Field(
        default=None,
        repr=False,
        description="Who has a key, and how to reach them. Each ring shows it.",
    )


class RoomSettings(HomeDetails):
    model_config = _STRICT

    node: str = Field(pattern=f"^{NODE_NAME.pattern}$")
    name: Name | None = None
    person: Name | None = None
    groups: _Names = ()


class DeadMansSwitch(BaseModel):
    model_config = _STRICT

    ntfy: _NtfyUrl | None = Field(default=None, repr=False)
    ntfy_token_file: Path | None = None
    url: _WebUrl | None = Field(default=None, repr=False)
    after_s: float = Field(default=2700, strict=True, ge=10, le=24 * 3600)

    @model_validator(mode="after")
    def _leads_somewhere(self) -> "DeadMansSwitch":
        if not (self.ntfy or self.url):
            raise ValueError("needs ntfy or url")
        return self


class HubSettings(HomeDetails, BrokerSettings):
    model_config = _STRICT

    state_dir: Path | None = None
    port: int = Field(default=8090, strict=True, ge=0, le=65535)  #: 0 takes any free one
    address: IPvAnyAddress = IPv4Address("127.0.0.1")
    hosts: Annotated[tuple[_HostName, ...], BeforeValidator(_as_list)] = ()
    behind_https_proxy: bool = False
    dashboard_url: _WebUrl | None = None
    metrics_token_file: Path | None = None
    timezone: ZoneInfo | None = None
    language: Language = "en"
    person: Name | None = None
    offline_after_s: float = Field(default=300, strict=True, gt=0, le=24 * 3600)
    escalate_after_s: float = Field(default=60, strict=True, ge=0, le=3600)
    repeat_after_s: float = Field(default=60, strict=True, ge=1, le=900)
    ntfy_daily_limit: int | None = Field(default=None, strict=True, ge=1)
    pushover_token: _PushoverKey | None = Field(default=None, repr=False)
    pushover_url: _WebUrl = "https://api.pushover.net"
    keep_days: int = Field(default=400, strict=True, ge=1, le=3660)
    night: _Hours = (time(22), time(6))
    bed_zones: _Names = ("bed",)
    contacts: tuple[Contact, ...] = Field(default=(), max_length=100)
    rooms: tuple[RoomSettings, ...] = ()
    dead_mans_switch: DeadMansSwitch | None = None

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

    def room_name(self, node: str) -> str:
        room = self._rooms_by_node.get(node)
        return (room and room.name) or node

    def person_in(self, node: str) -> str | None:
        room = self._rooms_by_node.get(node)
        return (room and room.person) or self.person

    def details_of(self, node: str) -> HomeDetails:
        """Those at the top of the file are not for another resident than the one named there."""
        room, person = self._rooms_by_node.get(node), self.person_in(node) or ""
        home = self if name_key(self.person or person) == name_key(person) else None
        return HomeDetails(
            **{
                key: getattr(room, key, None) or getattr(home, key, None)
                for key in HomeDetails.model_fields
            }
        )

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
    try:
        settings = HubSettings.model_validate(read_toml(path))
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
