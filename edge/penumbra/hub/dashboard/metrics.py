"""Prometheus metrics. They say whether a room is watched, and never where anybody is."""

from collections import Counter
from collections.abc import Iterable, Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from penumbra.hub.core import Hub

#: A field of `health`: its metric, the factor to base units, and its meaning.
_HEALTH = {
    "fps": ("frames_per_second", 1, "Frames analysed each second."),
    "lag_s": ("lag_seconds", 1, "From a frame's capture to its analysis."),
    "cpu_percent": ("cpu_ratio", 0.01, "The share of one core that the node uses."),
    "memory_mb": ("memory_bytes", 2**20, "The node's memory."),
    "temperature_c": ("temperature_celsius", 1, "The board's temperature."),
    "outbox_depth": ("outbox_events", 1, "Events that wait for the broker."),
}
_Samples = Iterable[tuple[tuple[str, ...], float]]


def _family(name: str, meaning: str, labels: str, samples: _Samples) -> Metric:
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"penumbra_{name}", meaning, labels=labels.split())
    for values, number in samples:
        family.add_metric(values, float(number))
    return family


class Metrics(Collector):
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    def text(self) -> bytes:
        return generate_latest(self)

    def collect(self) -> Iterator[Metric]:
        yield from self._of_nodes()
        yield from self._of_hub()

    def _of_nodes(self) -> Iterator[Metric]:
        rooms, incidents = self._hub.rooms, self._hub.incidents.open.values()
        opened = Counter(each.node for each in incidents)
        ringing = Counter(each.node for each in incidents if each.is_ringing)
        for name, meaning, values in [
            ("online", "Whether the hub hears the node.", map(rooms.is_online, rooms)),
            ("watching", "Whether it can see.", [rooms.sight(r) == "watched" for r in rooms]),
            ("open_incidents", "Its open incidents.", [opened[r.node] for r in rooms]),
            ("unanswered_alerts", "Those that ring.", [ringing[r.node] for r in rooms]),
        ]:
            samples = zip([(room.node,) for room in rooms], values, strict=True)
            yield _family(f"node_{name}", meaning, "node", samples)
        troubles = [((room.node, each), 1) for room in rooms for each in rooms.troubles(room)]
        yield _family("node_trouble", "What is wrong with a node.", "node trouble", troubles)
        healths = [(room, room.health) for room in rooms if room.health]
        versions = [((r.node, h.version or "", h.model or ""), 1) for r, h in healths]
        yield _family("node_info", "What a node runs.", "node version model", versions)
        for field, (name, factor, meaning) in _HEALTH.items():
            readings = [
                ((room.node,), value * factor)
                for room, health in healths
                if (value := getattr(health, field)) is not None and rooms.is_online(room)
            ]
            yield _family(f"node_{name}", meaning, "node", readings)

    def _of_hub(self) -> Iterator[Metric]:
        hub, routes = self._hub, self._hub.outbox.routes
        for name, meaning, value in [
            ("broker_connected", "Whether the hub reaches the broker.", hub.rooms.linked),
            ("troubles", "The hub's own troubles.", len(hub.own_troubles())),
            ("waiting_answers", "Answers that no node has confirmed.", len(hub.commands)),
        ]:
            yield _family(f"hub_{name}", meaning, "", [((), value)])
        for name, meaning, values in [
            ("waiting_notifications", "Not yet sent.", [len(r.waiting) for r in routes]),
            ("notifications_total", "Dealt with since the start.", [r.sent for r in routes]),
            ("send_failures_total", "Failed tries since the start.", [r.failures for r in routes]),
        ]:
            samples = zip([(r.contact.name, r.service) for r in routes], values, strict=True)
            yield _family(f"hub_{name}", meaning, "contact service", samples)
        dropped = [((why,), hub.dropped[why]) for why in ("malformed", "too_frequent")]
        yield _family("hub_dropped_messages_total", "Nodes' messages ignored.", "reason", dropped)
