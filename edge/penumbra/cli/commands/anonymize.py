"""`penumbra anonymize`."""

import signal
import sys
from pathlib import Path

import click

from penumbra.common.errors import InputError
from penumbra.deidentify.methods import DEFAULT_METHOD, METHODS, Recipe, recipe_for


@click.command()
@click.argument("source", metavar="IN", type=click.Path(path_type=Path))
@click.argument("target", metavar="OUT", type=click.Path(path_type=Path))
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default=DEFAULT_METHOD,
    show_default=True,
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. Those with numbers are the paper's presets.",
)
@click.option(
    "--compress-intensity", is_flag=True, help="Also fade the colours of skin and clothes."
)
@click.option(
    "--mask-out",
    type=click.Path(path_type=Path),
    metavar="FILE.mkv",
    help="Also write a lossless video that is white wherever the picture was covered. "
    "For a folder, give a folder.",
)
def command(
    source: Path, target: Path, method: str, compress_intensity: bool, mask_out: Path | None
) -> None:
    """Write a copy of a video, or of a folder of videos, with the people in it hidden.

    A copy has the same size and timing, no sound and none of the source's metadata. A folder's
    tree is mirrored in OUT. A video that fails stops no other, and the exit status is then 2.
    """
    recipe = recipe_for(method, compress_intensity=compress_intensity)
    # Unwind as for Ctrl-C, which removes the unfinished files.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    if source.is_dir():
        _copy_folder(source, target, recipe, mask_out)
    elif warning := _copy_video(source, target, recipe, mask_out):
        _complain(warning)


def _copy_folder(source: Path, target: Path, recipe: Recipe | None, masks: Path | None) -> None:
    from penumbra.anonymizer.folder_plan import plan_copies

    unread: list[InputError] = []
    plan = plan_copies(source, target, masks, unread.append)
    for problem in unread:
        _complain(str(problem))
    written, warning = 0, None
    for copy in plan:
        try:
            for output in copy.outputs:
                output.parent.mkdir(parents=True, exist_ok=True)
            warning = _copy_video(copy.source, copy.target, recipe, copy.mask_target) or warning
            written += 1
        except (InputError, OSError) as error:
            _complain(f"No copy of {copy.source}: {error}")
    if warning:
        _complain(warning)
    if unread or written < len(plan):
        raise InputError(f"Copied only {written} of the videos in {source}", "See the lines above")
    click.echo(f"Copied {written} of {len(plan)} videos. Other files were left out.")


def _copy_video(source: Path, target: Path, recipe: Recipe | None, mask: Path | None) -> str | None:
    """Gives the run's warning, if it has one."""
    from tqdm import tqdm

    from penumbra.anonymizer.files import anonymize_file
    from penumbra.capture.file import VideoFile

    video = VideoFile(source)
    expected = round(video.duration_s * video.rate_hz) if video.duration_s else None
    layout = "{l_bar}{bar}| {elapsed}<{remaining}" if expected else "{n:.0f} frames, {elapsed}"
    with tqdm(total=expected, bar_format=layout, leave=False, disable=None) as bar:

        def advance(frames: float) -> None:
            bar.update(min(frames, expected - bar.n) if expected else frames)

        summary = anonymize_file(video, target, recipe, mask, advance)
    click.echo(f"Wrote {summary.frames} frames to {click.format_filename(target)}.")
    if recipe and summary.frames_covered_whole and not summary.warning:
        click.echo(
            f"{summary.frames_covered_whole} of them are covered whole: the camera moved, the "
            "light jumped, or people could not be told from the room."
        )
    return summary.warning


def _complain(message: str) -> None:
    click.echo(f"penumbra: {' '.join(message.splitlines())}", err=True)
