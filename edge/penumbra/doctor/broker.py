"""The broker, and what it lets the node's account do.

A broker tells what it allows only when it is tried. So `event` gets one `test`, and the other
topics an empty message that is not retained, which says nothing and changes no state.
"""

import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime, timezone

from penumbra.contract.events import Event
from penumbra.contract.topics import REQUESTS, encode, topic
from penumbra.doctor.finding import Finding
from penumbra.link.broker import Broker
from penumbra.link.connection import Connection, Receipt, connect
from penumbra.system.clock import clock_is_synchronised

_ALERT_LEAVES = ("event", "fall", "status", "availability")
_ANSWER_WITHIN_S = 10.0
_QUIET_S = 1.0


@dataclass
class BrokerProbe:
    """What one connection saw. Topics are named by what follows the node's name."""

    mqtt5: bool
    retained: dict[str, bytes] = field(default_factory=dict)
    echoed: set[str] = field(default_factory=set)
    accepted: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)


def visit_broker(broker: Broker, node: str, *, try_topics: bool) -> BrokerProbe:
    """Raises `BrokerError`. Has no will and an id of its own, so a running node is left alone."""
    connection = connect(broker, f"doctor{secrets.token_hex(6)}")
    visit = BrokerProbe(connection.mqtt5)
    try:
        leaves = (*_ALERT_LEAVES, *REQUESTS)
        connection.subscribe([topic(node, leaf) for leaf in (*leaves, "health")])
        _listen(connection, node, visit, {})
        if try_topics:
            unproven = [leaf for leaf in leaves if leaf in REQUESTS or leaf not in visit.retained]
            sent = {
                connection.publish(topic(node, leaf), _probe(node, leaf)): leaf for leaf in unproven
            }
            _listen(connection, node, visit, sent)
    finally:
        connection.close()
    return visit


def judge_topics(visit: BrokerProbe, node: str) -> Finding:
    def named(leaves: set[str]) -> str:
        return ", ".join(topic(node, leaf) for leaf in sorted(leaves))

    remedy = "Allow it in the broker's access list"
    if refused := visit.refused & set(_ALERT_LEAVES):
        return Finding("topics", "FAIL", f"The node may not publish on {named(refused)}", remedy)
    # MQTT 3.1.1 answers a refused message as it does an accepted one.
    accepted = visit.accepted if visit.mqtt5 else set()
    if deaf := accepted & set(REQUESTS) - visit.echoed:
        return Finding("topics", "FAIL", f"The node may not read {named(deaf)}", remedy)
    if unknown := set(_ALERT_LEAVES) - accepted - visit.echoed - set(visit.retained):
        observed = f"The broker does not show whether the node may publish on {named(unknown)}"
        return Finding("topics", "warn", observed, "Make sure that the test event arrived")
    observed = "The node may publish its alerts; a test event was sent"
    if set(REQUESTS) - visit.echoed:
        observed += ". Its account cannot send commands, so try one from the carer's"
    return Finding("topics", "ok", observed)


def _probe(node: str, leaf: str) -> bytes:
    if leaf != "event":
        return b""
    now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
    stamp = {"node": node, "time": now, "time_trusted": clock_is_synchronised()}
    return encode(Event("test", 0.0).to_json() | stamp)


def _listen(connection: Connection, node: str, visit: BrokerProbe, sent: dict[int, str]) -> None:
    """Until all that was sent is answered, and a little longer for the echoes."""
    until = time.monotonic() + (_ANSWER_WITHIN_S if sent else _QUIET_S)
    while time.monotonic() < until:
        for arrival in connection.exchange(0.05):
            if isinstance(arrival, Receipt):
                (visit.refused if arrival.refusal else visit.accepted).add(sent.pop(arrival.mid))
                if not sent:
                    until = time.monotonic() + _QUIET_S
            elif arrival.retained:
                visit.retained[arrival.topic.removeprefix(topic(node, ""))] = arrival.payload
            else:
                visit.echoed.add(arrival.topic.removeprefix(topic(node, "")))
