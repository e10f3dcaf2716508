"""`penumbra restore`."""

import socket
from pathlib import Path

import click

from penumbra.cli.folders import folder_options
from penumbra.system import installation


@click.command("restore")
@click.argument("archive", type=Path, metavar="FILE.zip")
@folder_options
def command(archive: Path, config_dir: Path, state_dir: Path) -> None:
    """Put a backup's settings and state in place. Stop the node first."""
    from penumbra.system.backup import REPLACED, restore_backup

    manifest = restore_backup(archive, {"config": config_dir, "state": state_dir})
    click.echo(f"Restored. Anything that it replaced is kept in each folder, in {REPLACED}-*.")
    if manifest.host != socket.gethostname():
        click.echo(f"It came from {manifest.host}. Unless `node` is set, the node's name changes.")
    if config_dir == installation.CONFIG:
        units = " ".join(map(installation.unit_of, sorted(config_dir.glob("*.toml"))))
        units += " penumbra-hub" * installation.HUB_CONFIG.exists()
        click.echo(f"Now run: sudo systemctl enable --now {units}")
