"""The container's supervisor over a real Mosquitto and a real hub, outside any image."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil

from penumbra.cli.commands.container import run_setup
from penumbra.container import service
from penumbra.container.supervisor import WELL, Supervisor
from penumbra.container.volume import VARIABLE, Volume
from tests.support.broker import free_port, wait_until

CHECK = Path(__file__).parents[2] / "container/health-check"


def test_it_starts_what_setup_makes_and_replaces_a_program_that_hangs(tmp_path, monkeypatch):
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    monkeypatch.setattr("penumbra.container.board._CLAIMED_WITHIN_S", 0.5)
    monkeypatch.setattr("penumbra.wizard.trial._UP_WITHIN_S", 0)
    flags = (
        f"--first-board --listen 127.0.0.1 --broker-port {free_port()} --room Hall --no-test "
        f"--broker-tls-port {free_port()} --dashboard-port {free_port()} --no-page --no-input "
        "--source rtsp://127.0.0.1:9/room --contact Ann=json://127.0.0.1:9"
    )

    def program(word):
        [found] = [p for p in psutil.Process().children() if word in " ".join(p.cmdline())]
        return found

    with closing(Supervisor(Volume(tmp_path), ["broker", "hub"], tmp_path)) as supervisor:
        assert supervisor.attend().count("no settings yet") == 2
        with ThreadPoolExecutor(1) as pool:
            setup = pool.submit(run_setup, flags.split())
            wait_until(lambda: supervisor.attend() == WELL and setup.done())
        setup.result()

        monkeypatch.setattr(service, "RESTART_S", 3600)
        program(f"{tmp_path}/mosquitto.conf").kill()
        wait_until(lambda: "penumbra-hub: it cannot reach the broker" in supervisor.attend())
        assert "mosquitto: it ended with status -9" in supervisor.attend()

        monkeypatch.setattr(service, "RESTART_S", 0)
        (hub := program(f"{tmp_path}/etc/penumbra/hub")).send_signal(signal.SIGSTOP)
        supervisor.attend()
        monkeypatch.setattr(service, "monotonic", lambda: time.monotonic() + service.WATCHDOG_S + 1)
        assert "penumbra-hub: it is starting" in supervisor.attend()
        assert not hub.is_running()


def test_the_health_check_passes_only_a_fresh_and_good_note(tmp_path):
    def status():
        environment = {"TMPDIR": str(tmp_path), "PATH": os.defpath}
        return subprocess.run([CHECK], env=environment, capture_output=True).returncode

    assert status() == 1
    (note := tmp_path / "penumbra-health").write_text("penumbra: it hung\n")
    assert status() == 1
    note.write_text(f"{WELL}\n")
    assert status() == 0
    os.utime(note, (0, note.stat().st_mtime - 70))
    assert status() == 1
