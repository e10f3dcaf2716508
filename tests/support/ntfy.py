"""A real ntfy server on loopback, and a phone that is subscribed to it."""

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
    folders = [_TOOLS / "ntfy/bin", _TOOLS / "prometheus/usr/bin", os.environ["PATH"]]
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


class Phone:
    def __init__(self, server, topic, headers=None):
        self.url = f"{server.url}/{topic}"
        self._headers = headers

    def messages(self, query=""):
        lines = fetch(f"{self.url}/json?poll=1{query}", headers=self._headers).splitlines()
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
