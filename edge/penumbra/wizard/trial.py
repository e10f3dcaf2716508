"""Trying the whole road: the camera, the node, the broker, the hub, a phone and its button."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timezone
from typing import Any

from penumbra.contract.events import Event
from penumbra.contract.topics import TESTED, encode, topic
from penumbra.hub.settings import HubSettings
from penumbra.link.broker import Broker
from penumbra.link.connection import BrokerError, Connection, Message
from penumbra.link.descriptions import printable
from penumbra.link.survey import connect_from_shell
from penumbra.system.clock import clock_is_synchronised
from penumbra.wizard.board import HUB_UNIT, Board
from penumbra.wizard.dialogue import Dialogue

_UP_WITHIN_S = 90
_RING_AGAIN_S = 90


def has_buttons(hub: HubSettings) -> bool:
    return any(contact.ntfy or contact.pushover_user for contact in hub.contacts)


class Trial:
    """Sends a test alert, and waits for its answer.

    Uses the node's own login. Each step says how it went, and returns whether it went well.
    """

    def __init__(
        self, board: Board, dialogue: Dialogue, broker: Broker, node: str, unit: str
    ) -> None:
        self._board = board
        self._say = dialogue.say
        self._broker = broker
        self._node = node
        self._unit = unit

    def see(self) -> bool:
        """Wait until the running node reports that it has pictures, or why it has none."""
        self._say("\nWaiting for the node's first pictures...")
        deadline, problem = time.monotonic() + _UP_WITHIN_S, "it has not reported"
        while time.monotonic() < deadline:
            try:
                with closing(connect_from_shell(self._broker)) as connection:
                    problem = "it has not reported"
                    for health in self._documents(connection, "health", deadline):
                        if health.get("blind"):
                            advice = (
                                health.get("blind_remedy") or f"Run '{self._board.command} doctor'."
                            )
                            self._say(printable(f"It CANNOT SEE ({health['blind']}). {advice}"))
                            return False
                        if health.get("fps"):
                            self._say("The node is watching, and reaches the broker.")
                            return True
                        problem = "it has no pictures"
            except BrokerError as error:
                problem = f"no link to {self._broker}: {error}"
                time.sleep(0.5)
        self._say(f"The node is NOT WORKING: {problem}. See {self._board.log_of(self._unit)}.")
        return False

    def ring(self, wait_s: float) -> bool:
        """Send a test, and wait for a button unless `wait_s` is 0."""
        try:
            with closing(connect_from_shell(self._broker)) as connection:
                connection.subscribe([topic(self._node, TESTED)])
                if refusal := self._send_test(connection):
                    self._say(f"The broker REFUSED the test ({refusal}). Check its access list.")
                    return False
                if not wait_s:
                    self._say("A test is sent. Make sure that it arrived.")
                    return True
                self._say("A test is sent. Press 'On my way' on a phone that rings.")
                return self._wait_for_button(connection, time.monotonic() + wait_s)
        except BrokerError as error:
            self._say(f"The test FAILED: no link to {self._broker}: {error}.")
            return False

    def _wait_for_button(self, connection: Connection, deadline: float) -> bool:
        while True:
            until = min(deadline, time.monotonic() + _RING_AGAIN_S)
            for answer in self._documents(connection, TESTED, until):
                self._say(printable(f"{answer.get('by')} answered. The test has passed."))
                return True
            if until == deadline:
                break
            self._send_test(connection)
        self._say(
            "NOBODY ANSWERED, so do not rely on it yet. Check the phone's subscription, and\n"
            f"{self._board.log_of(HUB_UNIT)} for the hub. Then: {self._board.command} setup --test"
        )
        return False

    def _send_test(self, connection: Connection) -> str | None:
        """Publish as the node would, since its login may not be allowed to send commands."""
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        stamp = {"node": self._node, "time": now, "time_trusted": clock_is_synchronised()}
        event = encode(Event("test", 0.0).to_json() | stamp)
        mid = connection.publish(topic(self._node, "event"), event)
        deadline = time.monotonic() + _UP_WITHIN_S
        while time.monotonic() < deadline:
            for arrival in connection.exchange(0.2):
                if not isinstance(arrival, Message) and arrival.mid == mid:
                    return arrival.refusal
        raise BrokerError("it is too slow to answer")

    def _documents(
        self, connection: Connection, leaf: str, deadline: float
    ) -> Iterator[dict[str, Any]]:
        """Yield what is published from now on. What is retained may be from before a restart."""
        connection.subscribe([topic(self._node, leaf)])
        while time.monotonic() < deadline:
            for arrival in connection.exchange(0.2):
                if isinstance(arrival, Message) and not arrival.retained:
                    with suppress(ValueError, TypeError):
                        yield {**json.loads(arrival.payload)}
