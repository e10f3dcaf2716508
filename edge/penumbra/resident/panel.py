"""Joins the speaker, the buttons and the light to the node. No call waits for a device."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from penumbra.care import Status, commands
from penumbra.contract.faults import Fault
from penumbra.pipeline import Result
from penumbra.resident.announcer import Announcer
from penumbra.resident.buttons import Buttons
from penumbra.resident.speaker import Speaker
from penumbra.resident.voice import Voice
from penumbra.settings import Settings

if TYPE_CHECKING:
    from penumbra.resident.pins import Light, Pins

_log = logging.getLogger(__name__)

_SAME_CALL_S = 30.0  # a frightened hand presses many times
_SLIP_S = 2.0  # or lands on both buttons
_SAME_ALL_RIGHT_S = 30.0


class Panel:
    def __init__(
        self, settings: Settings, start: Result, on_press: Callable[[], None] = lambda: None
    ) -> None:
        self._buttons = Buttons(settings, on_press=on_press)
        self._announcer = Announcer(
            settings.voice_repeat_s,
            has_button=bool(settings.all_right_button),
            paused=start.paused,
        )
        self._help_t = self._called_t = self._all_right_t = float("-inf")
        self._call: str | None = None  # the incident of the last press for help
        self._awaits_call = False
        self._said_all_right_of: set[str] = set()
        self._logged: list[Fault] = []
        self._devices = ExitStack()
        self._pins: Pins | None = None
        self._voice: Voice | None = None
        self._speaker: Speaker | None = None
        jobs = self._buttons.jobs
        if settings.led_pin is not None or any(each.pin is not None for each in jobs):
            from penumbra.resident import pins

            self._pins = pins.Pins(self._buttons, settings.led_pin, settings.state_folder)
            self._devices.callback(self._pins.close)
            self._pins.start()
        if any(each.device for each in jobs):
            from penumbra.resident.keys import Keys

            keys = Keys(self._buttons)
            self._devices.callback(keys.close)
            keys.start()
        if settings.voice:
            self._voice = Voice(settings)
            self._speaker = Speaker(self._voice)
            self._devices.callback(self._speaker.close)

    @property
    def faults(self) -> list[Fault]:
        light = self._pins and self._pins.light_fault
        speech = self._voice.faults if self._voice else []
        return [*self._buttons.faults, *speech, *([light] if light else [])]

    def take(self, now: Result) -> list[commands.Command]:
        """What was pressed since the last call. A press that changes nothing is answered here."""
        pressed, command = self._buttons.take(), None
        if "help" in pressed:
            if self._is_new_call(now):
                return [commands.CallForHelp()]
            answer = self._announcer.again()
        elif pressed and now.t - self._help_t >= _SLIP_S:
            command = commands.AllRight() if self._is_new_all_right(now) else None
            if command and now.status.incidents:
                return [command]
            answer = self._announcer.after_all_right()
        else:
            return []
        if self._speaker:
            self._speaker.say("incidents", answer)
        return [command] if command else []

    def follow(self, result: Result, undelivered: Callable[[], bool]) -> None:
        """Call on each turn of the loop, once the events have been handed to the link."""
        status, events, announcer = result.status, result.events, self._announcer
        if self._awaits_call and events:
            self._call, self._awaits_call = events[-1].details["incident"], False
        if self._pins:
            self._pins.show(_light(status))
        if self._speaker:
            waits = bool(status.incidents) and undelivered()
            now = result.t
            if news := announcer.about_incidents(now, status.incidents, events, undelivered=waits):
                self._speaker.say("incidents", news)
            if news := announcer.about_mode(paused=result.paused):
                self._speaker.say("mode", news)
        faults = self.faults
        for fault in faults:
            if fault not in self._logged:
                _log.error("%s %s", fault.reason, fault.remedy)
        self._logged = faults

    def close(self) -> None:
        self._devices.close()

    def _is_new_call(self, now: Result) -> bool:
        self._help_t = now.t
        ringing = any(i.id == self._call and not i.acknowledged for i in now.status.incidents)
        if ringing and now.t - self._called_t < _SAME_CALL_S:
            return False
        self._awaits_call, self._called_t, self._said_all_right_of = True, now.t, set()
        return True

    def _is_new_all_right(self, now: Result) -> bool:
        open_now = {incident.id for incident in now.status.incidents}
        is_repeat = open_now and open_now <= self._said_all_right_of
        if is_repeat and now.t - self._all_right_t < _SAME_ALL_RIGHT_S:
            return False
        self._said_all_right_of, self._all_right_t = open_now, now.t
        self._call = None  # a call after this is news
        return True


def _light(status: Status) -> "Light":
    if status.incidents:
        return "alert"
    if status.mode.name == "paused":
        return "off"
    return "blind" if status.blind else "on"
