"""Carries out what arrives on `command` and `config/set`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from penumbra.care import UnknownIncidentError
from penumbra.care.commands import Acknowledge, CallForHelp, Close
from penumbra.care.modes import Mode
from penumbra.care.zones import Zone
from penumbra.contract.commands import LONGEST_PAUSE_S, USUAL_PAUSE_S, Command, Signed
from penumbra.contract.errors import ErrorCode, RequestError
from penumbra.contract.events import Event
from penumbra.daemon import wall_clock
from penumbra.daemon.faults import NodeFaults
from penumbra.learning.learner import TeachingRefusedError
from penumbra.link.requests import Request
from penumbra.pipeline import Pipeline
from penumbra.settings.changes import RefusedError, RemoteChanges
from penumbra.settings.problems import describe

_log = logging.getLogger(__name__)

_Model = TypeVar("_Model", bound=Signed)


@dataclass(frozen=True)
class Outcome:
    events: Sequence[Event] = ()
    note: str | None = None  #: something that the sender should know, although it was done
    learned: bool | None = None  #: None unless that was asked for
    settings_by: Signed | None = None  #: if the settings were changed


def carry_out(
    request: Request, pipeline: Pipeline, changes: RemoteChanges, faults: NodeFaults
) -> Outcome:
    """Raises `RequestError`, having changed nothing."""
    if request.leaf == "config/set":
        before = changes.in_force.zones
        signed = _read(Signed, request.fields)
        try:
            changes.change({key: value for key, value in request.fields.items() if key != "by"})
        except RefusedError as refusal:
            raise RequestError(ErrorCode.INVALID, str(refusal)) from None
        if (
            "zones" in request.fields
            and pipeline.moved
            and _vouches(changes.in_force.zones, before)
        ):
            pipeline.confirm_zones()
        return _settings_changed(pipeline, changes, signed)
    command = _read(Command, request.fields)
    match command.command:
        case "test":
            return Outcome([Event("test", pipeline.now)])
        case "help":
            return Outcome(pipeline.care.command(CallForHelp()))
        case "mode":
            return Outcome(pipeline.set_mode(_mode(command, pipeline.now)))
        case "forget":
            try:
                pipeline.learner.forget(command.lesson)
            except TeachingRefusedError as refusal:
                raise RequestError(ErrorCode.UNKNOWN_LESSON, str(refusal)) from None
            return Outcome()
        case "confirm_zones":
            pipeline.confirm_zones()
            return Outcome()
        case "reset_config":
            changes.reset()
            return _settings_changed(pipeline, changes, command)
        case "dismiss_faults":
            faults.dismiss()
            left = ", ".join(fault.name for fault in faults.now())
            return Outcome(note=f"These stay until their cause is gone: {left}" if left else None)
        case _:
            return _on_incident(command, pipeline)


def _read(model: type[_Model], fields: dict[str, Any]) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise RequestError(ErrorCode.INVALID, describe(error, model.model_fields)) from None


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
            raise RequestError(
                ErrorCode.INVALID, f"duration_s: a pause lasts at most {LONGEST_PAUSE_S} s"
            )
    if duration_s is None or command.mode == "watching":
        return Mode(command.mode, by=command.by)
    return Mode(command.mode, now + duration_s, command.by)


def _settings_changed(pipeline: Pipeline, changes: RemoteChanges, signed: Signed) -> Outcome:
    pipeline.apply(changes.in_force)
    _log.info("Settings in force: %s", changes.in_force.model_dump_json(exclude={"zones"}))
    note = None if changes.stored else "not stored, so a restart will undo it"
    return Outcome(note=note, settings_by=signed)


def _on_incident(command: Command, pipeline: Pipeline) -> Outcome:
    if not command.incident:
        raise RequestError(ErrorCode.INVALID, f"{command.command} needs the id of an open incident")
    signed = {"by": command.by, "note": command.note}
    try:
        if command.command == "acknowledge":
            return Outcome(pipeline.care.command(Acknowledge(command.incident, **signed)))
        if command.command == "resolve":
            return Outcome(pipeline.care.command(Close(command.incident, "resolved", **signed)))
        close = Close(command.incident, "false_alarm", **signed)
        if command.learn:
            return _learn_from(close, pipeline)
        return Outcome(pipeline.care.command(close))
    except UnknownIncidentError:
        raise RequestError(
            ErrorCode.UNKNOWN_INCIDENT, "that incident is unknown, or has ended"
        ) from None


def _learn_from(close: Close, pipeline: Pipeline) -> Outcome:
    """An open incident is closed, whether or not it can be learnt from."""
    is_open = any(each.id == close.incident for each in pipeline.care.status.incidents)
    events = pipeline.care.command(close) if is_open else []
    try:
        pipeline.learner.teach_false_alarm(close.incident, wall_clock.rfc_3339())
    except TeachingRefusedError as refusal:
        if not is_open:
            raise RequestError(ErrorCode.CANNOT_LEARN, str(refusal)) from None
        return Outcome(events, f"Closed, but nothing was learnt. {refusal}", learned=False)
    return Outcome(events, learned=True)
