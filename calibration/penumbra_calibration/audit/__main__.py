"""Prints the tables of docs/privacy.md and docs/anonymize.md."""

from collections.abc import Callable, Iterator
from pathlib import Path

import click
import cv2
from threadpoolctl import threadpool_limits

from penumbra.privacy.deidentify.methods import RECIPES
from penumbra_calibration.audit import masks
from penumbra_calibration.audit.faces import count_faces
from penumbra_calibration.audit.recognition import recognise
from penumbra_calibration.audit.room import room_leaks
from penumbra_calibration.audit.styles import MAIN_RECIPES

Rows = Iterator[list[str]]

_ONE_VIEW = range(210, 221)  # Le2i clips between which the camera was not moved


def _masks(data: Path) -> Rows:
    yield [
        "Video",
        "People / background covered",
        "Fine detail left",
        "Graph cut alone",
        "Safety mask alone",
        "Salience ROC AUC",
    ]
    for video in sorted((data / "people-masks").glob("*.mp4")):
        whole, detail = masks.score_output(video)
        cut, safety = masks.score_parts(video)
        covered = [
            f"{each.foreground:.2%} / {each.background:.1%}" for each in (whole, cut, safety)
        ]
        auc = masks.salience_auc(video)
        yield [video.stem, covered[0], f"{detail:.3f}", *covered[1:], f"{auc:.2f}"]


def _faces(data: Path) -> Rows:
    yield ["Style", "Faces found again", "Other detections"]
    aliased = [RECIPES[name] for name in MAIN_RECIPES]
    names = [*MAIN_RECIPES, *(name for name, recipe in RECIPES.items() if recipe not in aliased)]
    counts = count_faces(sorted((data / "faces").glob("*.mp4")), names, every=3)
    for style, count in counts.items():
        yield [style, f"{count.found} of {count.present}", str(count.stray)]
    shipped = (count for style, count in counts.items() if style.startswith(("method", "thumb")))
    if any(count.found for count in shipped):
        raise click.ClickException("A face was detected in a shipped style or method.")


def _recognition(data: Path) -> Rows:
    yield ["Style", "People identified (chance 11%)", "Actions recognised (chance 10%)"]
    for style, shares in recognise(data / "weizmann").items():
        yield [style, f"{shares.people:.0%}", f"{shares.actions:.0%}"]


def _room(data: Path) -> Rows:
    yield ["Style", "Layout of the room", "Detail of the room"]
    clips = [data / "home" / "le2i" / f"{number}.mp4" for number in _ONE_VIEW]
    for style, leak in room_leaks(clips).items():
        yield [style, f"{leak.layout:.0%}", f"{leak.detail:.1%}"]


_TABLES: dict[str, Callable[[Path], Rows]] = {
    "masks": _masks,
    "faces": _faces,
    "recognition": _recognition,
    "room": _room,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("tables", nargs=-1, type=click.Choice(list(_TABLES)))
def audit(data: Path, tables: tuple[str, ...]) -> None:
    """Measure what each style gives away, on the public video in DATA."""
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for name in tables or _TABLES:
            for index, row in enumerate(_TABLES[name](data)):
                click.echo(f"| {' | '.join(row)} |")
                if index == 0:
                    click.echo("|---" * len(row) + "|")
            click.echo()


if __name__ == "__main__":
    audit()
