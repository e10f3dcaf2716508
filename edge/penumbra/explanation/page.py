"""Writes the page, with its style, script and pictures inside it."""

import math
from collections.abc import Iterator
from typing import Any

from jinja2 import Environment, PackageLoader

import penumbra
from penumbra.care import DOWN
from penumbra.explanation.bounded import Peaks
from penumbra.explanation.moments import edges
from penumbra.explanation.replay import Replay
from penumbra.explanation.story import clock
from penumbra.pipeline.readiness import model_faults, settings_faults

_MOST_TICKS = 6
_TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


def page_of(replay: Replay) -> bytes:
    templates = Environment(
        loader=PackageLoader("penumbra.explanation", "static"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["clock"] = clock
    templates.filters["edges"] = edges
    moments, reasons = replay.moments.finish(), replay.story.reasons
    end_t = max(replay.pipeline.latest.t, 0.1)
    pictures: dict[str, int] = {}  # a still room gives the same one again and again
    shown = [[m.t, pictures.setdefault(m.picture, len(pictures)), m.boxes] for m in moments]
    cases = dict.fromkeys(each.case for each in reasons if each.case is not None)
    verdict = replay.verdict
    data: dict[str, Any] = {"pictures": list(pictures), "moments": shown, "end": end_t}
    page = templates.get_template("page.html").render(
        replay=replay,
        settings=replay.loaded.settings,
        verdict=verdict,
        cautions=list(_cautions(replay)),
        reasons=reasons,
        cases={case: number for number, case in enumerate(cases, 1)} if len(cases) > 1 else {},
        end_t=end_t,
        ticks=_ticks(end_t),
        fall_curve=_curve(replay.scores, 0, end_t),
        action_curve=_curve(replay.scores, 1, end_t),
        down=DOWN,
        version=penumbra.__version__,
        data=data | {"start": verdict.t or 0},
    )
    return page.encode(errors="replace")  # a file's name may not be UTF-8


def _cautions(replay: Replay) -> Iterator[str]:
    loaded = replay.loaded
    if replay.damage:
        yield "The file is cut off or damaged. This is what could be read of it."
    if replay.held_from is not None:
        yield f"The video ends at {clock(replay.held_from)}. After that, its last frame is held."
    if not replay.pipeline.latest.can_look:
        yield "There were no looks, as the encoder is off or missing: only motion and silhouettes."
    for fault in [*model_faults(loaded.model), *settings_faults(loaded.settings)]:
        yield f"{fault.reason} {fault.remedy}"
    parts = (replay.moments, "pictures"), (replay.story, "lines"), (replay.actions, "actions")
    if left_out := [f"{part.left_out} {name}" for part, name in parts if part.left_out]:
        yield (
            f"To stay small, the page leaves out {' and '.join(left_out)}. "
            "The answer above rests on all of the video."
        )


def _ticks(end_t: float) -> range:
    least_s = end_t / _MOST_TICKS
    hours_s = 3600 * math.ceil(least_s / 3600)
    return range(
        0, math.ceil(0.93 * end_t), next((s for s in _TICK_STEPS_S if s >= least_s), hours_s)
    )


def _curve(peaks: Peaks, series: int, end_t: float) -> str:
    """An SVG path over 100 by 100, with a step for each stretch of time."""
    steps, value = [], 0.0
    for number in range(math.floor(end_t / peaks.stretch_s) + 1):
        # Batches and stretches are equally long at first, so jitter may leave one empty.
        found = peaks.values.get(number) or peaks.values.get(number - 1)
        if (new := round(found[series], 3) if found else 0.0) != value:
            value = new
            steps.append(f"H{100 * number * peaks.stretch_s / end_t:.2f}V{100 - 100 * value:.1f}")
    return f"M0 100{''.join(steps)}H100V100"
