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
    from penumbra.system.backup import REPLACED, files_left_out, restore_backup

    folders = {"config": config_dir, "state": state_dir}
    manifest = restore_backup(archive, folders)
    click.echo(f"Restored. Anything that it replaced is kept in each folder, in {REPLACED}-*.")
    for path in files_left_out(folders):
        if not path.exists():
            click.echo(f"The settings need this, which no backup holds: {path}", err=True)
    if manifest.host != socket.gethostname():
        click.echo(f"It came from {manifest.host}. Unless `node` is set, the node's name changes.")
    if config_dir == installation.CONFIG:
        units = " ".join(map(installation.unit_of, sorted(config_dir.glob("*.toml"))))
        units += " penumbra-hub" * installation.HUB_CONFIG.exists()
        click.echo(f"Now run: sudo systemctl enable --now {units}")
