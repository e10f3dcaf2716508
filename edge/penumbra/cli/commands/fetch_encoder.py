"""`penumbra fetch-encoder`."""

import logging
import os
from pathlib import Path

import click

from penumbra.common.errors import InputError


@click.command("fetch-encoder")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Take model.safetensors from this folder, on a board without internet.",
)
def command(source: Path | None) -> None:
    """Install the image encoder that tells a person on the floor from one on a sofa.

    It downloads 88 MB from huggingface.co, unless a good encoder is installed already.
    """
    from penumbra.vision.bodies.encoder import Encoder, encoder_path
    from penumbra.vision.bodies.fetch import install

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    path = encoder_path()
    if source is None:
        try:
            Encoder(path)
        except InputError:
            click.echo("Fetching the encoder from huggingface.co...")
        else:
            click.echo(f"The encoder is installed already: {path}")
            return
    install(path, source)
    click.echo(f"Installed the encoder: {path}. A running node uses it from its next start.")
