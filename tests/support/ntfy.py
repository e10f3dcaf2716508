"""A real ntfy server on loopback, and a phone that is subscribed to it."""

import base64
import json
import os
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pytest

from tests.support.broker import free_port, wait_until

_TOOLS = Path(__file__).parents[2] / "build" / "hub-tools"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def tool(name):
    folders = [_TOOLS / "ntfy/bin", _TOOLS / "prometheus/usr/bin", _TOOLS / "nginx/usr/sbin"]
    folders.append(os.environ["PATH"])
    path = shutil.which(name, path=":".join(map(str, folders)))
    return path or pytest.skip(f"{name} is missing: see `make hub-tools`")


def fetch(url, body=None, headers=None):
    with _DIRECT.open(urllib.request.Request(url, body, headers or {}), timeout=30) as response:
        return response.read()


class NtfyServer:
    """`stop` and `start` keep its port and its messages. `flags` are more for `ntfy serve`."""

    def __init__(self, folder, *flags, limited=False):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.folder = folder / f"ntfy-{port}"
        self.folder.mkdir(parents=True)
        (self.folder / "server.yml").touch()
        self._command = [
            *(tool("ntfy"), "serve", "--config", self.folder / "server.yml"),
            *("--listen-http", f"127.0.0.1:{port}", "--base-url", self.url),
            *(
                "--cache-file",
                self.folder / "cache",
                "--attachment-cache-dir",
                self.folder / "files",
            ),
            *(() if limited else ("--visitor-request-limit-exempt-hosts", "127.0.0.1")),
            *flags,
        ]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log)
        wait_until(self._answers, "ntfy")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "log").read_text()
        try:
            return fetch(f"{self.url}/v1/health")
        except OSError:
            return False


class PrivateNtfyServer(NtfyServer):
    """Only its users may read or write, but for the buttons' topics."""

    def __init__(self, folder, *flags, **options):
        self._users = folder / "ntfy-users"
        flags = "--auth-file", self._users, "--auth-default-access", "deny-all", *flags
        super().__init__(folder, *flags, **options)

    def run(self, *commands):
        environment = {"NTFY_AUTH_FILE": str(self._users), "NTFY_PASSWORD": "p@ss"}
        for words in commands:
            command = [tool("ntfy"), *words.split()]
            subprocess.run(command, env=environment, check=True, capture_output=True)

    def add_hub(self, topics="*"):
        self.run("user add hub", f"access hub {topics} rw", "access everyone *-answers write")

    def phone(self, topic):
        login = base64.b64encode(b"hub:p@ss").decode()
        return Phone(self, topic, {"Authorization": f"Basic {login}"})


class Nginx:
    """A real nginx in front of a server. `locations` is its settings, with UPSTREAM for that."""

    def __init__(self, folder, upstream, locations="location / { proxy_pass UPSTREAM; }"):
        self._port, self.folder = free_port(), folder / "nginx"
        self.url = f"http://127.0.0.1:{self._port}"
        self.folder.mkdir()
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        (self.folder / "conf").write_text(
            "daemon off; master_process off; pid pid; events {} http { access_log access;"
            + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{self._port}; "
            + locations.replace("UPSTREAM", upstream.url)
            + "} }"
        )

    def __enter__(self):
        command = [tool("nginx"), "-p", self.folder, "-c", "conf", "-e", "errors"]
        self._process = subprocess.Popen(command)
        wait_until(lambda: (self.folder / "pid").exists() or self._process.poll(), "nginx")
        assert self._process.poll() is None, (self.folder / "errors").read_text()
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    @property
    def requests(self):
        return (self.folder / "access").read_text().splitlines()


class Phone:
    def __init__(self, server, topic, headers=None):
        self.url = f"{server.url}/{topic}"
        self.headers = headers

    def messages(self, query=""):
        lines = fetch(f"{self.url}/json?poll=1{query}", headers=self.headers).splitlines()
        return [json.loads(line) for line in lines]

    def rings(self):
        return self.messages("&priority=5")

    def wait_for(self, words, query=""):
        def found():
            texts = [(f"{m.get('title')} {m['message']}", m) for m in self.messages(query)]
            return next((message for text, message in texts if words in text), None)

        return wait_until(found, f"{words!r} on the phone")

    def press(self, message, label="On my way"):
        """Do what the app does with an `http` action."""
        (action,) = [each for each in message["actions"] if each["label"] == label]
        fetch(action["url"], action["body"].encode(), action.get("headers"))
