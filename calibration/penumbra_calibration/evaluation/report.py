"""One HTML file that needs nothing else. Its pictures are salience, never video."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader

from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation import summary
from penumbra_calibration.evaluation.charts import trade_off
from penumbra_calibration.evaluation.study import Study
from penumbra_calibration.evaluation.table import Table

_STRIP_OFFSETS_S = np.arange(-4, 6) * 0.4
_STRIP_HEIGHT = 84
_ALARM_LAG_S = 1.8


@dataclass(frozen=True)
class _Mistake:
    caption: str
    picture: str


def write_report(path: Path, tables: Sequence[Table], study: Study | None = None) -> None:
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    has_falls = study is not None and FALL in study.labels
    page = templates.get_template("report.html").render(
        tables=tables,
        curve=_curve(study) if study and has_falls else None,
        confusion=summary.confusion(study) if study else None,
        mistakes=list(_mistakes(study)) if study else [],
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _curve(study: Study) -> str:
    chosen, png = summary.totals(study.playbacks), io.BytesIO()
    figure = trade_off(summary.curve(study), study.settings.fall_threshold, chosen)
    figure.savefig(png, format="png", metadata={"Software": None})
    return _data_url(png.getvalue())


def _mistakes(study: Study) -> Iterator[_Mistake]:
    for playback in study.playbacks:
        clip, falls = playback.clip, playback.falls
        for fall in falls.missed:
            caption = f"Missed: {clip.name}, {fall.start:.1f} to {fall.end:.1f} s"
            yield _Mistake(caption, _strip(clip, (fall.start + fall.end) / 2))
        for alarm in falls.false:
            moment = alarm.t - _ALARM_LAG_S
            doing = ", ".join(s.label for s in clip.segments if s.start <= moment < s.end)
            caption = (
                f"False alarm: {clip.name}, at {alarm.t:.1f} s, confidence {alarm.confidence:.2f}"
                f" ({doing or 'no label'})"
            )
            yield _Mistake(caption, _strip(clip, moment))


def _strip(clip: Clip, moment: float) -> str:
    maps = list(clip.maps)
    picks = np.searchsorted(clip.maps.times, moment + _STRIP_OFFSETS_S).clip(max=len(maps) - 1)
    size = (round(_STRIP_HEIGHT * clip.maps.aspect), _STRIP_HEIGHT)
    panels = [np.pad(cv2.resize(maps[pick].image, size), 1, constant_values=60) for pick in picks]
    coloured = cv2.applyColorMap(np.hstack(panels), cv2.COLORMAP_INFERNO)
    return _data_url(cv2.imencode(".png", coloured)[1].tobytes())
