"""Made-up days, written straight into a hub's database."""

import random
from contextlib import closing
from datetime import timedelta

from penumbra.hub.database import connect
from penumbra.hub.diary import ADD_SPAN
from penumbra.hub.incidents import Answer, Incident
from penumbra.hub.settings import name_key


def _day(rng):
    """Yield the place, and the second of the day until which it lasts."""
    up_s, bed_s = rng.gauss(7.5, 0.4) * 3600, rng.gauss(22.3, 0.3) * 3600
    for hour in sorted(rng.sample(range(1, 6), rng.choice([0, 1, 1, 2, 2, 3]))):
        yield "bed", (left_s := (hour + rng.random() / 2) * 3600)
        yield "out", left_s + rng.uniform(240, 600)
    yield "bed", (second := up_s)
    while (second := second + rng.expovariate(1 / 540) + 5) < bed_s:
        yield rng.choice(["up", "up", "resting", "out"]), second
    yield "bed", 86400


def write_history(
    folder, clock, nodes, days, *, incidents_a_day=0.3, png=b"", seed=0, with_places=True, person=""
):
    """Give each node about a hundred spans a day, up to now. Returns how many there are."""
    rng, today, spans, incidents = random.Random(seed), clock.local().date(), 0, []
    key = name_key(person)
    with closing(connect(folder)) as connection, connection:
        for node in nodes:
            connection.execute(
                "INSERT INTO stays VALUES (?, ?, ?, NULL, NULL)", (node, key, person)
            )
            for back in range(days):
                midnight = start = int(clock.at(today - timedelta(days=back)))
                rows = []
                for place, second in _day(rng):
                    end = int(min(midnight + second, clock.now() - 60))
                    state = (
                        ("blind", None)
                        if rng.random() < 0.01
                        else ("watched", place if with_places else None)
                    )
                    for piece in range(start, end, 5 * 3600):
                        rows.append(
                            (node, piece, min(end - piece, 5 * 3600), 0, 0, *state, None, key)
                        )
                    start = max(start, end)
                connection.executemany(ADD_SPAN, rows)
                spans += len(rows)
                if back and rng.random() < incidents_a_day:
                    incidents.append(_incident(rng, node, midnight + rng.uniform(0, 86000), png))
        for each in incidents:
            each.person = person
            row = each.node, each.id, each.opened_at, each.closed_at, each.model_dump_json()
            connection.execute("INSERT INTO incidents VALUES (?, ?, ?, ?, ?, ?)", (*row, key))
            if png:
                connection.execute("INSERT INTO thumbnails VALUES (?, ?, ?)", (*row[:2], png))
    return spans


def _incident(rng, node, at, png):
    incident = Incident(node=node, id=f"i-{rng.getrandbits(64):x}", kind="fall", opened_at=at)
    incident.closed_at, incident.ending, incident.has_thumbnail = at + 9, "got_up", bool(png)
    if rng.random() < 0.4:
        incident.confirmed, incident.alerted_at, incident.closed_at = True, at + 15, at + 400
        action, incident.ending = rng.choice([("resolve", "resolved"), ("false_alarm",) * 2])
        incident.answers = [
            Answer(action="acknowledge", at=at + rng.uniform(25, 200), by="First"),
            Answer(action=action, at=at + 400, by="First"),
        ]
    return incident
