"""How soon after standing does the bed alert come, on the public clips of somebody getting up?

Frames come in the node's batches, and looks and second checks as late as `late_answers` has them.
Nobody in these clips lies for long, so the picture is held for a minute just after they lie down.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.late_answers import CHECK_S, LOOK_S, SlowThread
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.contract.event_types import BED_ALERTS
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.data.manifest import read_manifest
from penumbra_calibration.evaluation.trials import held

_HELD_S, _AFTER_S, _IN_TIME_S = 60, 10, 5
_MATTRESS_CLIPS, _FIRST_SEEN_ENDWAYS = range(190, 221), 205


@dataclass(frozen=True)
class Rising:
    """Its times are model-labelled."""

    group: str
    path: Path
    lies_t: float
    rises_t: float
    stands_t: float
    zones: tuple[dict[str, Any], ...] = ()
    sits_s: float = 0  #: for which the picture is also held halfway up

    def frames(self) -> Iterator[Frame]:
        holds = [(self.lies_t, _HELD_S), ((self.rises_t + self.stands_t) / 2, self.sits_s)]
        later_s = 0.0
        for frame in VideoFile(self.path):
            if frame.t > self.stands_t + _AFTER_S:
                return
            yield (last := frame.at(frame.t + later_s))
            if holds and frame.t >= holds[0][0]:
                _, held_s = holds.pop(0)
                later_s += held_s
                yield from held(last, held_s)
        yield from held(last, _AFTER_S)


def _bed(*edges: float, on_floor: bool = False) -> tuple[dict[str, Any], ...]:
    left, top, right, bottom = edges
    corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
    return ({"name": "bed", "kind": "rest", "polygon": corners, "on_floor": on_floor},)


def risings_in(data: Path) -> Iterator[Rising]:
    entries = {entry.name: entry for entry in read_manifest(data / "home")}
    for number in _MATTRESS_CLIPS:
        entry = entries[f"le2i/{number}.mp4"]
        lie, rise = (next(s for s in entry.segments if s.label == n) for n in ("lie", "get_up"))
        edges = (0.42, 0.55, 0.9, 0.82) if number < _FIRST_SEEN_ENDWAYS else (0.18, 0.55, 0.44, 1)
        group = f"mattress on the floor, {'held back' if number % 2 else 'tuned on'}"
        times = lie.start + 1, rise.start, rise.end
        yield Rising(group, entry.path, *times, _bed(*edges, on_floor=True))
    bedroom, sofa = (data / "other-rooms" / n for n in ("bedroom/slow-descents", "sofa/6000_4"))
    for path, times, zones in [
        (bedroom, (46, 47, 53.5), _bed(0.15, 0.3, 0.88, 0.8)),
        (bedroom, (91, 95, 100.2), _bed(0.15, 0.3, 0.88, 0.8)),
        (sofa, (6, 11.3, 15.3), _bed(0, 0.38, 1, 0.68)),
    ]:
        rising = Rising("bed or sofa, no zone", path.with_suffix(".mp4"), *times)
        yield from (rising, replace(rising, group="bed or sofa, with a zone", zones=zones))


def alerts_of(rising: Rising, model: Model, looker: Looker) -> list[tuple[str, float]]:
    """Each alert since they lay down, with its seconds after they stood."""
    looker.looks._thread, looker.checks._thread = threads = SlowThread(LOOK_S), SlowThread(CHECK_S)
    settings = RemoteSettings.model_validate({"bed_alert": "always", "zones": rising.zones})
    node, batch_ends_t, alerts = Pipeline(settings, model, looker=looker), -1.0, []
    stood_t = rising.stands_t + _HELD_S + rising.sits_s
    for frame in rising.frames():
        if frame.t > batch_ends_t:
            batch_ends_t = frame.t + node.latest.hold_s
            for thread in threads:
                thread.reach(batch_ends_t)
        told = [e.event_type for e in node.step(frame).events if e.event_type in BED_ALERTS]
        alerts += [(each, round(batch_ends_t - stood_t, 1)) for each in told]
    return alerts


def main(data: Path, sits_s: float) -> None:
    model, encoder, checker = Model(), Encoder(), Checker(keep=True)
    delays: dict[str, list[float | None]] = {}
    for rising in (replace(each, sits_s=sits_s) for each in risings_in(data)):
        alerts = alerts_of(rising, model, Looker(encoder, checker=checker))
        began_s = round(rising.rises_t - rising.stands_t - sits_s, 1)
        print(f"{rising.path.stem} ({rising.group}) rises at {began_s}: {alerts}", flush=True)
        left = (at for name, at in alerts if name == "left_bed" and at >= began_s)
        delays.setdefault(rising.group, []).append(next(left, None))
    for group, all_s in delays.items():
        told = [each for each in all_s if each is not None]
        in_time = sum(each <= _IN_TIME_S for each in told)
        spread = f"; median {median(told):.1f} s, latest {max(told)} s" if told else ""
        print(f"{group}: {in_time} of {len(all_s)} within {_IN_TIME_S} s{spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.bed_alert", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public sets")
    parser.add_argument("--sit", type=float, default=0, help="seconds to stop halfway up")
    arguments = parser.parse_args()
    main(arguments.data, arguments.sit)
