"""A hub for `penumbra demo`: in a process of its own, with no contacts and one login."""

import json
import re
import secrets
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.hub.accounts import Accounts
from penumbra.hub.database import connect
from penumbra.link.broker import Broker

_PATIENCE_S = 60


@dataclass(frozen=True)
class DemoHub:
    url: str
    name: str
    password: str

    def alerts(self) -> list[str]:
        """Log in as a browser would, and return the sentence of each open alert."""
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        login = json.dumps({"name": self.name, "password": self.password}).encode()
        headers = {"Content-Type": "application/json"}
        browser.open(urllib.request.Request(f"{self.url}api/login", login, headers)).close()
        with browser.open(f"{self.url}api/state") as response:
            return [alert["text"] for alert in json.load(response)["alerts"]]


@contextmanager
def demo_hub(broker: Broker, folder: Path) -> Iterator[DemoHub]:
    name, password = "demo", secrets.token_hex(4)
    with closing(connect(folder)) as connection:
        Accounts(connection).add(name, password, "manager")
    config, log = folder / "hub.toml", folder / "log"
    rooms = '[[rooms]]\nnode = "demo"\nname = "demo room"\n'
    config.write_text(f'broker = "{broker}"\nstate_dir = "."\nport = 0\n{rooms}')
    command = [sys.executable, "-m", "penumbra", "hub", "--config", str(config)]
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            deadline = time.monotonic() + _PATIENCE_S
            while not (url := _address_once_ready(log.read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    cause = f"The demo's hub did not start: {log.read_text()[-300:]}"
                    raise InputError(cause, "Try again")
                time.sleep(0.05)
            yield DemoHub(url, name, password)
        finally:
            process.terminate()


def _address_once_ready(log: str) -> str | None:
    address = re.search(r"The dashboard is at (\S+)\n", log)
    return address[1] if address and "Connected to the broker" in log else None
