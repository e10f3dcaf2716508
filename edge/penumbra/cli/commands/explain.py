"""`penumbra explain`."""

import logging
from pathlib import Path

import click

from penumbra.cli import analysis_options
from penumbra.cli.logs import log_to_stderr
from penumbra.cli.training_options import require_writable
from penumbra.common.errors import InputError

_LONGEST_HOLD_S = 600


@click.command("explain")
@click.argument("video", type=Path)
@click.option(
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="why.html",
    show_default=True,
    help="The page to write.",
)
@click.option(
    "--hold",
    "hold_s",
    type=click.IntRange(0, _LONGEST_HOLD_S),
    default=0,
    metavar="SECONDS",
    help="Hold the last frame so long, to see how a countdown would end if nobody moved.",
)
@analysis_options.config
@analysis_options.model
def command(video: Path, out: Path, hold_s: int, config: Path | None, model: Path | None) -> None:
    """Write a page that tells why a video did or did not ring.

    It decides as `analyze` does. The page needs no network, and holds no picture from the video.
    """
    from penumbra.api.options import Loaded
    from penumbra.explanation.page import page_of
    from penumbra.explanation.replay import Replay

    log_to_stderr(logging.WARNING)
    require_writable(out, ".html")
    if video.is_dir():
        raise InputError(f"{video} is a folder", "Give one video")
    if out.exists() and video.exists() and out.samefile(video):
        raise InputError(f"{out} is the video itself", "Give the page another name")
    replay = Replay(video, Loaded(config, model, {}), hold_s)
    out.write_bytes(page_of(replay))
    verdict = replay.verdict
    click.echo("\n".join([verdict.headline, *verdict.sentences]))
    if verdict.kind == "open" and not (hold_s or replay.damage):
        click.echo("To see how it would end if nobody moved, add --hold 70.")
    click.echo(f"Wrote {click.format_filename(out)}")
    if replay.damage:
        raise replay.damage
