"""One connection to the broker, from its opening to its loss.

Each gets a new paho client, driven from the caller's thread. So paho never holds a message from an
earlier connection to send after a newer one, and has no thread of its own to lose.
"""

import contextlib
import itertools
import select
import socket
import ssl
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from penumbra.link.broker import Broker

_KEEPALIVE_S = 15
_ANSWER_WITHIN_S = 10.0
_FIRST_ANSWER_WITHIN_S = 1.5
_LARGEST_INCOMING_BYTES = 32 * 2**20
_PUBLISH_OVERHEAD_BYTES = 16


class BrokerError(Exception):
    """Says, in words for the log, why there is no connection."""


class _NoMqtt5Error(BrokerError):
    """The broker turned the connection down in a way that an older one would."""


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    retained: bool  #: a replay from the broker's store, not something just sent
    mid: int = field(default=0, compare=False)  #: for `Connection.confirm`


@dataclass(frozen=True)
class Receipt:
    mid: int
    refusal: str | None  #: always None on MQTT 3.1.1, which cannot say


@dataclass(frozen=True)
class Intake:
    """How a client receives."""

    largest_bytes: int = _LARGEST_INCOMING_BYTES  #: an MQTT 5 broker withholds anything larger
    #: If set, the broker keeps each message until `Connection.confirm`, also while the client is
    #: away for this long.
    session_s: int = 0


_USUAL_INTAKE = Intake()


def connect(
    broker: Broker,
    client_id: str,
    will: tuple[str, bytes] | None = None,
    *,
    expect_mqtt5: bool = False,
    intake: Intake = _USUAL_INTAKE,
) -> "Connection":
    """With MQTT 5, or else 3.1.1. Raises `BrokerError`.

    Some older brokers meet MQTT 5 with silence, so it gets little time unless it is expected.
    """
    patience_s = _ANSWER_WITHIN_S if expect_mqtt5 else _FIRST_ANSWER_WITHIN_S
    try:
        return Connection(broker, client_id, will, patience_s, mqtt5=True, intake=intake)
    except _NoMqtt5Error:
        return Connection(broker, client_id, will, _ANSWER_WITHIN_S, mqtt5=False, intake=intake)


class Connection:
    def __init__(
        self,
        broker: Broker,
        client_id: str,
        will: tuple[str, bytes] | None,
        patience_s: float,
        *,
        mqtt5: bool,
        intake: Intake = _USUAL_INTAKE,
    ) -> None:
        self.mqtt5 = mqtt5
        self._broker = broker
        self._intake = intake
        self._arrived: deque[Message | Receipt] = deque()
        self._answer: ReasonCode | None = None
        self._largest_packet = 2**28
        self._unsent_mids = itertools.count(-1, -1)
        self._client = mqtt.Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=mqtt.MQTTv5 if mqtt5 else mqtt.MQTTv311,
            reconnect_on_failure=False,
            clean_session=None if mqtt5 else not intake.session_s,
            manual_ack=bool(intake.session_s),
        )
        self._client.on_connect = self._on_connect
        self._client.on_message = self._on_message
        self._client.on_publish = self._on_publish
        self._client.on_unsubscribe = self._on_unsubscribe
        self._client.max_inflight_messages_set(10)
        if broker.username:
            self._client.username_pw_set(broker.username, broker.password)
        if broker.tls:
            self._client.tls_set_context(broker.tls)
        if will:
            self._client.will_set(*will, qos=1, retain=True)
        try:
            self._open(patience_s)
        except BaseException:
            self.abandon()
            raise

    def subscribe(self, topics: list[str], *, keep_retain_flag: bool = False, qos: int = 1) -> None:
        """With `keep_retain_flag`, MQTT 5 also marks a fresh message that was sent as retained."""
        for topic in topics:
            if keep_retain_flag and self.mqtt5:
                options = SubscribeOptions(qos=qos, retainAsPublished=True)
                self._client.subscribe(topic, options=options)
            else:
                self._client.subscribe(topic, qos=qos)

    def confirm(self, message: Message) -> None:
        """Let the broker forget a message of a lasting session."""
        if message.mid:
            self._client.ack(message.mid, 1)

    def round_trip(self) -> int | None:
        """Ask for a `Receipt` that follows all that the broker has sent so far."""
        return self._client.unsubscribe("nothing")[1]

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> int:
        """At QoS 1. Returns the number that its `Receipt` will carry."""
        if len(topic) + len(payload) + _PUBLISH_OVERHEAD_BYTES > self._largest_packet:
            # The broker would hang up, and so a large thumbnail would block every alert.
            mid = next(self._unsent_mids)
            self._arrived.append(Receipt(mid, "Packet too large"))
            return mid
        return self._client.publish(topic, payload, qos=1, retain=retain).mid

    def exchange(self, timeout_s: float, wake: int | None = None) -> Iterator[Message | Receipt]:
        """Wait for traffic, or for the descriptor `wake`, and yield what has come."""
        alive = self._pump(0 if self._arrived else timeout_s, wake)
        while self._arrived:
            yield self._arrived.popleft()
        if not alive:
            raise BrokerError("the connection was lost")

    def close(self) -> None:
        """Say goodbye, so that the broker sends no will."""
        self._client.disconnect()
        self.abandon()

    def abandon(self) -> None:
        if link := self._client.socket():
            with contextlib.suppress(OSError):
                link.close()
        # They refer back to this object; without them it is freed at once.
        self._client.on_connect = self._client.on_message = self._client.on_publish = None
        self._client.on_unsubscribe = None

    def _open(self, patience_s: float) -> None:
        started = time.monotonic()
        properties = None
        if self.mqtt5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.MaximumPacketSize = self._intake.largest_bytes
            if self._intake.session_s:
                properties.SessionExpiryInterval = self._intake.session_s
                properties.ReceiveMaximum = 2**16 - 1  # or a burst overflows the broker's queue
        try:
            self._client.connect(
                self._broker.host,
                self._broker.port,
                _KEEPALIVE_S,
                clean_start=False
                if self.mqtt5 and self._intake.session_s
                else mqtt.MQTT_CLEAN_START_FIRST_ONLY,
                properties=properties,
            )
        except OSError as error:
            raise BrokerError(_explain(error)) from None
        if isinstance(link := self._client.socket(), socket.socket):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        opening_s = time.monotonic() - started  # tells how slow the network is
        deadline = time.monotonic() + patience_s + 4 * opening_s
        while self._answer is None and time.monotonic() < deadline:
            try:
                if not self._pump(0.1, None):
                    break
            except Exception:  # paho's parser raises all sorts at what is not its protocol
                break
        if self._answer is None:
            hint = "a client certificate" if self._broker.tls else "TLS (mqtts://)"
            raise _NoMqtt5Error(
                f"it did not answer as an MQTT broker. Check the port, and whether it wants {hint}"
            )
        if self._answer == "Unsupported protocol version":
            raise _NoMqtt5Error("it speaks neither MQTT 5 nor 3.1.1")
        if self._answer.is_failure:
            raise BrokerError(
                f"it refused the login ({self._answer}). "
                "Check broker_username and broker_password_file"
            )

    def _pump(self, timeout_s: float, wake: int | None) -> bool:
        link = self._client.socket()
        if link is None:
            return False
        poller = select.poll()
        writing = select.POLLOUT if self._client.want_write() else 0
        poller.register(link.fileno(), select.POLLIN | writing)
        if wake is not None:
            poller.register(wake, select.POLLIN)
        decrypted = isinstance(link, ssl.SSLSocket) and link.pending()
        poller.poll(0 if decrypted else timeout_s * 1000)
        steps = (self._client.loop_read, self._client.loop_write, self._client.loop_misc)
        return all(step() == MQTTErrorCode.MQTT_ERR_SUCCESS for step in steps)

    def _on_connect(
        self, _client: Any, _data: Any, _flags: Any, reason: ReasonCode, properties: Any
    ) -> None:
        self._answer = reason
        self._largest_packet = getattr(properties, "MaximumPacketSize", self._largest_packet)

    def _on_message(self, _client: Any, _data: Any, message: mqtt.MQTTMessage) -> None:
        self._arrived.append(
            Message(message.topic, bytes(message.payload), bool(message.retain), message.mid)
        )

    def _on_unsubscribe(self, _client: Any, _data: Any, mid: int, *_: Any) -> None:
        self._arrived.append(Receipt(mid, None))

    def _on_publish(
        self, _client: Any, _data: Any, mid: int, reason: ReasonCode, _properties: Any
    ) -> None:
        self._arrived.append(Receipt(mid, str(reason) if reason.is_failure else None))


def _explain(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its TLS certificate was not accepted: {error.verify_message.rstrip('.')}. "
            "Check broker_ca_file, the host's name in the address, and this machine's date"
        )
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return (
            f"the connection or its TLS handshake failed ({error.strerror}). "
            "Check that the port suits mqtt:// or mqtts://, and the client certificate"
        )
    if isinstance(error, socket.gaierror):
        return "its name is not known. Check the address and the network"
    return f"{error.strerror or error}. Check the address, and that the broker is running"
