"""Buttons that are keys of a USB or Bluetooth input device."""

import os
import select
import threading
from contextlib import closing, suppress
from pathlib import Path

from evdev import InputDevice, ecodes

from penumbra.contract.language import later
from penumbra.resident.buttons import Buttons
from penumbra.settings.resident import Button

DEVICES = Path("/dev/input")
_LOOK_EVERY_S = 0.25  # a Bluetooth key that wakes up appears as a new device
_UP, _DOWN = 0, 1  # 2 is the keyboard's own repeat
_PARTS = ("", " keyboard", " consumer control", " system control", " mouse")
_ABSENT = later("is not connected"), later("Plug it in or wake it, and check its battery.")
_FORBIDDEN = later("may not be read"), later("Add the camera's user to the group input.")
_TAKEN = (
    later("is held by another program"),
    later("Stop that program. A key can serve only one camera."),
)
_NO_SUCH_KEY = (
    later("names a key that its device lacks"),
    later("Correct the key, or leave it out."),
)


class Keys:
    """Follows devices as they come and go. Nothing is kept of any key but the ones named."""

    def __init__(self, buttons: Buttons, *, exclusive: bool = True) -> None:
        """`exclusive` keeps the keys from the console, where they would type or switch off."""
        self._buttons = buttons
        self._exclusive = exclusive
        self._wanted = [button for button in buttons.jobs if button.device]
        #: By path, since a device cannot be hashed.
        self._open: dict[str, tuple[InputDevice[str], list[Button]]] = {}
        self._settled: set[tuple[Path, int, int]] = set()  # open, or of no use
        self._lacking: set[Button] = set()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._work, name="keys", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(4 * _LOOK_EVERY_S)
        for device in self._devices():
            self._drop(device)

    def look(self) -> None:
        """Open the wanted devices that have appeared, and note which buttons have none."""
        troubles: dict[Button, tuple[str, str]] = {}
        present = set()
        for path in sorted(DEVICES.glob("event*")):
            try:
                # The path of a device that has gone is given to the next one.
                identity = path, path.stat().st_ino, path.stat().st_ctime_ns
                present.add(identity)
                if identity not in self._settled and self._try(path, troubles):
                    self._settled.add(identity)
            except PermissionError:
                troubles = dict.fromkeys(self._wanted, _FORBIDDEN) | troubles
            except (OSError, UnicodeError):
                continue  # it went away meanwhile, or has a name that no setting can hold
        self._settled &= present
        for button in self._wanted:
            if any(button in served for _, served in self._open.values()):
                self._buttons.works(button)
                self._lacking.discard(button)  # only another part of its device did
                continue
            if button in self._lacking:
                troubles.setdefault(button, _NO_SUCH_KEY)
            self._buttons.fails(button, *troubles.get(button, _ABSENT))
            self._settled = {each for each in self._settled if not _is_path_of(button, each[0])}

    def _devices(self) -> "list[InputDevice[str]]":
        return [device for device, _ in self._open.values()]

    def _work(self) -> None:
        while not self._closed.is_set():
            try:
                self.look()
                for device in select.select(self._devices(), [], [], _LOOK_EVERY_S)[0]:
                    self._read(device)
            except Exception as error:  # a dead thread would lose presses without a fault
                problem = f"{later('cannot be read')} ({type(error).__name__})"
                for button in self._wanted:
                    self._buttons.fails(button, problem, later("Restart the camera."))
                self._closed.wait(1)

    def _try(self, path: Path, troubles: dict[Button, tuple[str, str]]) -> bool:
        """Return False if it is worth another try."""
        if str(path) in self._open:
            return False
        device = InputDevice(str(path))
        try:
            codes = device.capabilities().get(ecodes.EV_KEY, [])
            named = [each for each in self._wanted if _names(each, device.name, path)]
            served = [each for each in named if codes and (not each.key or _code(each) in codes)]
            self._lacking = (self._lacking | set(named)) - set(served)
            if served and self._exclusive:
                try:
                    device.grab()
                except OSError:
                    troubles.update(dict.fromkeys(served, _TAKEN))
                    return False
            if served:
                held = device.active_keys()
                self._open[str(path)] = device, served
                for code in held:
                    if button := _button_for(code, served):
                        self._buttons.down(button, already=True)
            return True
        finally:
            if str(path) not in self._open:
                device.close()

    def _read(self, device: "InputDevice[str]") -> None:
        _, served = self._open[str(device.path)]
        try:
            for event in device.read():
                button = _button_for(event.code, served)
                if event.type == ecodes.EV_KEY and button and event.value == _DOWN:
                    self._buttons.down(button)
                elif event.type == ecodes.EV_KEY and button and event.value == _UP:
                    self._buttons.up(button)
        except BlockingIOError:
            pass
        except OSError:
            self._drop(device)

    def _drop(self, device: "InputDevice[str]") -> None:
        _, served = self._open.pop(str(device.path), (device, []))
        for button in served:
            self._buttons.up(button)
        self._settled = {each for each in self._settled if str(each[0]) != device.path}
        with suppress(OSError):
            device.close()


def device_names() -> list[str]:
    """Return the names of the connected devices that have keys."""
    names = set()
    for path in DEVICES.glob("event*"):
        with suppress(OSError, UnicodeError), closing(InputDevice(str(path))) as device:
            if ecodes.EV_KEY in device.capabilities():
                names.add(device.name)
    return sorted(names)


def _names(button: Button, name: str, path: Path) -> bool:
    # One Bluetooth key appears as several devices, such as "NAME Consumer Control".
    wanted, name = (" ".join(text.casefold().split()) for text in (button.device or "", name))
    return _is_path_of(button, path) or name in (wanted + part for part in _PARTS)


def _is_path_of(button: Button, path: Path) -> bool:
    given = button.device or ""
    return given.startswith("/") and os.path.realpath(given) == os.path.realpath(path)


def _code(button: Button) -> int | None:
    return ecodes.ecodes.get(button.key or "")


def _button_for(code: int, served: list[Button]) -> Button | None:
    """A key that is named comes before "any key"."""
    matching = [each for each in served if not each.key or _code(each) == code]
    return max(matching, key=lambda each: bool(each.key), default=None)
