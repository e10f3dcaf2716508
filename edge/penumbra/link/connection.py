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
from dataclasses import dataclass, field, replace
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from penumbra.link.broker import Broker
from penumbra.link.refusals import explain_failure, explain_refusal

TOO_LARGE = "Packet too large"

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
class BrokerFeatures:
    """What the broker can do of all that a node wants."""

    retain: bool = True
    qos: int = 1


class _UnfitWillError(BrokerError):
    """The broker turned the connection down for a will that asks too much of it."""

    def __init__(self, abilities: BrokerFeatures) -> None:
        self.abilities = abilities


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
class ReceiveOptions:
    """How a client receives."""

    largest_bytes: int = _LARGEST_INCOMING_BYTES  #: an MQTT 5 broker withholds anything larger
    #: If set, the broker keeps each message until `Connection.confirm`, also while the client is
    #: away for this long.
    session_s: int = 0


_USUAL_INTAKE = ReceiveOptions()


def connect(
    broker: Broker,
    client_id: str,
    will: tuple[str, bytes] | None = None,
    *,
    expect_mqtt5: bool = False,
    or_older: bool = True,
    intake: ReceiveOptions = _USUAL_INTAKE,
) -> "Connection":
    """With MQTT 5, or else 3.1.1. Raises `BrokerError`.

    Some older brokers meet MQTT 5 with silence, so it gets little time unless it is expected.
    """
    patience_s = _ANSWER_WITHIN_S if expect_mqtt5 else _FIRST_ANSWER_WITHIN_S
    abilities = BrokerFeatures()
    while True:
        try:
            return Connection(broker, client_id, will, patience_s, intake, abilities, mqtt5=True)
        except _NoMqtt5Error:
            if not or_older:
                raise
            patience_s = _ANSWER_WITHIN_S
            return Connection(broker, client_id, will, patience_s, intake, abilities, mqtt5=False)
        except _UnfitWillError as error:
            abilities = error.abilities


class _Client(mqtt.Client):
    too_large = False  #: whether that was the reason in the PUBACK at hand
    spare_address: str | None = None  #: tried if the name fails; the certificate must fit the name
    address = ""  #: the one that was reached

    def _create_socket_connection(self) -> socket.socket:
        try:
            link = super()._create_socket_connection()
        except OSError:
            if not self.spare_address:
                raise
            link = socket.create_connection((self.spare_address, self.port), self.connect_timeout)
        self.address = link.getpeername()[0]
        return link

    def _handle_pubackcomp(self, cmd: Any) -> MQTTErrorCode:
        # Mosquitto 2.0 refuses an overlong message with a code that MQTT does not allow in a
        # PUBACK. paho would raise, and so every large message would cost the connection.
        packet = bytearray(self._in_packet["packet"])
        self.too_large = packet[2:3] == b"\x95"
        if self.too_large:
            packet[2] = 0x80
            self._in_packet["packet"] = packet
        return super()._handle_pubackcomp(cmd)


class Connection:
    def __init__(
        self,
        broker: Broker,
        client_id: str,
        will: tuple[str, bytes] | None,
        patience_s: float,
        intake: ReceiveOptions,
        abilities: BrokerFeatures,
        *,
        mqtt5: bool,
    ) -> None:
        self.mqtt5 = mqtt5
        self.abilities = abilities
        self.largest_packet: int | None = None  #: in bytes, if the broker says
        self.most_in_flight = 2**16 - 1  #: unanswered messages that the broker allows
        self.refused_subscriptions: set[str] = set()
        self._subscribing: dict[int | None, str] = {}
        self._farewell: ReasonCode | None = None
        self._broker = broker
        self._intake = intake
        self._arrived: deque[Message | Receipt] = deque()
        self._answer: ReasonCode | None = None
        self._unsent_mids = itertools.count(-1, -1)
        self._client = _Client(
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
        self._client.on_subscribe = self._on_subscribe
        self._client.on_disconnect = self._on_disconnect
        # Callers set the pace. In paho's own queue a lost receipt would hold a place for good.
        self._client.max_inflight_messages_set(0)
        if broker.username:
            self._client.username_pw_set(broker.username, broker.present_password())
        if broker.tls:
            self._client.tls_set_context(broker.tls)
        if will:
            self._client.will_set(*will, qos=abilities.qos, retain=abilities.retain)
        if broker.last_address:
            self._client.spare_address = broker.last_address.of(broker.host)
        try:
            self._open(patience_s)
        except BaseException:
            self.abandon()
            raise
        if broker.last_address:
            broker.last_address.keep(broker.host, self._client.address)

    def subscribe(self, topics: list[str], *, keep_retain_flag: bool = False, qos: int = 1) -> None:
        """With `keep_retain_flag`, MQTT 5 also marks a fresh message that was sent as retained."""
        for topic in topics:
            if keep_retain_flag and self.mqtt5:
                options = SubscribeOptions(qos=qos, retainAsPublished=True)
                _, mid = self._client.subscribe(topic, options=options)
            else:
                _, mid = self._client.subscribe(topic, qos=qos)
            self._subscribing[mid] = topic

    def confirm(self, message: Message) -> None:
        """Let the broker forget a message of a lasting session."""
        if message.mid:
            self._client.ack(message.mid, 1)

    def round_trip(self) -> int | None:
        """Ask for a `Receipt` that follows all that the broker has sent so far."""
        return self._client.unsubscribe("nothing")[1]

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> int:
        """At QoS 1 if the broker can. Returns the number that its `Receipt` will carry."""
        if len(topic) + len(payload) + _PUBLISH_OVERHEAD_BYTES > (self.largest_packet or 2**28):
            # The broker would hang up.
            mid = next(self._unsent_mids)
            self._arrived.append(Receipt(mid, TOO_LARGE))
            return mid
        qos, retain = self.abilities.qos, retain and self.abilities.retain
        mid = self._client.publish(topic, payload, qos=qos, retain=retain).mid
        # At QoS 0, the answer to what follows shows that the broker has read it.
        return mid if qos else self.round_trip() or mid

    def exchange(self, timeout_s: float, wake: int | None = None) -> Iterator[Message | Receipt]:
        """Wait for traffic, or for the descriptor `wake`, and yield what has come."""
        alive = self._pump(0 if self._arrived else timeout_s, wake)
        while self._arrived:
            yield self._arrived.popleft()
        if not alive:
            words = (
                f"it hung up ({self._farewell})" if self._farewell else "the connection was lost"
            )
            raise BrokerError(words)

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
        self._client.on_subscribe = self._client.on_unsubscribe = self._client.on_disconnect = None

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
            raise BrokerError(explain_failure(error)) from None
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
        if self._answer == "Retain not supported" and self.abilities.retain:
            raise _UnfitWillError(replace(self.abilities, retain=False))
        if self._answer == "QoS not supported" and self.abilities.qos:
            raise _UnfitWillError(replace(self.abilities, qos=0))
        if self._answer.is_failure:
            raise BrokerError(explain_refusal(str(self._answer)))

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
        if reason.is_failure:
            return
        self.largest_packet = getattr(properties, "MaximumPacketSize", None)
        self.most_in_flight = getattr(properties, "ReceiveMaximum", self.most_in_flight)
        self.abilities = BrokerFeatures(
            self.abilities.retain and bool(getattr(properties, "RetainAvailable", True)),
            min(self.abilities.qos, getattr(properties, "MaximumQoS", 1)),
        )

    def _on_disconnect(
        self, _client: Any, _data: Any, flags: Any, reason: ReasonCode, _properties: Any
    ) -> None:
        if flags.is_disconnect_packet_from_server:
            self._farewell = reason

    def _on_subscribe(
        self, _client: Any, _data: Any, mid: int, reasons: list[ReasonCode], _properties: Any
    ) -> None:
        topic = self._subscribing.pop(mid, "")
        self.refused_subscriptions.discard(topic)
        if any(reason.is_failure for reason in reasons):
            self.refused_subscriptions.add(topic)

    def _on_message(self, _client: Any, _data: Any, message: mqtt.MQTTMessage) -> None:
        self._arrived.append(
            Message(message.topic, bytes(message.payload), bool(message.retain), message.mid)
        )

    def _on_unsubscribe(self, _client: Any, _data: Any, mid: int, *_: Any) -> None:
        self._arrived.append(Receipt(mid, None))

    def _on_publish(
        self, _client: Any, _data: Any, mid: int, reason: ReasonCode, _properties: Any
    ) -> None:
        if self.abilities.qos:  # at QoS 0, paho calls this as soon as it has written the message
            refusal = TOO_LARGE if self._client.too_large else str(reason)
            self._arrived.append(Receipt(mid, refusal if reason.is_failure else None))
