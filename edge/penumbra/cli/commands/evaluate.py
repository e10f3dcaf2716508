from pathlib import Path

import click

from penumbra.cli import training_options
from penumbra.common.errors import InputError
from penumbra.recognition.observation import DEFAULT_FALL_THRESHOLD


@click.command("evaluate")
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    default="evaluation.html",
    show_default=True,
    help="The report to write.",
)
@click.option(
    "--json",
    "results",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The same figures for programs.  [default: the report's name, with .json]",
)
@click.option(
    "--model",
    type=click.Path(path_type=Path),
    help="Test this model as it is, instead of training one without each room.",
)
@click.option(
    "--fall-threshold",
    type=click.FloatRange(0, 1),
    default=DEFAULT_FALL_THRESHOLD,
    show_default=True,
    help="The fall score at which a fall is suspected.",
)
@click.option(
    "--as-one-room",
    metavar="PREFIX",
    multiple=True,
    help="Leave out together all rooms whose names start like this.",
)
@click.option(
    "--worse-cameras", is_flag=True, help="Play the falls at night, in flicker, in a pan and more."
)
@click.option("--learning", is_flag=True, help="Measure what teaching a node in each room gives.")
@click.option(
    "--also",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="A folder of other video, perhaps with a clips.csv: count the clips that ring.",
)
@click.option(
    "--train-looks",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Train the look's head without each room too, with this folder of unlabelled video.",
)
@click.option(
    "--paper-only",
    is_flag=True,
    help="On a set with one action to a clip, run the paper's method alone, and train nothing.",
)
@click.option(
    "--frames-per-clip",
    type=click.IntRange(1),
    default=30,
    show_default=True,
    help="For the paper's method, which takes 92 KB a frame.",
)
@training_options.copies
@training_options.scenes
@training_options.mocap
@training_options.cache_dir
def command(
    data: Path,
    report: Path,
    results: Path | None,
    model: Path | None,
    fall_threshold: float,
    as_one_room: tuple[str, ...],
    worse_cameras: bool,
    learning: bool,
    also: tuple[Path, ...],
    train_looks: Path | None,
    paper_only: bool,
    frames_per_clip: int,
    copies: int,
    scenes: int | None,
    mocap: Path | None,
    cache_dir: Path | None,
) -> None:
    """Measure accuracy on video that the model was not trained on.

    DATA is a manifest as for 'train', with a room for each video. Or it is the folder of a set
    with one action to a clip (Weizmann, KTH, HMDB51, or a folder for each class), on which the
    paper's method is compared with the node's. With --model, any other folder of video or of
    photographs is played to count those that ring.
    """
    from penumbra.recognition.model import Model
    from penumbra.settings import RemoteSettings
    from penumbra_calibration.data.action_sets import read_action_set
    from penumbra_calibration.data.cache import SalienceCache
    from penumbra_calibration.data.manifest import SEGMENTS_FILE, read_manifest
    from penumbra_calibration.evaluation import homes, summary
    from penumbra_calibration.evaluation.paper import compare
    from penumbra_calibration.evaluation.report import write_report
    from penumbra_calibration.evaluation.results import write_results
    from penumbra_calibration.training.recipe import Recipe

    training_options.require_writable(report, ".html")
    results = results or report.with_suffix(".json")
    training_options.require_writable(results, ".json")
    if not 0 <= fall_threshold <= 1:  # NaN passes click's range
        raise InputError("--fall-threshold is not a number", "Give one from 0 to 1")
    cache, recipe, study = SalienceCache(cache_dir), Recipe(copies, scenes, mocap), None
    settings = RemoteSettings(fall_threshold=fall_threshold)
    is_folder = data.is_dir() and not (data / SEGMENTS_FILE).is_file()
    if paper_only and (model or not is_folder):
        raise InputError(
            "--paper-only takes a set with one action to a clip, and no manifest or --model",
            "Give a folder that has a folder of videos for each class",
        )
    long_tables = []  # too long for a terminal
    if is_folder:
        if as_one_room or worse_cameras or learning or train_looks or (also and not model):
            raise InputError(f"{data} has no {SEGMENTS_FILE}", "These options need a manifest")
        if model:
            tables = [homes.ring_folders([data, *also], Model(model), settings)]
        else:
            ours = None if paper_only else recipe
            *tables, each_clip = compare(read_action_set(data), cache, ours, frames_per_clip)
            long_tables.append(each_clip)
    else:
        entries = homes.with_rooms_joined(read_manifest(data), as_one_room)
        study = homes.evaluate_homes(
            entries,
            cache,
            Model(model) if model else recipe,
            settings,
            worse_cameras=worse_cameras,
            learning=learning,
            unlabelled=also,
            ringing=homes.ringing_for(entries, settings, train_looks),
        )
        tables = summary.tables(study)
    click.echo("\n\n".join(map(str, tables)))
    write_results(results, tables + long_tables, study)
    write_report(report, tables + long_tables, study)
    click.echo(f"\nFigures: {results}\nReport: {report}")
