"""One program that is kept running, by the same notifications that systemd would get."""

import fcntl
import logging
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import monotonic

from penumbra.container.volume import BROKER, FAILED, HUB, Volume

_log = logging.getLogger(__name__)

RESTART_S = 5
WATCHDOG_S = 60
READY_WITHIN_S = 180
_STOP_WITHIN_S = 20


class Service:
    def __init__(self, volume: Volume, unit: str, scratch: Path) -> None:
        self.unit = unit
        self.trouble: str | None = "it has not started"
        self._volume = volume
        self._scratch = scratch
        self._settings = volume.settings_of(unit)
        self._request = volume.request_of(unit)
        self._claim = volume.claim_of(unit).open("a")
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = self._is_restarting = False
        self._start_at = 0.0
        self._kill_at: float | None = None
        self._notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notices.bind("")  # the kernel chooses a name, which is short enough for any unit
        self._notices.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        self._notices.setblocking(False)

    def attend(self) -> None:
        if not self._is_claimed():
            self.trouble = "another container runs it"
            return
        if self._process:
            self._read_notices(self._process)
            self._check_on(self._process)
        self._obey_setup()
        if not self._settings.exists():
            self.stop()
            self.trouble = "it has no settings yet"
        elif not self._process and monotonic() >= self._start_at:
            self._start()

    def stop(self) -> None:
        """Ask it to stop, without waiting."""
        if self._process and not self._is_restarting:
            self._process.terminate()
            self._is_ready, self._is_restarting = False, True
            self._kill_at = monotonic() + _STOP_WITHIN_S

    def close(self) -> None:
        self.stop()
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, (self._kill_at or 0) - monotonic()))
            _kill_with_children(self._process)
        self._claim.close()
        self._notices.close()

    def _is_claimed(self) -> bool:
        try:
            fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _obey_setup(self) -> None:
        with suppress(FileNotFoundError):
            verb = self._request.read_text()
            if verb == "reload-or-restart" and self._process and self._is_ready:
                self._process.send_signal(signal.SIGHUP)
            elif "restart" in verb:
                self.stop()
                self._start_at = 0
                self._request.write_text("start")
            if verb and self._is_ready:
                self._request.unlink()

    def _start(self) -> None:
        environment = os.environ | {
            "NOTIFY_SOCKET": f"@{self._notices.getsockname()[1:].decode()}",
            "WATCHDOG_USEC": str(int(WATCHDOG_S * 1e6)),
            "STATE_DIRECTORY": str(state := self._volume.state / self._settings.stem),
        }
        if self.unit != BROKER:
            state.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._process = subprocess.Popen(self._command(), env=environment, start_new_session=True)
        self._kill_at = monotonic() + READY_WITHIN_S
        self.trouble = "it is starting"

    def _command(self) -> list[str | Path]:
        if self.unit != BROKER:
            verb = "hub" if self.unit == HUB else "run"
            return [sys.executable, "-m", "penumbra", verb, "--config", self._settings]
        (kept := self._volume.root / "var/lib/mosquitto").mkdir(parents=True, exist_ok=True)
        (conf := self._scratch / "mosquitto.conf").write_text(
            # `user` counts only for root, who would otherwise lose the right to read the accounts.
            f"user root\npersistence true\npersistence_location {kept}/\n"
            f"include_dir {self._settings.parent}\n"
        )
        return ["/usr/sbin/mosquitto", "-c", conf]

    def _read_notices(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(BlockingIOError):
            while True:
                notice, sender, *_ = self._notices.recvmsg(4096, socket.CMSG_SPACE(12))
                pid = int.from_bytes(sender[0][2][:4], sys.byteorder) if sender else None
                if pid == process.pid and not self._is_restarting:
                    self._take(*notice.decode(errors="replace").partition("=")[::2])

    def _take(self, key: str, value: str) -> None:
        if key == "READY":
            self._is_ready = True
            if self.unit == BROKER:  # which sends nothing more
                self.trouble = self._kill_at = None
        elif key == "STATUS":
            self.trouble = value or None
        elif key == "WATCHDOG":
            self._kill_at = monotonic() + WATCHDOG_S

    def _check_on(self, process: subprocess.Popen[bytes]) -> None:
        is_hung = self._kill_at is not None and monotonic() > self._kill_at
        if process.poll() is None and not is_hung:
            return
        _kill_with_children(process)
        if not self._is_restarting:
            self.trouble = "it hung" if is_hung else f"it ended with status {process.returncode}"
            _log.error("%s: %s, and is started again", self.unit, self.trouble)
            self._start_at = monotonic() + RESTART_S
            with suppress(FileNotFoundError):
                if self._request.read_text() == "start":
                    self._request.write_text(FAILED)
        self._process, self._is_ready, self._is_restarting = None, False, False


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
