"""What `train` and `evaluate` have in common."""

import os
from pathlib import Path

import click

from penumbra.common.errors import InputError

copies = click.option(
    "--copies",
    type=click.IntRange(1, 32),
    default=6,
    show_default=True,
    help="How often each clip counts: once as it is, and the rest augmented.",
)
scenes = click.option(
    "--scenes",
    type=click.IntRange(0, 10_000),
    help="Generated scenes to add.  [default: 16 for each video, up to 4000, if there are falls]",
)
mocap = click.option(
    "--mocap",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of recorded human motion, which then drives some of the generated scenes.",
)
cache_dir = click.option(
    "--cache-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where salience is kept between runs.  [default: ~/.cache/penumbra]",
)


def require_writable(path: Path, suffix: str) -> None:
    """Checked before the long work. The suffix keeps a slip from overwriting an input."""
    if path.suffix.lower() != suffix:
        raise InputError(f"{path} does not end in {suffix}", "Choose another name")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written", "Choose a folder that exists and is yours")
