"""Which camera to use, and how. All of it is set locally only."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class CameraSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, hide_input_in_errors=True
    )

    source: str | None = Field(
        default=None,
        repr=False,
        description="The camera: `picam`, `jetson`, a USB camera under `/dev`, an `rtsp://` or "
        "`http://` address, or a video file.",
    )
    rotation: Literal[0, 90, 180, 270] = Field(
        default=0,
        description="How many degrees to turn the picture clockwise, so that people stand upright.",
    )
    flip_horizontal: bool = Field(
        default=False, description="Swaps left and right, after the rotation."
    )
    flip_vertical: bool = Field(
        default=False, description="Swaps top and bottom, after the rotation."
    )
    camera_username: str | None = Field(
        default=None, description="The account on a network camera."
    )
    camera_password_file: Path | None = Field(
        default=None, description="A file that holds that account's password."
    )
    camera_verify_tls: bool = Field(
        default=False,
        description="Checks the certificate of an `rtsps://` or `https://` camera against the "
        "system's authorities.",
    )
    camera_ca_file: Path | None = Field(
        default=None, description="Checks the certificate against this PEM file instead."
    )
    camera_width: int = Field(
        default=640,
        ge=160,
        le=4096,
        description="The width in pixels to ask of a USB or ribbon-cable camera. The latter "
        "rounds it up to a multiple of 128.",
    )
    camera_height: int | None = Field(
        default=None,
        ge=120,
        le=4096,
        description="The height in pixels. By default it is 3/4 of the width or, on a Pi, follows "
        "the sensor's shape.",
    )
    camera_fps: int = Field(
        default=10,
        ge=5,
        le=60,
        description="The frames a second to ask of a USB or ribbon-cable camera.",
    )
    camera_mode: str | None = Field(
        default=None,
        pattern=r"^[0-9]+(:[0-9]+(:[0-9]+(:[PU])?)?)?$",
        description='The sensor mode, such as `"1640:1232"` on a Pi or `"2"` on a Jetson. The '
        "default shows the whole view.",
    )
    camera_focus_m: float = Field(
        default=3.0,
        ge=0.1,
        le=100,
        description="The distance in metres at which a Pi camera's focus is held. Autofocus would "
        "look like motion.",
    )

    @property
    def pin_file(self) -> Path | None:
        """Where the camera's first certificate is kept, if there is a state folder."""
        return None
