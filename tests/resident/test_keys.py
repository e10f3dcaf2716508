"""evdev reads the kernel's own records from pipes. Only the devices' ioctls are stood in for."""

import errno
import os
import struct
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from evdev import InputDevice, _input, ecodes

from penumbra.doctor.resident import check_buttons
from penumbra.resident import keys
from penumbra.resident.buttons import Buttons
from penumbra.settings import Settings
from tests.support.broker import wait_until

ENTER, UP = ecodes.KEY_ENTER, ecodes.KEY_VOLUMEUP


class Gadget:
    def __init__(self, path, name, held=(), taken=False, forbidden=False):
        self.path, self.name, self.held = path, name, list(held)
        self.taken, self.forbidden = taken, forbidden
        self.grabbed = self.gone = False

    def send(self, code, *values, kind=ecodes.EV_KEY):
        os.write(self.fd, b"".join(struct.pack("llHHi", 0, 0, kind, code, each) for each in values))

    def unplug(self):
        self.gone = True
        self.path.unlink()
        self.send(0, 0, kind=ecodes.EV_SYN)


@pytest.fixture
def plug(tmp_path, monkeypatch):
    gadgets = {}

    def gadget_at(fd):
        return gadgets[str(Path(f"/proc/self/fd/{fd}").readlink())]

    def describe(fd):
        return 3, 1, 1, 1, gadget_at(fd).name, "", ""

    def grab(fd, _):
        if gadget_at(fd).taken:
            raise OSError(errno.EBUSY, "busy")
        gadget_at(fd).grabbed = True

    class Device(InputDevice):
        """Adds the two errors that a pipe cannot give."""

        def __init__(self, path):
            self.gadget = gadgets[path]
            if self.gadget.forbidden:
                raise PermissionError
            super().__init__(path)

        def read(self):
            if self.gadget.gone:
                raise OSError(errno.ENODEV, "gone")
            return super().read()

    for name, answer in {
        "ioctl_devinfo": describe,
        "ioctl_EVIOCGVERSION": lambda _: 1,
        "ioctl_capabilities": lambda _: {ecodes.EV_KEY: [ENTER, UP]},
        "ioctl_EVIOCGEFFECTS": lambda _: 0,
        "ioctl_EVIOCG_bits": lambda fd, _: gadget_at(fd).held,
        "ioctl_EVIOCGRAB": grab,
    }.items():
        monkeypatch.setattr(_input, name, answer)

    def plug(name, number=0, **state):
        path = tmp_path / f"event{number}"
        gadget = gadgets[str(path)] = Gadget(path, name, **state)
        os.mkfifo(path)
        gadget.fd = os.open(path, os.O_RDWR)
        stack.callback(os.close, gadget.fd)
        return gadget

    monkeypatch.setattr(keys, "DEVICES", tmp_path)
    monkeypatch.setattr(keys, "InputDevice", Device)
    with ExitStack() as stack:
        yield plug


@pytest.fixture
def listen(plug):
    def listen(clock=lambda: 0, **settings):
        buttons = Buttons(Settings(**settings), clock)
        reader = stack.enter_context(closing(keys.Keys(buttons)))
        reader.look()
        reader.start()
        return buttons

    with ExitStack() as stack:
        yield listen


def test_a_named_key_says_all_right_and_any_other_calls_for_help(plug, listen):
    remote, keyboard = plug("Shutter  Consumer Control"), plug("Shutter Pro", 1)
    ok = {"device": "shutter", "key": "key_enter"}
    buttons = listen(help_button="Shutter", all_right_button=ok)
    assert (remote.grabbed, keyboard.grabbed, buttons.faults) == (True, False, [])
    remote.send(UP, 1)  # and it is never let go
    assert wait_until(buttons.take) == {"help"}
    remote.send(UP, 2, 2, 2)
    remote.send(UP, 1, kind=ecodes.EV_MSC)
    remote.send(ENTER, 1, 0)
    assert wait_until(buttons.take) == {"all_right"}


def test_a_key_that_goes_is_a_fault_and_works_again_on_its_return(plug, listen, tmp_path):
    (tmp_path / "by-id").symlink_to("event0")
    buttons = listen(help_button=str(tmp_path / "by-id"))
    for _ in range(2):
        assert "is not connected" in wait_until(lambda: buttons.faults)[0].reason
        pendant = plug("Pendant")
        wait_until(lambda: not buttons.faults)
        pendant.send(ENTER, 1, 0)
        assert wait_until(buttons.take) == {"help"}
        pendant.unplug()


@pytest.mark.parametrize(("job", "pressed"), [("help", {"help"}), ("all_right", set())])
def test_a_key_found_held_may_call_but_never_cancels_and_is_stuck_later(job, pressed, plug, listen):
    now, pendant = [0], plug("Pendant", held=[ENTER])
    buttons = listen(lambda: now[0], **{f"{job}_button": "Pendant"})
    assert (buttons.take(), buttons.faults) == (pressed, [])
    now[0] = 61
    assert [fault.name for fault in buttons.faults] == [f"{job}_button"]
    pendant.send(ENTER, 0)
    wait_until(lambda: not buttons.faults)


@pytest.mark.parametrize(("state", "cause"), [("taken", "another"), ("forbidden", "not be read")])
def test_a_key_that_cannot_be_had_says_why_and_is_tried_again(state, cause, plug, listen):
    pendant = plug("Pendant", **{state: True})
    buttons = listen(help_button="Pendant")
    assert cause in buttons.faults[0].reason
    setattr(pendant, state, False)
    wait_until(lambda: not buttons.faults)


def test_doctor_names_the_devices_that_there_are(plug, tmp_path):
    pendant = plug("Pendant")

    def check(button):
        return str(check_buttons(Settings(help_button=button, state_dir=tmp_path)))

    assert check("Pendant").startswith("ok") and not pendant.grabbed
    assert "not connected. Devices with keys: 'Pendant'" in check("Pendnat")
    assert "device lacks" in check({"device": "Pendant", "key": "KEY_F13"})
