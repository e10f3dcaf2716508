"""`penumbra backup`."""

from pathlib import Path

import click

from penumbra.cli.folders import folder_options


@click.command("backup")
@click.argument("archive", type=Path, metavar="FILE.zip")
@folder_options
def command(archive: Path, config_dir: Path, state_dir: Path) -> None:
    """Save the settings and state of every camera on this board. The node may be running.

    The file holds passwords, and the thumbnail of any open incident.
    """
    from penumbra.system.backup import files_left_out, write_backup

    folders = {"config": config_dir, "state": state_dir}
    count = write_backup(archive, folders)
    click.echo(f"Saved {count} files in {archive}. It holds passwords: keep it private.")
    for path in files_left_out(folders):
        click.echo(f"Not saved, as it lies outside {config_dir}: {path}", err=True)
