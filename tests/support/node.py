"""`penumbra run` as a user starts it."""

import signal
import subprocess
import sys

from tests.support.broker import PATIENCE_S, wait_until

PENUMBRA = [sys.executable, "-m", "penumbra"]


def penumbra(*arguments, **options):
    """Run a command to its end."""
    command = [*PENUMBRA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


class NodeProcess:
    """Started by `with`. `settings` is the text of its TOML file; the node is named `flat`."""

    def __init__(self, folder, source, broker_url, settings="", *, program=PENUMBRA, **options):
        folder.mkdir(exist_ok=True)
        self.source = source
        self.state_dir = folder / "state"
        self.config = folder / "node.toml"
        self.config.write_text(settings)
        self._log = folder / "node.log"
        self._command = [*program, "run", "--node", "flat", "--broker", broker_url]
        self._options = options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        print(self.log)  # pytest shows it when the test fails

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        flags = ["--source", self.source, "--config", self.config, "--state-dir", self.state_dir]
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, *map(str, flags)], stdout=log, stderr=log, **self._options
            )

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log, f"{text!r} in the log")

    def wait(self):
        return self.process.wait(2 * PATIENCE_S)

    def terminate(self):
        self.process.send_signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()
