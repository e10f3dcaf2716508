"""Carries out what arrives on `command` and `config/set`."""

import logging
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.care.incidents import UnknownIncidentError
from penumbra.events import Event
from penumbra.link.requests import Request
from penumbra.pipeline import Pipeline
from penumbra.settings.changes import RefusedError, RemoteChanges
from penumbra.settings.problems import describe

_log = logging.getLogger(__name__)


class Command(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    command: Literal[
        "acknowledge", "resolve", "false_alarm", "test", "confirm_zones", "reset_config"
    ]
    incident: str | None = None
    learn: bool = False


@dataclass(frozen=True)
class Outcome:
    event: Event | None = None
    note: str | None = None  #: something that the sender should know, although it was done


def carry_out(request: Request, pipeline: Pipeline, changes: RemoteChanges) -> Outcome:
    """Raises `RefusedError`, having changed nothing."""
    if request.leaf == "config/set":
        changes.change(request.fields)
        if "zones" in request.fields and pipeline.moved:
            pipeline.confirm_zones()
        return _settings_changed(pipeline, changes)
    try:
        command = Command.model_validate(request.fields)
    except ValidationError as error:
        raise RefusedError(describe(error, Command.model_fields)) from None
    match command.command:
        case "test":
            return Outcome(Event("test", pipeline.now))
        case "confirm_zones":
            pipeline.confirm_zones()
            return Outcome()
        case "reset_config":
            changes.reset()
            return _settings_changed(pipeline, changes)
        case _:
            return _on_incident(command, pipeline)


def _settings_changed(pipeline: Pipeline, changes: RemoteChanges) -> Outcome:
    pipeline.apply(changes.in_force)
    _log.info("Settings in force: %s", changes.in_force.model_dump_json(exclude={"zones"}))
    return Outcome(note=None if changes.stored else "not stored, so a restart will undo it")


def _on_incident(command: Command, pipeline: Pipeline) -> Outcome:
    if not command.incident:
        raise RefusedError(f"{command.command} needs the id of an open incident")
    try:
        if command.command == "acknowledge":
            return Outcome(pipeline.incidents.acknowledge(command.incident))
        if command.command == "resolve":
            return Outcome(pipeline.incidents.close(command.incident, "resolved"))
        note = "closed, but this version learns nothing from it" if command.learn else None
        return Outcome(pipeline.incidents.close(command.incident, "false_alarm"), note)
    except UnknownIncidentError:
        raise RefusedError("that incident is unknown, or has ended") from None
