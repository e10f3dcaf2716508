"""The resident's speaker, buttons and light. These are set on the device only."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from penumbra.contract.language import LANGUAGES
from penumbra.settings.programs import Program

_LAST_PIN = 27


def _pin_number(pin: object) -> object:
    if isinstance(pin, str) and (
        number := re.fullmatch(r"(?i)\s*(?:gpio|bcm)? ?(\d{1,3})\s*", pin)
    ):
        return int(number[1])
    return pin


_Pin = Annotated[int, Field(strict=True, ge=0, le=_LAST_PIN), BeforeValidator(_pin_number)]


class Button(BaseModel):
    """A switch on a GPIO pin, or a key of an input device."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pin: _Pin | None = None
    #: Its name, or a path under /dev/input.
    device: str | None = Field(default=None, pattern=r"^[^\x00]+$", max_length=255)
    key: str | None = Field(default=None, pattern=r"^(KEY|BTN)_\w{1,40}$")  #: None is any key

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, button: object) -> object:
        button = _pin_number(button)
        if isinstance(button, dict | cls):
            return button
        return {"device" if isinstance(button, str) else "pin": button}

    @field_validator("key", mode="before")
    @classmethod
    def _in_capitals(cls, key: object) -> object:
        return key.upper() if isinstance(key, str) else key

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "Button":
        if (self.pin is None) == (self.device is None) or (self.key and not self.device):
            raise ValueError("should be a pin, or a device with or without a key")
        return self

    def __str__(self) -> str:
        if self.device is None:
            return f"GPIO{self.pin}"
        return f"{self.key or 'any key'} of {self.device!r}"


_Buttons = Annotated[
    tuple[Button, ...],
    Field(max_length=8),
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]


class ResidentSettings(BaseModel):
    voice: str | None = Field(
        default=None,
        max_length=20,
        description="The speaker's language: `de`, `en`, `es`, `fr`, `it`, `nl`, or a variant "
        "that eSpeak NG has, such as `en-us`. Without it the node is silent.",
    )
    voice_player: Program = Field(
        default=("aplay",),
        min_length=1,
        repr=False,  # it may hold a token
        description="The program that plays speech, with its arguments. It is run without a "
        "shell, and gets a WAV file (48 kHz, 16 bits, stereo) on standard input.",
    )
    voice_folder: Path | None = Field(
        default=None, description="A folder with your own sentences and recordings."
    )
    voice_repeat_s: float = Field(
        default=60.0,
        strict=True,
        ge=5,
        le=3600,
        description="The time between spoken repeats while an alert is open. After 30 repeats it "
        "is five times as long.",
    )
    help_button: _Buttons = Field(
        default=(), description="The button that calls for help, or a list of them."
    )
    all_right_button: _Buttons = Field(
        default=(), description='The "I am all right" button, or a list of them.'
    )
    led_pin: _Pin | None = Field(default=None, description="The GPIO number of the status light.")

    @property
    def serves_resident(self) -> bool:
        """Whether the node needs `penumbra.resident`."""
        return bool(self.voice) or self.has_buttons_or_light

    @property
    def has_buttons_or_light(self) -> bool:
        return bool(self.help_button or self.all_right_button) or self.led_pin is not None

    @field_validator("voice")
    @classmethod
    def _is_a_language_code(cls, voice: str | None) -> str | None:
        code = voice and voice.strip().lower().replace("_", "-")
        if code is not None and not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", code):
            raise ValueError(f"should be a language's code: {', '.join(LANGUAGES)}")
        return code

    @model_validator(mode="after")
    def _has_sentences(self) -> "ResidentSettings":
        if self.voice and self.voice.partition("-")[0] not in LANGUAGES and not self.voice_folder:
            raise ValueError(
                f"voice: should be one of {', '.join(LANGUAGES)}, "
                "unless voice_folder holds your own sentences"
            )
        return self

    @model_validator(mode="after")
    def _nothing_has_two_jobs(self) -> "ResidentSettings":
        light = () if self.led_pin is None else (Button(pin=self.led_pin),)
        names = [str(each) for each in self.help_button + self.all_right_button + light]
        for button in names:
            if sum(other.casefold() == button.casefold() for other in names) > 1:
                raise ValueError(
                    f"help_button, all_right_button and led_pin name {button} more than once"
                )
        return self
