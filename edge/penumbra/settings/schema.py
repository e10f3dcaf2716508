"""Every setting, with its range and meaning."""

import os
import re
import socket
from collections.abc import Mapping
from datetime import time
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from penumbra.capture.pin import PIN_FILE
from penumbra.capture.settings import CameraSettings
from penumbra.care.bed_alert import BedAlertHours
from penumbra.care.person_size import PersonSize
from penumbra.care.zones import TimeOfDay, Zone
from penumbra.contract.event_types import EventType
from penumbra.contract.language import Language
from penumbra.link.broker import BrokerSettings
from penumbra.recognition.observation import DEFAULT_ACTION_THRESHOLD, DEFAULT_FALL_THRESHOLD
from penumbra.settings.mistakes import find_mistakes
from penumbra.settings.programs import Program
from penumbra.settings.resident import ResidentSettings
from penumbra.settings.setup_page import SetupPageSettings
from penumbra.thumbnails.thumbnailer import ThumbnailStyle

_LONGEST_NAME = 64

_TOLD_BY_DEFAULT = tuple(each for each in EventType if each.rings or each is EventType.TEST)


class RemoteSettings(BaseModel):
    """The values that `config/set` may change. Each number is also a Home Assistant control."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    fall_threshold: float = Field(
        default=DEFAULT_FALL_THRESHOLD,
        strict=True,
        ge=0.01,
        le=1,
        title="Fall threshold",
        description="The fall score at which a fall is suspected. A lower value catches more "
        "falls and raises more false alarms.",
    )
    action_threshold: float = Field(
        default=DEFAULT_ACTION_THRESHOLD,
        strict=True,
        ge=0,
        le=1,
        title="Action threshold",
        description="The confidence at which an action is reported.",
    )
    motion_sensitivity: float = Field(
        default=0.5,
        strict=True,
        ge=0,
        le=1,
        title="Motion sensitivity",
        description="A higher value sees fainter motion, and more noise.",
    )
    confirm_after_s: float = Field(
        default=15.0,
        strict=True,
        ge=1,
        le=600,
        title="Confirm a fall after",
        description="How long a person has to get up before a suspected fall rings.",
    )
    on_floor_after_s: float = Field(
        default=60.0,
        strict=True,
        ge=5,
        le=3600,
        title="Report someone on the floor after",
        description="How long a person may be on the floor, if no fall was seen.",
    )
    inactivity_after_s: float = Field(
        default=3 * 3600.0,
        strict=True,
        ge=20,
        le=48 * 3600,
        title="Report inactivity after",
        description="How long a person may go without walking, while they are in the room but not "
        "in bed or in a rest zone.",
    )
    in_bed_after_s: float = Field(
        default=12 * 3600.0,
        strict=True,
        ge=20,
        le=48 * 3600,
        title="Report someone in bed after",
        description="How long a person may stay in bed, at any hour.",
    )
    unseen_after_s: float = Field(
        default=12 * 3600.0,
        strict=True,
        ge=20,
        le=48 * 3600,
        title="Report nobody seen after",
        description="How long someone who is at home may go without being seen up and moving in "
        "any room.",
    )
    timers_off: tuple[Literal["still", "in_bed_too_long", "unseen"], ...] = Field(
        default=(),
        max_length=3,
        title="Inactivity timers that are off",
        description="Switches these inactivity timers off, for a room that should report falls "
        "only. The timer for someone on the floor is always on.",
    )
    seen_by: TimeOfDay | None = Field(
        default=None,
        title="Report nobody up by",
        description="The local time by which someone should have been up each morning.",
    )
    night_from: TimeOfDay = Field(
        default=time(22),
        title="Night begins",
        description="The local time at which the night begins.",
    )
    night_until: TimeOfDay = Field(
        default=time(6), title="Night ends", description="The local time at which the night ends."
    )
    night_inactivity_after_s: float | None = Field(
        default=None,
        strict=True,
        ge=20,
        le=48 * 3600,
        title="Report inactivity at night after",
        description="Takes the place of the limit for inactivity at night.",
    )
    bed_alert: BedAlertHours = Field(
        default="off",
        title="Gentle alert",
        description="When to tell that someone sits up in bed or leaves it: `off`, `night`, "
        "`always`, or hours such as `21:30-07:00`.",
    )
    remind_every_s: float = Field(
        default=120.0,
        strict=True,
        ge=1,
        le=1500,
        title="Remind every",
        description="The time between reminders of an open alert.",
    )
    remind_after_acknowledge_s: float = Field(
        default=900.0,
        strict=True,
        ge=1,
        le=7200,
        title="Remind again after acknowledging",
        description="How long reminders stop once somebody is on the way.",
    )
    zones: tuple[Zone, ...] = Field(
        default=(),
        max_length=16,
        description="The zones of the picture. A change replaces the whole list.",
    )
    language: Language | None = Field(
        default=None,
        title="Language",
        description="The language of the set-up page. If it is not set, the page follows voice.",
    )
    person_size: PersonSize | None = Field(
        default=None, description="How tall a person looks in the picture. Calibration measures it."
    )

    @field_validator("zones")
    @classmethod
    def _names_differ(cls, zones: tuple[Zone, ...]) -> tuple[Zone, ...]:
        names = [zone.name for zone in zones]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two zones are named {repeated!r}")
        return zones

    @model_validator(mode="after")
    def _adds_no_mistake(self, info: ValidationInfo) -> "RemoteSettings":
        if info.context and (new := [m for m in self.mistakes if m not in info.context["known"]]):
            raise ValueError(new[0])
        return self

    @property
    def mistakes(self) -> list[str]:
        """Those in a file are told as a fault, since a node that does not start sees no fall."""
        return list(find_mistakes((self.night_from, self.night_until), self.seen_by, self.zones))

    def changed(self, values: Mapping[str, Any]) -> "RemoteSettings":
        """These settings with `values`. A new mistake is a `ValidationError` like any other."""
        return RemoteSettings.model_validate(
            self.model_dump(mode="json") | dict(values), context={"known": self.mistakes}
        )


def safe_name(name: str) -> str:
    """Fit for a topic, a folder and a Home Assistant id."""
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:_LONGEST_NAME] or "penumbra"


class Settings(RemoteSettings, CameraSettings, BrokerSettings, SetupPageSettings, ResidentSettings):
    """All of a node's settings. Those not in `RemoteSettings` are set on the device only."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True
    )

    node: str = Field(
        default_factory=lambda: safe_name(socket.gethostname()),
        description="The node's name in its topics, by default the host's name. Each node needs "
        "its own, of up to 64 letters, digits, `_` and `-`.",
    )
    state_dir: Path | None = Field(
        default=None,
        description="The state folder. By default it is the one that systemd made, or else "
        "`~/.local/state/penumbra/NODE`.",
    )
    model: Path | None = Field(
        default=None, description="A model made by `penumbra train`, in place of the shipped one."
    )
    encoder: bool = Field(
        default=True,
        description="Whether to run posture checks. Without them the node needs less memory, and "
        "makes more mistakes.",
    )
    second_check: bool = Field(
        default=True,
        description="Whether to run second checks. With `false`, the node does not report their "
        "model as missing.",
    )
    thumbnail_style: ThumbnailStyle = Field(
        default="pictogram",
        description="The picture that goes with an alert. `salience` and `person` show a person's "
        "build.",
    )
    thumbnail_actions: bool = Field(
        default=False, description="Whether each action gets a thumbnail too."
    )
    publish_actions: bool = Field(
        default=True, description="With `false`, no action leaves the node."
    )
    publish_presence: bool = Field(
        default=True,
        description="With `false`, the node does not publish where the person is. Alerts still "
        "name the zone. There is then no weekly note, and no gentle alert over MQTT.",
    )
    home: str | None = Field(
        default=None,
        min_length=1,
        max_length=_LONGEST_NAME,
        description="Nodes with the same `home` tell each other when they see someone. It needs "
        "`publish_presence`.",
    )
    alert_program: Program = Field(
        default=(),
        repr=False,  # it may hold a token
        description="A program that is run for each alert, with its arguments.",
    )
    alert_program_events: tuple[EventType, ...] = Field(
        default=_TOLD_BY_DEFAULT,
        description="The types of event that the program gets. It cannot be given `action`.",
    )
    alert_program_timeout_s: float = Field(
        default=30.0,
        strict=True,
        ge=1,
        le=600,
        description="The program is stopped after this time.",
    )
    discovery: bool = Field(
        default=True, description="Whether to announce the node to Home Assistant."
    )
    discovery_prefix: str = Field(
        default="homeassistant",
        pattern=r"^[\w-]+(/[\w-]+)*$",
        max_length=100,
        description="The start of Home Assistant's discovery topics.",
    )

    @field_validator("node")
    @classmethod
    def _fits_a_topic(cls, node: str) -> str:
        if not re.fullmatch(rf"[A-Za-z0-9_-]{{1,{_LONGEST_NAME}}}", node):
            raise ValueError(
                f"may hold only 1 to {_LONGEST_NAME} of a-z, A-Z, 0-9, _ and -, "
                f"such as {safe_name(node)!r}"
            )
        return node

    @field_validator("alert_program_events")
    @classmethod
    def _are_no_diary(cls, event_types: tuple[EventType, ...]) -> tuple[EventType, ...]:
        if EventType.ACTION in event_types:
            raise ValueError("cannot hold 'action': alerts would wait behind a day's actions")
        return event_types

    @field_validator("home")
    @classmethod
    def _may_share(cls, home: str | None, info: ValidationInfo) -> str | None:
        if home and info.data.get("publish_presence") is False:
            raise ValueError("shares presence with other nodes, but publish_presence is false")
        return home

    @property
    def state_folder(self) -> Path:
        """`state_dir`, or else the one that systemd made, or else one in the user's home."""
        if self.state_dir:
            return self.state_dir
        if from_systemd := os.environ.get("STATE_DIRECTORY"):
            return Path(from_systemd.split(":")[0])
        home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        return home / "penumbra" / self.node

    @property
    def pin_file(self) -> Path:
        return self.state_folder / PIN_FILE

    @property
    def remote(self) -> RemoteSettings:
        given = self.model_fields_set & RemoteSettings.model_fields.keys()
        return RemoteSettings(**{key: getattr(self, key) for key in given})
