"""Buttons and the light on a Raspberry Pi's GPIO pins."""

import importlib
import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import gpiozero

from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.resident.buttons import Buttons
from penumbra.settings.resident import Button

Light = Literal["on", "off", "blind", "alert"]
_BLINKS_S = {"blind": (2.8, 0.2), "alert": (0.5, 0.5)}  # on, off
_BOUNCE_S = 0.01  # lgpio drops what is shorter: noise on a long wire, but no finger's press
_TRY_EVERY_S = 10.0
_REMEDY = later(
    "Pins need a Raspberry Pi, the camera's user in the group gpio, and no other program on them."
)


def load_lgpio(folder: Path) -> None:
    """Import lgpio, which makes a pipe in the working folder. The service's is read-only.

    The whole process changes folder for a moment, so call this before other threads open files.
    """
    parent = folder if os.access(folder, os.W_OK) else None
    with suppress(ImportError, OSError), tempfile.TemporaryDirectory(dir=parent) as scratch:
        home = os.open(".", os.O_PATH)
        try:
            os.chdir(scratch)
            importlib.import_module("lgpio")  # keeps both ends open, so the name can go
        finally:
            os.fchdir(home)
            os.close(home)


class Pins:
    """A thread sets the light, and keeps trying the pins that could not be opened."""

    def __init__(self, buttons: Buttons, led_pin: int | None, folder: Path) -> None:
        self.light_fault: Fault | None = None
        self._buttons = buttons
        self._led_pin = led_pin
        self._factory: Any = None
        self._switches: dict[Button, Any] = {}
        self._led: Any = None
        self._light: Light = "off"
        self._news = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="pins", daemon=True)
        load_lgpio(folder)

    def start(self) -> None:
        self._thread.start()

    def show(self, light: Light) -> None:
        if light != self._light:
            self._light = light
            self._news.set()

    def close(self) -> None:
        self._closed = True
        self._news.set()
        if self._thread.is_alive():
            self._thread.join(2)
        for device in filter(None, [*self._switches.values(), self._led]):
            with suppress(Exception):
                device.close()

    def look(self) -> None:
        """Open the pins that are not open yet. Each pin library has errors of its own."""
        for button in self._buttons.jobs:
            if button.pin is not None and button not in self._switches:
                try:
                    self._switches[button] = self._open_switch(button)
                    self._buttons.works(button)
                except Exception as error:
                    self._buttons.fails(button, f"cannot be read ({_cause(error)})", _REMEDY)
        if self._led_pin is not None and self._led is None:
            try:
                self._led = gpiozero.LED(self._led_pin, pin_factory=self._pin_factory())
                self.light_fault = None
            except Exception as error:
                reason = later(
                    "The light on GPIO{pin} cannot be set ({error}).",
                    pin=self._led_pin,
                    error=_cause(error),
                )
                self.light_fault = Fault("led", reason, _REMEDY)

    def _work(self) -> None:
        shown = None
        while not self._closed:
            self.look()
            if self._led and (light := self._light) != shown:
                shown = light
                if light in _BLINKS_S:
                    self._led.blink(*_BLINKS_S[light])
                elif light == "on":
                    self._led.on()
                else:
                    self._led.off()
            self._news.wait(_TRY_EVERY_S)
            self._news.clear()

    def _open_switch(self, button: Button) -> Any:
        factory = self._pin_factory()
        switch = gpiozero.DigitalInputDevice(
            button.pin, pull_up=True, bounce_time=_BOUNCE_S, pin_factory=factory
        )
        switch.when_activated = lambda: self._buttons.down(button)
        switch.when_deactivated = lambda: self._buttons.up(button)
        if switch.is_active:
            self._buttons.down(button, already=True)
        return switch

    def _pin_factory(self) -> Any:
        """None leaves the choice to gpiozero, if the user has made one."""
        if gpiozero.Device.pin_factory or os.environ.get("GPIOZERO_PIN_FACTORY"):
            return None
        if self._factory is None:
            chip = _header_chip()
            self._factory = importlib.import_module("gpiozero.pins.lgpio").LGPIOFactory(chip)
        return self._factory


def _header_chip() -> int:
    """Find the header's chip by its label, as its number on a Pi 5 changes with the kernel."""
    problem = "this board has no Raspberry Pi pins"
    for path in sorted(Path("/dev").glob("gpiochip*")):
        if not os.access(path, os.R_OK | os.W_OK):
            problem = "no permission"
            continue
        lgpio, number = importlib.import_module("lgpio"), int(path.name.removeprefix("gpiochip"))
        handle = lgpio.gpiochip_open(number)
        try:
            if lgpio.gpio_get_chip_info(handle)[3].startswith("pinctrl-"):
                return number
        finally:
            lgpio.gpiochip_close(handle)
    raise LookupError(problem)


def _cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error).strip("'")
