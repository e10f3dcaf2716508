"""Boards for `penumbra setup`: each a temporary root, whose services are child processes."""

import getpass
import os
import re
import shlex
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tomli

from penumbra.cli.commands.setup import command
from penumbra.wizard.board import Board
from penumbra.wizard.dialogue import Dialogue
from tests.support.broker import PATIENCE_S, _program, free_port, wait_until
from tests.support.node import PENUMBRA

_TEMPLATE = (Path(__file__).parents[2] / "systemd/camera.toml").read_text()


class Script(Dialogue):
    """Answers as a person would, in order. Without answers, there is no terminal."""

    def __init__(self, *answers):
        super().__init__(interactive=bool(answers))
        self.answers = list(answers)
        self.text = ""
        self.links = []  # those shown as QR codes

    def say(self, text=""):
        self.text += f"{text}\n"

    def read(self, prompt, *, hidden=False):
        self.say(prompt)
        assert self.answers, self.text
        if isinstance(answer := self.answers.pop(0), BaseException):
            raise answer
        return answer

    def show_code(self, link):
        self.links.append(link)


class TemporaryBoard(Board):
    """As `make install` leaves one. Only the units in `live` are really run."""

    names = ("localhost",)
    runs_services = False

    def __init__(self, root, live=()):
        super().__init__(root)
        self.live = live
        self.runs_services = "penumbra" in live
        self.controlled = []
        self.port, self.tls_port = free_port(), free_port()
        self._processes = {}
        self.config.mkdir(parents=True)
        self.main, self.hub = self.config / "main.toml", self.config / "hub/hub.toml"
        self.main.write_text(_TEMPLATE.replace("@NODE@", socket.gethostname().partition(".")[0]))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for unit, process in self._processes.items():
            process.kill()
            process.wait()
            print(self.log(unit)[-3000:])  # pytest shows it when the test fails

    @property
    def as_first(self):
        """Flags that keep its broker on loopback and on free ports."""
        ports = f"--broker-port {self.port} --broker-tls-port {self.tls_port}"
        return f"--first-board --listen 127.0.0.1 {ports}"

    def setup(self, flags="", script=None):
        """Return the exit status."""
        self.script = script = script or Script()
        try:
            command.main(shlex.split(flags), standalone_mode=False, obj=(self, script))
        except SystemExit as end:
            assert not script.answers, script.text
            return end.code

    def start_setup(self, flags):
        """In the background. Returns its script, and a future of its exit status."""
        script, pool = Script(), ThreadPoolExecutor(1)
        outcome = pool.submit(self.setup, flags, script)
        pool.shutdown(wait=False)

        def wait_for(words):
            wait_until(lambda: words in script.text or outcome.done(), words, 2 * PATIENCE_S)
            assert words in script.text, (script.text, outcome.result())

        script.wait_for = wait_for
        return script, outcome

    def invite(self, flags=""):
        """Return the flags that it tells the new board to give, its script and its future."""
        listening = f"--listen 127.0.0.1 --join-port {free_port()} --minutes 2"
        script, outcome = self.start_setup(f"--invite {listening} {flags}")
        script.wait_for("--code")
        return re.search("--join .*", script.text)[0], script, outcome

    def values(self, path=None):
        return tomli.loads((path or self.main).read_text("utf-8-sig"))

    def files(self):
        paths = (path for path in (self.root / "etc").rglob("*") if path.is_file())
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}

    def log(self, unit):
        return (self.root / f"{unit}.log").read_text()

    def control(self, verb, unit):
        if verb != "start":
            self.controlled.append(f"{verb} {unit}")
        running = self._processes.get(unit)
        if unit not in self.live or (running and verb == "start"):
            return
        if running and verb == "reload-or-restart":
            reloads = self.log(unit).count("Reloading")
            running.send_signal(signal.SIGHUP)
            wait_until(lambda: self.log(unit).count("Reloading") > reloads)
            return
        if running:
            running.terminate()
            running.wait()
        self._start(unit)

    def _start(self, unit):
        state = self.path("/var/lib/penumbra") / ("main" if unit == "penumbra" else "hub")
        state.mkdir(parents=True, exist_ok=True)
        conf = self.path("/etc/mosquitto/mosquitto.conf")
        if unit == "mosquitto":
            conf.write_text(f"user {getpass.getuser()}\ninclude_dir {conf.parent}/conf.d\n")
        program, ready = {
            "mosquitto": ([_program("mosquitto"), "-c", conf], " running"),
            "penumbra": ([*PENUMBRA, "run", "--config", self.main], ""),
            "penumbra-hub": ([*PENUMBRA, "hub", "--config", self.hub], "Connected to the broker"),
        }[unit]
        with (self.root / f"{unit}.log").open("w") as log:
            environment = os.environ | {"STATE_DIRECTORY": str(state)}
            process = subprocess.Popen(program, stdout=log, stderr=log, env=environment)
        self._processes[unit] = process
        wait_until(lambda: ready in self.log(unit) or process.poll() is not None, unit)
        assert process.poll() is None, self.log(unit)
