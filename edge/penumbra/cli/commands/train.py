from contextlib import suppress
from pathlib import Path

import click

from penumbra.cli import training_options
from penumbra.common.errors import InputError
from penumbra.recognition.observation import FALL


@click.command("train")
@click.argument("manifest", metavar="DATA", type=click.Path(path_type=Path))
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="model.onnx",
    show_default=True,
    help="The model file to write.",
)
@click.option("--leave-out", metavar="ROOM", multiple=True, help="Train without this room.")
@training_options.copies
@training_options.scenes
@training_options.mocap
@training_options.cache_dir
def command(
    manifest: Path,
    out: Path,
    leave_out: tuple[str, ...],
    copies: int,
    scenes: int | None,
    mocap: Path | None,
    cache_dir: Path | None,
) -> None:
    """Train a model on labelled video.

    DATA is a manifest: a CSV file with the columns file, start_s, end_s and label, or a folder
    with such a segments.csv. Or it is a folder that has a folder of videos for each class.

    It ends with a score on video that was held out, beside the shipped model's.
    """
    from penumbra.pipeline.readiness import model_faults
    from penumbra_calibration.data.cache import SalienceCache
    from penumbra_calibration.data.manifest import SEGMENTS_FILE, load_clips, read_manifest
    from penumbra_calibration.training.class_folders import clips_by_class
    from penumbra_calibration.training.held_out import beside_shipped, to_hold_out
    from penumbra_calibration.training.recipe import Recipe, Trainer

    training_options.require_writable(out, ".onnx")
    by_class = manifest.is_dir() and not (manifest / SEGMENTS_FILE).is_file()
    if by_class and leave_out:
        raise InputError(f"{manifest} has no {SEGMENTS_FILE}", "--leave-out needs a manifest")
    entries = [] if by_class else read_manifest(manifest)
    rooms, left_out = {entry.room for entry in entries}, set(map(str.casefold, leave_out))
    if unknown := left_out - rooms:
        known = ", ".join(sorted(filter(None, rooms))) or "none; add a 'room' column"
        raise InputError(f"The manifest has no room '{min(unknown)}'", f"Its rooms are: {known}")

    cache = SalienceCache(cache_dir)
    loaded = clips_by_class(manifest, cache) if by_class else load_clips(entries, cache)
    clips = [clip for clip in loaded if clip.room not in left_out]
    if by_class and any(clip.labelled(FALL) for clip in clips):
        advice = "the shipped model has guessed when each fall happens. A manifest is surer."
        click.echo(f"penumbra: {advice}", err=True)
    trainer = Trainer(clips, cache, Recipe(copies, scenes, mocap))
    model = trainer.write(out)
    for label in sorted(set(trainer.labels) - set(model.labels)):
        click.echo(
            f"penumbra: nothing moves in any '{label}' segment, so it is left out.", err=True
        )
    for fault in model_faults(model):
        click.echo(f"penumbra: {fault.reason} A node that uses it reports a fault.", err=True)
    size_kb = out.stat().st_size // 1000
    click.echo(f"Wrote {out} ({size_kb} KB) from {len(clips)} videos: {', '.join(model.labels)}")

    held = [clip for clip in loaded if clip.room in left_out] or to_hold_out(clips)
    with suppress(InputError):  # what is left is too little to learn from
        if held:
            tested = model if left_out else trainer.model(held)
            rest = [clip for clip in clips if clip not in held]
            click.echo(f"\n{beside_shipped(tested, held, rest)}")
            return
    click.echo("There is too little video to hold any out, so the model is untested. Add more.")
