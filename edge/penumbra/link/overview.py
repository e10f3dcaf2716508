"""Every node's retained state at one moment, with the most urgent first."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from penumbra.contract.messages import Fall, ListedIncident, Status, read
from penumbra.contract.topics import ONLINE
from penumbra.link.connection import Message
from penumbra.link.descriptions import (
    Level,
    Line,
    fall_level,
    fall_words,
    printable,
    status_level,
    status_words,
)

LEAVES = ("availability", "fall", "status", "health")


@dataclass
class NodeState:
    node: str
    online: bool = False
    status: Status | None = None
    fall: Fall | None = None  #: None unless one is open
    documents: dict[str, Any] = field(default_factory=dict)  #: as they were sent, by leaf
    unreadable: set[str] = field(default_factory=set)

    @property
    def incidents(self) -> tuple[ListedIncident, ...]:
        return self.status.incidents if self.status else ()

    @property
    def has_alert(self) -> bool:
        return bool(self.incidents or self.fall)

    @property
    def is_well(self) -> bool:
        return self._level == "calm"

    @property
    def _level(self) -> Level:
        of_status = status_level(self.status) if self.status else "warning"
        if self.fall and of_status != "alert":
            return fall_level(self.fall)
        is_amiss = self.unreadable or not self.online
        return "warning" if of_status == "calm" and is_amiss else of_status

    def line(self) -> Line:
        words = [] if self.online else ["OFFLINE"]
        if self.fall and not any(each.kind == "fall" for each in self.incidents):
            words.append(fall_words(self.fall))
        if self.status:
            words += status_words(self.status, online=self.online)
        elif self.online and not self.unreadable:
            words.append("online, but has not said whether it sees")
        words += [f"unreadable message on {leaf}" for leaf in sorted(self.unreadable)]
        return Line(printable(f"{self.node:<12}  {', '.join(words)}"), self._level)

    def to_json(self) -> dict[str, Any]:
        return {
            "node": self.node,
            "online": self.online,
            "well": self.is_well,
            "status": self.documents.get("status"),
            "health": self.documents.get("health"),
        }


def overview(messages: Iterable[Message]) -> list[NodeState]:
    nodes: dict[str, NodeState] = {}
    for message in {message.topic: message for message in messages}.values():
        _, node, leaf = [*message.topic.split("/", 2), "", ""][:3]
        if leaf in LEAVES and message.payload:
            _take(nodes.setdefault(node, NodeState(node)), leaf, message.payload)
    return sorted(nodes.values(), key=lambda each: (not each.has_alert, each.is_well, each.node))


def tally(nodes: list[NodeState]) -> str:
    alerts, well = sum(each.has_alert for each in nodes), sum(each.is_well for each in nodes)
    counts = {
        "with an open incident": alerts,
        "in trouble or paused": len(nodes) - alerts - well,
        "well": well,
    }
    parts = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return f"{len(nodes)} node{'s' * (len(nodes) != 1)}" + (f": {parts}" if parts else "")


def _take(state: NodeState, leaf: str, payload: bytes) -> None:
    if leaf == "availability":
        state.online = payload == ONLINE
        return
    try:
        message, state.documents[leaf] = read(leaf, payload), json.loads(payload)
    except ValueError:
        state.unreadable.add(leaf)
        return
    if isinstance(message, Status):
        state.status = message
    elif isinstance(message, Fall) and message.state != "clear":
        state.fall = message
