"""Turns what arrives on `command` and `config/set` into the pipeline's commands."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, TypeVar

from pydantic import ValidationError

from penumbra.capture.pin import CertificatePin
from penumbra.care.commands import Acknowledge, Answer, CallForHelp, Close, SetMode
from penumbra.care.modes import Mode
from penumbra.care.zones import Zone
from penumbra.contract.commands import LONGEST_PAUSE_S, USUAL_PAUSE_S, Command, Signed
from penumbra.contract.errors import ErrorCode, RequestError
from penumbra.contract.language import later
from penumbra.daemon import wall_clock
from penumbra.daemon.faults import NodeFaults
from penumbra.link.requests import Request
from penumbra.pipeline import Result, inputs
from penumbra.settings.changes import RefusedError, RemoteChanges
from penumbra.settings.problems import describe

_log = logging.getLogger(__name__)

_Model = TypeVar("_Model", bound=Signed)
_ZONE_KINDS = {"bed": "rest", "door": "exit"}


@dataclass
class Requests:
    step: Callable[[inputs.Command], Result]  #: also reports the result
    changes: RemoteChanges
    faults: NodeFaults
    pin: CertificatePin
    note_change: Callable[[str | None], None]  #: is told who has changed the settings

    def __post_init__(self) -> None:
        self.note_change(self.changes.changed_by)

    def answer(self, request: Request, now: Result) -> bytes:
        try:
            if request.leaf == "config/set":
                return request.answer(note=self._configure(request.fields, now))
            command = _read(Command, request.fields)
            if command.command == "false_alarm" and command.learn:
                note = self._close_and_learn(command, now)
                return request.answer(note=note, learned=note is None)
            return request.answer(note=self._obey(command, now))
        except RequestError as error:
            return request.refusal(error.code, str(error))

    def _obey(self, command: Command, now: Result) -> str | None:
        """Returns what the sender should know, although it was done."""
        match command.command:
            case "acknowledge":
                self.step(Acknowledge(_incident(command), command.by, command.note))
            case "resolve":
                self.step(Close(_incident(command), "resolved", command.by, command.note))
            case "false_alarm":
                self.step(Close(_incident(command), "false_alarm", command.by, command.note))
            case "answer":
                return self._answer_question(command, now)
            case "test":
                self.step(inputs.RaiseTest())
            case "help":
                self.step(CallForHelp())
            case "forget":
                self.step(inputs.Forget(command.lesson))
            case "confirm_zones":
                self.step(inputs.ConfirmZones())
            case "mode":
                mode = _mode(command, now.t)
                if self.step(SetMode(mode)).status.mode.ends_t != mode.ends_t:
                    return later("a longer pause is in force, and stays")
            case "end_pause" if now.paused:
                self.step(SetMode(now.status.mode.then or Mode(by=command.by)))
            case "accept_certificate":
                if not self.pin.accept():
                    text = later("the camera's certificate has not changed")
                    raise RequestError(ErrorCode.NOTHING_TO_ACCEPT, text)
            case "reset_config":
                self.changes.reset(command.by)
                return self._settings_changed()
            case "dismiss_faults":
                self.faults.dismiss()
                left = ", ".join(fault.name for fault in self.faults.now())
                return (
                    later("These stay until their cause is gone: {faults}", faults=left)
                    if left
                    else None
                )
        return None

    def _answer_question(self, command: Command, now: Result) -> str | None:
        """A bed or a door that is confirmed becomes a zone, which a carer can see and change."""
        if not (command.question and command.answer):
            text = "answer needs the id of an open question, and 'yes' or 'no'"
            raise RequestError(ErrorCode.INVALID, text)
        self.step(Answer(command.question, command.answer == "yes", command.by))
        question = next(each for each in now.status.questions if each.id == command.question)
        if command.answer == "no" or question.about not in _ZONE_KINDS:
            return None
        zones = [zone.model_dump(mode="json") for zone in self.changes.in_force.zones]
        names = chain([question.about], (f"{question.about} {n}" for n in count(2)))
        name = next(name for name in names if all(name != each["name"].lower() for each in zones))
        zone = {"name": name, "kind": _ZONE_KINDS[question.about], "polygon": question.polygon}
        try:
            self.changes.change({"zones": [*zones, zone]}, command.by)
        except RefusedError:
            return later("The place is remembered, but there is no room for another zone.")
        return self._settings_changed()

    def _configure(self, fields: dict[str, Any], now: Result) -> str | None:
        by, before = _read(Signed, fields).by, self.changes.in_force.zones
        try:
            self.changes.change({key: value for key, value in fields.items() if key != "by"}, by)
        except RefusedError as refusal:
            raise RequestError(ErrorCode.INVALID, str(refusal)) from None
        note = self._settings_changed()
        if "zones" in fields and now.moved and _vouches(self.changes.in_force.zones, before):
            self.step(inputs.ConfirmZones())
        return note

    def _settings_changed(self) -> str | None:
        settings = self.changes.in_force
        self.note_change(self.changes.changed_by)
        self.step(inputs.Configure(settings))
        _log.info("Settings in force: %s", settings.model_dump_json(exclude={"zones"}))
        return None if self.changes.stored else later("not stored, so a restart will undo it")

    def _close_and_learn(self, command: Command, now: Result) -> str | None:
        """An open incident is closed, whether or not it can be learnt from. Says why not."""
        incident = _incident(command)
        if is_open := any(each.id == incident for each in now.status.incidents):
            self._obey(command, now)
        try:
            self.step(inputs.TeachFalseAlarm(incident, wall_clock.rfc_3339()))
        except RequestError as refusal:
            if not is_open:
                raise
            return str(refusal)
        return None


def _read(model: type[_Model], fields: dict[str, Any]) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise RequestError(ErrorCode.INVALID, describe(error, model.model_fields)) from None


def _incident(command: Command) -> str:
    if not command.incident:
        raise RequestError(ErrorCode.INVALID, f"{command.command} needs the id of an open incident")
    return command.incident


def _vouches(zones: Sequence[Zone], before: Sequence[Zone]) -> bool:
    """Whether the sender has drawn every zone anew, or sent them all as they are.

    An edit of one zone says nothing of the others.
    """
    return zones == before or not {z.polygon for z in zones} & {z.polygon for z in before}


def _mode(command: Command, now: float) -> Mode:
    duration_s = command.duration_s
    if command.mode is None:
        raise RequestError(ErrorCode.INVALID, "mode: should be 'watching', 'paused' or 'away'")
    if command.mode == "paused":
        duration_s = duration_s or USUAL_PAUSE_S
        if duration_s > LONGEST_PAUSE_S:
            text = f"duration_s: a pause lasts at most {LONGEST_PAUSE_S} s"
            raise RequestError(ErrorCode.INVALID, text)
    if duration_s is None or command.mode == "watching":
        return Mode(command.mode, by=command.by)
    return Mode(command.mode, now + duration_s, command.by)
