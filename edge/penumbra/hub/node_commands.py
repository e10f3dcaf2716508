"""Carers' answers on their way to the nodes, sent again until the node has replied."""

import logging
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from penumbra.contract.errors import ErrorCode
from penumbra.contract.events import new_id
from penumbra.contract.messages import Result
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Answer, Incident
from penumbra.hub.rooms import Rooms

_log = logging.getLogger(__name__)

Publish = Callable[[str, str, dict[str, Any]], None]  #: node, leaf, request
_RESEND_S = 3.0
_LIFE_S = 30 * DAY_S


class Command(BaseModel):
    node: str
    incident: str
    answer: Answer
    learn: bool = False

    def request(self, request_id: str) -> dict[str, Any]:
        action = self.answer.action
        fields: dict[str, Any] = {"command": action, "incident": self.incident}
        if action == "take_back":  # a lesson has its incident's id
            fields = {"command": "forget", "lesson": self.incident}
        optional = {"by": self.answer.by, "note": self.answer.note, "learn": self.learn}
        return fields | {"request_id": request_id} | {k: v for k, v in optional.items() if v}


class NodeCommands:
    def __init__(self, database: Database, clock: Clock, rooms: Rooms, publish: Publish) -> None:
        self._clock = clock
        self._rooms = rooms
        self._publish = publish
        self._waiting = Records(database, "commands", Command)  # by request id
        self._made_at = dict.fromkeys(self._waiting, clock.steady())
        self._sent_at: dict[str, float] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, incident: Incident, answer: Answer) -> None:
        """Of `take_back`, the node is asked only to forget what a false alarm taught it."""
        learn = answer.action == "false_alarm"
        for request_id in self._requests_on(incident, forgetting_too=learn):
            self._drop(request_id)
        self._queue(Command(node=incident.node, incident=incident.id, answer=answer, learn=learn))

    def is_waiting(self, incident: Incident) -> bool:
        return bool(self._requests_on(incident))

    def withdraw(self, incident: Incident) -> None:
        for request_id in self._requests_on(incident):
            self._drop(request_id)

    def send_due(self) -> None:
        now = self._clock.steady()
        for request_id, command in self._waiting.items():
            if now - self._made_at[request_id] > _LIFE_S:
                self._drop(request_id)
                continue
            room = self._rooms.get(command.node)
            # A node that seems gone may still listen, so it is tried too, but seldom.
            gap_s = _RESEND_S * (1 if room and self._rooms.is_online(room) else 20)
            if self._rooms.linked and now - self._sent_at.get(request_id, -gap_s) >= gap_s:
                self._sent_at[request_id] = now
                self._publish(command.node, "command", command.request(request_id))

    def settle(self, node: str, result: Result) -> Command | None:
        """Take a node's reply, and return the command if that is the end of it."""
        request_id = str(result.request_id)
        command = self._waiting.get(request_id)
        if not command or command.node != node or result.code == ErrorCode.TOO_FREQUENT:
            return None
        self._drop(request_id)
        if not result.ok:
            _log.info("%s refused %s: %s", node, command.answer.action, result.error)
            if command.learn:  # it must close, also if it cannot learn
                self._queue(command.model_copy(update={"learn": False}))
        return command

    def _queue(self, command: Command) -> None:
        request_id = new_id("hub")
        self._waiting[request_id], self._made_at[request_id] = command, self._clock.steady()

    def _requests_on(self, incident: Incident, *, forgetting_too: bool = False) -> list[str]:
        return [
            request_id
            for request_id, command in self._waiting.items()
            if (command.node, command.incident) == (incident.node, incident.id)
            and (forgetting_too or command.answer.action != "take_back")
        ]

    def _drop(self, request_id: str) -> None:
        del self._waiting[request_id], self._made_at[request_id]
        self._sent_at.pop(request_id, None)
