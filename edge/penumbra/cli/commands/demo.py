"""`penumbra demo`."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from penumbra.cli.logs import log_to_stderr

if TYPE_CHECKING:
    from penumbra.hub.demo import DemoHub
    from penumbra.link.broker import Broker

_CONFIRM_AFTER_S = 4
_LAST_WORDS_S = 1.0


@click.command("demo")
@click.argument("video", required=False, type=Path)
@click.option(
    "--still-body", is_flag=True, help="First play three scenes that motion alone gets wrong."
)
def command(video: Path | None, still_body: bool) -> None:
    """Play a generated fall, or your own VIDEO, through a real node, broker and hub.

    Everything runs on this machine. What is printed is what an MQTT subscriber receives.
    In a terminal, it ends by serving the hub's dashboard until you press Enter.
    """
    from penumbra.capture.file import VideoFile
    from penumbra.hub.demo import demo_hub
    from penumbra.link.embedded import embedded_broker

    log_to_stderr()
    if video:
        VideoFile(video)
    with embedded_broker() as broker, tempfile.TemporaryDirectory() as scratch:
        if still_body:
            _tell_stories(Path(scratch))
        if video is None:
            from penumbra_calibration.scenes.demo import write_demo_video

            click.echo("Drawing a scene in which a figure walks, sits and falls...")
            write_demo_video(video := Path(scratch, "scene.mp4"))
        click.echo(
            f"Playing it to a node on {broker}. "
            f"Here a fall is confirmed after {_CONFIRM_AFTER_S} s, sooner than in a home.\n"
        )
        with demo_hub(broker, Path(scratch, "hub")) as hub:
            thumbnail = _play(video, broker, Path(scratch))
            _show_dashboard(hub)
    if thumbnail is None:
        click.echo("\nNo fall was seen, so no thumbnail was sent.")
        return
    with tempfile.NamedTemporaryFile(prefix="penumbra-", suffix=".png", delete=False) as file:
        file.write(thumbnail)
    click.echo(f"\nThe thumbnail, the only picture that left the node: {file.name}")


def _tell_stories(scratch: Path) -> None:
    """On a broker of their own, so that the dashboard shows the last fall alone."""
    from penumbra.link.embedded import embedded_broker
    from penumbra_calibration.scenes.demo import write_video
    from penumbra_calibration.scenes.still_stories import RATE_HZ, stories

    with embedded_broker() as broker:
        for story in stories():
            click.echo(f"{story.title}...")
            (folder := scratch / story.node).mkdir()
            write_video(video := folder / "scene.mp4", story.frames, RATE_HZ)
            _play(video, broker, folder, story.node, story.settings)
            click.echo()


def _show_dashboard(hub: DemoHub) -> None:
    click.echo(f"\nThe hub's dashboard shows: {' '.join(hub.alerts()) or 'no open alert.'}")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        click.echo("Run this in a terminal, and it stays up for your browser.")
        return
    click.echo(f"Open {hub.url} and log in as {hub.name}, with the password {hub.password}")
    click.echo("The node has ended with its video, so it shows as offline. Press Enter to stop.")
    with suppress(KeyboardInterrupt):
        sys.stdin.readline()


def _play(
    video: Path, broker: Broker, scratch: Path, name: str = "demo", settings: str = ""
) -> bytes | None:
    """Print what the node publishes, and return its last thumbnail."""
    from penumbra.contract.topics import topic
    from penumbra.link.connection import Message, connect
    from penumbra.link.descriptions import EventDescriber

    config = scratch / "demo.toml"
    config.write_text(
        f'node = "{name}"\nconfirm_after_s = {_CONFIRM_AFTER_S}\ndiscovery = false\n{settings}'
    )
    subscriber = connect(broker, "subscriber")
    subscriber.subscribe([topic(name, "#")])
    describer, thumbnail = EventDescriber(), None
    flags = ["--config", config, "--source", video.absolute(), "--broker", broker]
    arguments = [sys.executable, "-m", "penumbra", "run", *flags, "--state-dir", scratch / "state"]
    with (
        (scratch / "log").open("w") as log,
        subprocess.Popen([str(argument) for argument in arguments], stderr=log) as node,
    ):
        try:
            last_heard = time.monotonic()
            while node.poll() is None or time.monotonic() - last_heard < _LAST_WORDS_S:
                for message in subscriber.exchange(0.1):
                    assert isinstance(message, Message)  # it publishes nothing, so has no receipts
                    last_heard = time.monotonic()
                    if message.topic == topic(name, "thumbnail"):
                        thumbnail = message.payload or thumbnail
                    elif told := describer.line(message):
                        click.echo(told.text)
        finally:
            node.terminate()
            subscriber.close()
    for line in (scratch / "log").read_text().splitlines():
        if not line.startswith("INFO"):
            click.echo(line, err=True)
    if node.returncode:
        sys.exit(node.returncode)
    return thumbnail
