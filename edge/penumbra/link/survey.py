"""For commands in a shell: one look at what the nodes have retained, and requests to them."""

import json
import secrets
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from penumbra.common.errors import InputError
from penumbra.contract.events import new_id
from penumbra.contract.topics import REQUESTS, encode, topic
from penumbra.link.broker import Broker
from penumbra.link.connection import BrokerError, Connection, Message, Receipt, connect

ANSWER_WITHIN_S = 5.0
_QUIET_S = 0.15
_LOOK_WITHIN_S = 10.0


def no_link(broker: Broker, error: BrokerError) -> InputError:
    cause, _, remedy = str(error).partition(". ")
    return InputError(f"No link to {broker}: {cause}", remedy or "Check the broker")


def connect_from_shell(broker: Broker) -> Connection:
    return connect(broker, f"shell{secrets.token_hex(6)}")


def look(connection: Connection, leaves: Iterable[str]) -> list[Message]:
    """Subscribe to these leaves of every node, and return once the retained messages have come."""
    # At QoS 1, Mosquitto drops what is beyond its queue of a thousand.
    connection.subscribe([topic("+", leaf) for leaf in leaves], qos=0)
    mark, is_answered = connection.round_trip(), False
    messages = []
    started = replayed_at = time.monotonic()
    while not is_answered or time.monotonic() - replayed_at < _QUIET_S:
        if time.monotonic() - started > _LOOK_WITHIN_S:
            raise BrokerError("it is too slow to answer")
        for arrival in connection.exchange(_QUIET_S / 3):
            if isinstance(arrival, Message):
                messages.append(arrival)
                replayed_at = time.monotonic() if arrival.retained else replayed_at
            elif isinstance(arrival, Receipt) and arrival.mid == mark:
                is_answered, replayed_at = True, time.monotonic()
    return messages


def ask(
    connection: Connection, leaf: str, requests: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Send each node its request, and return its result. Silence is a result that is not ok."""
    request_id = new_id("shell")
    connection.subscribe([topic("+", REQUESTS[leaf])])
    sent = {
        connection.publish(topic(node, leaf), encode({**fields, "request_id": request_id})): node
        for node, fields in requests.items()
    }
    askers = {topic(node, REQUESTS[leaf]): node for node in requests}
    results: dict[str, dict[str, Any]] = {}
    deadline = time.monotonic() + ANSWER_WITHIN_S
    while len(results) < len(requests) and time.monotonic() < deadline:
        for arrival in connection.exchange(0.1):
            if isinstance(arrival, Receipt) and arrival.refusal and arrival.mid in sent:
                error = f"the broker refused the request ({arrival.refusal})"
                results[sent[arrival.mid]] = {"ok": False, "error": error}
            elif isinstance(arrival, Message) and arrival.topic in askers:
                with suppress(ValueError, AttributeError, RecursionError):
                    if (result := json.loads(arrival.payload)).get("request_id") == request_id:
                        results[askers[arrival.topic]] = result
    silence = {"ok": False, "error": f"no answer in {ANSWER_WITHIN_S:.0f} s. It may be offline"}
    return {node: results.get(node, silence) for node in requests}


def clear_retained(connection: Connection, node: str) -> None:
    leaves = (
        "fall",
        "status",
        "action",
        "thumbnail",
        "health",
        "config",
        "lessons",
        "availability",
    )
    waiting = {connection.publish(topic(node, leaf), b"", retain=True) for leaf in leaves}
    deadline = time.monotonic() + ANSWER_WITHIN_S
    while waiting:
        if time.monotonic() > deadline:
            raise BrokerError("it is too slow to answer")
        for arrival in connection.exchange(0.1):
            if isinstance(arrival, Receipt) and arrival.refusal:
                raise InputError(
                    f"The broker refused to clear {topic(node, '#')} ({arrival.refusal})",
                    "Use a login that may write there",
                )
            if isinstance(arrival, Receipt):
                waiting.discard(arrival.mid)
