"""Every node's retained state at one moment, with the most urgent first."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from penumbra.contract.topics import ONLINE
from penumbra.link.connection import Message
from penumbra.link.descriptions import UNREADABLE, fall_words, printable, status_words

LEAVES = ("availability", "fall", "status", "health")


@dataclass
class NodeState:
    node: str
    online: bool = False
    documents: dict[str, dict[str, Any]] = field(default_factory=dict)  #: by leaf
    unreadable: set[str] = field(default_factory=set)

    @property
    def status(self) -> dict[str, Any]:
        return self.documents.get("status", {})

    @property
    def incidents(self) -> list[dict[str, Any]]:
        return list(self.status.get("incidents", ()))

    @property
    def has_alert(self) -> bool:
        return (
            bool(self.incidents) or self.documents.get("fall", {}).get("state", "clear") != "clear"
        )

    @property
    def is_well(self) -> bool:
        status = self.status
        is_amiss = status.get("blind") or status.get("faults") or status.get("mode") == "paused"
        return self.online and bool(status) and not (is_amiss or self.unreadable or self.has_alert)

    def line(self) -> str:
        words = [] if self.online else ["OFFLINE"]
        falls = [each for each in self.incidents if each["kind"] == "fall"]
        for each in falls:
            state = "confirmed" if each.get("confirmed") else "suspected"
            words.append(fall_words(each | {"state": state}))
        if not falls and self.documents.get("fall", {}).get("state", "clear") != "clear":
            words.append(fall_words(self.documents["fall"]))
        if self.status:
            words += status_words(self.status, online=self.online)
        elif self.online and not self.unreadable:
            words.append("online, but has not said whether it sees")
        words += [f"unreadable message on {leaf}" for leaf in sorted(self.unreadable)]
        return printable(f"{self.node:<12}  {', '.join(words)}")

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
        document = {**json.loads(payload)}
        trial = NodeState(state.node, True, {leaf: document})
        trial.line()
        if leaf == "status" and not all(
            isinstance(e["incident"], str) for e in document["incidents"]
        ):
            raise ValueError("an incident without an id")
        state.documents[leaf] = document
    except UNREADABLE:
        state.unreadable.add(leaf)
