"""Changes of mode and answers to questions, on their way to the nodes.

Unlike an answer to an alert, an order is sent once, and only to a node that is there. A pause that
arrived an hour late would take everybody by surprise.
"""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from penumbra.contract.commands import USUAL_PAUSE_S, ModeName
from penumbra.contract.errors import ErrorCode
from penumbra.contract.events import new_id
from penumbra.contract.language import tr
from penumbra.contract.messages import Result
from penumbra.contract.received import tr_received
from penumbra.hub.clock import Clock
from penumbra.hub.node_commands import Publish
from penumbra.hub.rooms import Rooms
from penumbra.hub.words import Words, trouble_sentence

_PATIENCE_S = 6.0
_SHOWS_WITHIN_S = 30.0  # in the node's status


@dataclass(frozen=True)
class Outcome:
    node: str
    ok: bool
    text: str  #: names the room, and says no more than the node confirmed


@dataclass
class _Order:
    request: dict[str, Any]
    nodes: list[str]
    confirmation: Callable[[str, Result], str]  #: takes the node and its reply
    made_at: float
    done: Future[list[Outcome]]
    sent: set[str] = field(default_factory=set)
    outcomes: dict[str, Outcome] = field(default_factory=dict)


class Orders:
    def __init__(self, clock: Clock, rooms: Rooms, words: Words, publish: Publish) -> None:
        self._clock = clock
        self._rooms = rooms
        self._words = words
        self._publish = publish
        self._open: dict[str, _Order] = {}  # by request id
        self._askers: dict[str, tuple[ModeName, Collection[str], float]] = {}  # by node

    def set_mode(
        self,
        nodes: Iterable[str],
        mode: ModeName,
        by: str,
        duration_s: float | None = None,
        askers: Collection[str] = (),
    ) -> Future[list[Outcome]]:
        """`askers` are the contacts who will get the outcome, and so need no notice of it."""
        nodes, request = list(nodes), dict[str, Any](command="mode", mode=mode, by=by)
        duration_s = duration_s or (USUAL_PAUSE_S if mode == "paused" else None)
        if duration_s and mode != "watching":
            request["duration_s"] = duration_s
        self._askers |= dict.fromkeys(nodes, (mode, askers, self._clock.steady()))

        def confirmation(node: str, result: Result) -> str:
            if mode == "paused" and result.note:
                return tr("A longer pause is in force, and stays.")
            said, room = self._words.mode_for(mode, duration_s), self._rooms.get(node)
            if mode != "paused" and room and "blind" in self._rooms.troubles(room):
                said += f" {trouble_sentence('blind', room)}"
            return said

        return self._place(nodes, request, confirmation)

    def answer(self, node: str, question: str, yes: bool, by: str) -> Future[list[Outcome]]:
        answer = "yes" if yes else "no"
        request = {"command": "answer", "question": question, "answer": answer, "by": by}
        return self._place([node], request, lambda *_: tr("The camera has your answer."))

    def take_askers(self, node: str, mode: str) -> Collection[str] | None:
        """Return them once, if the node's new mode is the one that the hub has just ordered."""
        ordered, askers, at = self._askers.pop(node, (None, (), 0.0))
        is_ordered = ordered == mode and self._clock.steady() - at < _SHOWS_WITHIN_S
        return askers if is_ordered else None

    def on_result(self, node: str, result: Result) -> None:
        order = self._open.get(str(result.request_id))
        if order is None or node not in order.sent or node in order.outcomes:
            return
        if result.ok:
            text = order.confirmation(node, result)
        elif result.code == ErrorCode.UNKNOWN_QUESTION:
            text = tr("That question is no longer open.")
        else:
            text = tr("The camera refused: {reason}", reason=tr_received(result.error or "?"))
        self._settle(order, node, text, ok=result.ok)
        self.tick()

    def tick(self) -> None:
        for request_id, order in list(self._open.items()):
            is_late = self._clock.steady() - order.made_at >= _PATIENCE_S
            for node in (each for each in order.nodes if each not in order.outcomes):
                room = self._rooms.get(node)
                if node in order.sent:
                    if is_late:
                        self._settle(order, node, tr("The camera has not confirmed the change."))
                elif is_late or room is None or self._rooms.sight(room) == "offline":
                    self._settle(order, node, tr("The camera is offline, so nothing was changed."))
                elif self._rooms.is_online(room):  # just after a start, that takes a moment
                    order.sent.add(node)
                    self._publish(node, "command", order.request | {"request_id": request_id})
            if len(order.outcomes) == len(order.nodes):
                del self._open[request_id]
                order.done.set_result([order.outcomes[node] for node in order.nodes])

    def _place(
        self, nodes: list[str], request: dict[str, Any], confirmation: Callable[[str, Result], str]
    ) -> Future[list[Outcome]]:
        done: Future[list[Outcome]] = Future()
        done.set_running_or_notify_cancel()  # so that a browser that leaves cannot cancel it
        order = _Order(request, sorted(set(nodes)), confirmation, self._clock.steady(), done)
        self._open[new_id("hub")] = order
        self.tick()
        return done

    def _settle(self, order: _Order, node: str, text: str, *, ok: bool = False) -> None:
        order.outcomes[node] = Outcome(node, ok, self._words.about(node, text))
        if not ok:
            self._askers.pop(node, None)
