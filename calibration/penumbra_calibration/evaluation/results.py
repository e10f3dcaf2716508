"""The results as one JSON file, for programs."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import penumbra
from penumbra_calibration.evaluation import summary
from penumbra_calibration.evaluation.playback import Playback
from penumbra_calibration.evaluation.study import Study
from penumbra_calibration.evaluation.table import Table

SCHEMA = 1


def write_results(path: Path, tables: Sequence[Table], study: Study | None = None) -> None:
    results: dict[str, Any] = {"schema": SCHEMA, "version": penumbra.__version__}
    if study:
        tables = [*tables, summary.confusion(study)]
        results |= {"method": study.method, "fall_threshold": study.settings.fall_threshold}
        results["clips"] = [_clip(each) for each in study.playbacks]
    results["tables"] = [table.to_json() for table in tables]
    path.write_text(json.dumps(results, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def _clip(playback: Playback) -> dict[str, Any]:
    falls = playback.falls
    return {
        "file": playback.clip.name,
        "room": playback.clip.room or None,
        "caught": [asdict(fall) | asdict(alarm) for fall, alarm in falls.caught],
        "missed": [asdict(fall) for fall in falls.missed],
        "false_alarms": [asdict(alarm) for alarm in falls.false],
    }
