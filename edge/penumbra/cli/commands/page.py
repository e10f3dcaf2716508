"""`penumbra page`."""

from pathlib import Path

import click

from penumbra.common.errors import InputError
from penumbra.system import installation


@click.command("page")
@click.option(
    "--config",
    type=Path,
    metavar="FILE",
    help="The node's settings.  [default: the installed service's]",
)
@click.option("--node", metavar="NAME", help="As for 'run'.")
@click.option("--state-dir", type=Path, metavar="DIR", help="As for 'run'.")
@click.option("--setup-port", type=int, metavar="N", help="As for 'run'.")
def command(config: Path | None, **flags: str | Path | int | None) -> None:
    """Print the set-up page's address, and a QR code of it for a phone."""
    import segno

    from penumbra.settings import load_settings
    from penumbra.setup_page.address import page_url, stored_token
    from penumbra.web.certificate import stored_fingerprint

    if config is None and not any(flags.values()) and installation.CONFIG.exists():
        config = installation.MAIN_CONFIG
    flags["state_dir"] = flags["state_dir"] or installation.service_state_folder(config)
    settings = load_settings(config, **flags)
    if not settings.setup_port:
        raise InputError("The set-up page has no port", "Set setup_port, and restart the node")
    try:
        token = stored_token(settings.state_folder)
    except (FileNotFoundError, ValueError):
        raise InputError(
            f"There is no token in {settings.state_folder}",
            "Start the node with its page on, or give the node's --state-dir",
        ) from None
    url = page_url(settings, settings.setup_port, token)
    if settings.setup_address.is_loopback:
        click.echo(
            'Only this machine can open it. For a phone, set setup_address = "0.0.0.0".', err=True
        )
    else:
        segno.make(url, micro=False).terminal(compact=True)
    if settings.setup_serves_https and (fingerprint := stored_fingerprint(settings.state_folder)):
        click.echo(
            "A browser warns once that it does not know the page's certificate. "
            f"Go on if its SHA-256 fingerprint is {fingerprint}",
            err=True,
        )
    click.echo(url)
