"""The options that `analyze` and `explain` share."""

from pathlib import Path

import click

config = click.option("--config", type=Path, metavar="FILE", help="Settings in TOML, as for `run`.")
model = click.option(
    "--model", type=Path, metavar="FILE", help="A model other than the shipped one."
)
