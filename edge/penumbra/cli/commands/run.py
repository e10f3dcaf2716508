"""`penumbra run`."""

import logging
import os
import signal
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import click

from penumbra.cli.logs import log_to_stderr

_log = logging.getLogger(__name__)


@click.command("run")
@click.option("--config", type=Path, metavar="FILE", help="Settings in TOML. Flags override it.")
@click.option("--source", metavar="SRC", help="picam, jetson, /dev/..., a URL or a video file.")
@click.option("--broker", metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")
@click.option("--node", metavar="NAME", help="The name in the topics.  [default: the host's]")
@click.option("--state-dir", type=Path, metavar="DIR", help="Where alerts and incidents are kept.")
@click.option("--model", type=Path, metavar="FILE", help="A model other than the shipped one.")
@click.option("--setup-port", type=int, metavar="N", help="Serve the set-up page on this port.")
def command(config: Path | None, **flags: str | int | Path | None) -> None:
    """Watch a camera and publish what happens over MQTT.

    A video file plays at its own speed, and the node stops at its end.
    """
    # An exception inside an extension's import would end in a traceback.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: os._exit(0))

    import cv2

    from penumbra.capture.address import holds_password
    from penumbra.daemon.camera import Camera
    from penumbra.daemon.node import CameraHungError, Node
    from penumbra.daemon.state_folder import claim
    from penumbra.pipeline.readiness import open_looker
    from penumbra.recognition.model import Model
    from penumbra.settings import load_settings
    from penumbra.system.footprint import release_start_up_code
    from penumbra.system.secrecy import keep_frames_in_memory

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    log_to_stderr()
    settings = load_settings(config, **flags)
    broker = settings.resolve_broker()
    cv2.setNumThreads(0)  # on such small pictures its workers would spin for longer than they work
    release_start_up_code()  # before the model too, as loading it is the peak
    model = Model(settings.model)
    looker = open_looker(settings, waits=False)
    release_start_up_code()
    keep_frames_in_memory()
    with ExitStack() as stack:
        camera = stack.enter_context(closing(Camera.named_in(settings)))
        stack.enter_context(claim(settings.state_folder))
        page = None
        if settings.setup_port is not None:
            from penumbra.setup_page.bridge import open_setup_page

            required = flags["setup_port"] is not None
            page = stack.enter_context(open_setup_page(settings, required=required))
        for flag, setting in [("source", "camera"), ("broker", "broker")]:
            if holds_password(str(flags[flag] or "")):
                _log.warning(
                    "The password in --%s shows in the process list. Prefer %s_password_file",
                    flag,
                    setting,
                )
        node = Node(settings, model, camera, broker, page=page, looker=looker)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: node.stop())
        try:
            node.run()
        except CameraHungError:
            _log.error("The camera's driver hangs. Stopping, so that a new start can free it")
            sys.exit(1)
