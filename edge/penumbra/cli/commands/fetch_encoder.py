"""`penumbra fetch-encoder`."""

import logging
import os
from pathlib import Path

import click


@click.command("fetch-encoder")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Take the weights from anywhere in this folder, on a board without internet.",
)
@click.option("--small", is_flag=True, help="Install only the first model.")
def command(source: Path | None, small: bool) -> None:
    """Install the two models that tell a person on the floor from a sleeper, laundry or a pet.

    It downloads 88 MB for the encoder and 372 MB for the second check from huggingface.co.
    A model that is installed already, and whole, is left as it is.
    """
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    from penumbra.common.errors import InputError
    from penumbra.vision.fetch import CHECKER, ENCODER
    from penumbra.vision.pretrained.installed import models_folder

    folder = models_folder()
    failure = None
    for recipe in [ENCODER] if small else [ENCODER, CHECKER]:
        path = folder / recipe.file_name
        if recipe.is_installed(folder):
            click.echo(f"The {recipe.name} is installed already: {path}")
            continue
        click.echo(f"Fetching the {recipe.name} from {source or 'huggingface.co'}...")
        try:
            recipe.install(folder, source)
        except InputError as error:
            failure = failure or error  # a folder may hold only the other model
        else:
            click.echo(f"Installed {path}. A running node uses it from its next start.")
    if failure:
        raise failure
