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
        repr=False,  # a URL may hold a password
        description="picam, jetson, a USB camera under /dev, an rtsp:// or http:// URL, or a file",
    )
    rotation: Literal[0, 90, 180, 270] = Field(
        default=0, description="Degrees to turn the picture clockwise, so that it is upright"
    )
    flip_horizontal: bool = Field(default=False, description="Swap left and right, after turning")
    flip_vertical: bool = Field(default=False, description="Swap top and bottom, after turning")
    camera_username: str | None = Field(default=None, description="Account on a network camera")
    camera_password_file: Path | None = Field(
        default=None, description="File that holds that account's password"
    )
    camera_verify_tls: bool = Field(
        default=False, description="Check the certificate of an rtsps:// or https:// camera"
    )
    camera_ca_file: Path | None = Field(
        default=None, description="The certificate to check it against; turns the check on"
    )
    camera_width: int = Field(
        default=640, ge=160, le=4096, description="Pixels to ask of a USB or CSI camera"
    )
    camera_height: int | None = Field(
        default=None,
        ge=120,
        le=4096,
        description="Pixels to ask of a USB or CSI camera; by default it follows the width",
    )
    camera_fps: int = Field(
        default=10, ge=5, le=60, description="Frames a second to ask of a USB or CSI camera"
    )
    camera_mode: str | None = Field(
        default=None,
        pattern=r"^[0-9]+(:[0-9]+(:[0-9]+(:[PU])?)?)?$",
        description="CSI sensor mode: WIDTH:HEIGHT on a Pi, a number on a Jetson",
    )
    camera_focus_m: float = Field(
        default=3.0, ge=0.1, le=100, description="Distance at which a Pi camera's focus is held"
    )

    @property
    def pin_file(self) -> Path | None:
        """Where the camera's first certificate is kept, if there is a state folder."""
        return None
