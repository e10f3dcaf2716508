"""`penumbra anonymize`."""

import signal
import sys
from dataclasses import replace
from pathlib import Path

import click

from penumbra.errors import InputError
from penumbra.privacy.deidentify.methods import DEFAULT_METHOD, METHODS, RECIPES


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
    help="Also write a lossless video that is white wherever the picture was covered.",
)
def command(
    source: Path, target: Path, method: str, compress_intensity: bool, mask_out: Path | None
) -> None:
    """Write a copy of a video with the people in it hidden.

    The copy has the same size and timing, no sound and none of the source's metadata.
    """
    from tqdm import tqdm

    from penumbra.capture.file import VideoFile
    from penumbra.privacy.file_tool.files import anonymize_file

    recipe = RECIPES.get(method)
    if compress_intensity:
        if recipe is None or recipe.solid:
            raise InputError(
                f"The method {method} keeps no colours to fade", "Leave out --compress-intensity"
            )
        recipe = replace(recipe, compress_intensity=True)
    video = VideoFile(source)
    # Unwind as for Ctrl-C, which removes the unfinished files.
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) is not signal.SIG_IGN:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))

    expected = round(video.duration_s * video.rate_hz) if video.duration_s else None
    layout = "{l_bar}{bar}| {elapsed}<{remaining}" if expected else "{n:.0f} frames, {elapsed}"
    with tqdm(total=expected, bar_format=layout, leave=False, disable=None) as bar:

        def advance(frames: float) -> None:
            bar.update(min(frames, expected - bar.n) if expected else frames)

        summary = anonymize_file(video, target, recipe, mask_out, advance)
    click.echo(f"Wrote {summary.frames} frames to {target}.")
    if recipe and summary.frames_covered_whole:
        click.echo(
            f"{summary.frames_covered_whole} of them are covered whole: the camera moved, the "
            "light jumped, or people could not be told from the room."
        )
