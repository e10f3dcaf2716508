import json
import sys
from pathlib import Path

import pytest

from penumbra.common.errors import InputError
from penumbra.daemon.alert_program import AlertProgram
from penumbra.settings import Settings, load_settings
from tests.support.broker import free_port, wait_until
from tests.support.home import Home, a_fall, nothing

RECORD = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read())"


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_it_gets_each_alert_without_a_broker_and_without_a_shell(tmp_path):
    told = tmp_path / "told; $(id) *"
    program = [sys.executable, "-c", RECORD, str(told)]
    with Home(tmp_path, f"mqtt://127.0.0.1:{free_port()}", alert_program=program) as home:
        home.play(a_fall(), nothing(140))
        wait_until(lambda: len(lines_of(told)) == 2)
    confirmed, reminder = lines_of(told)
    assert (confirmed["event_type"], reminder["event_type"]) == ("fall_confirmed", "reminder")
    assert (confirmed["node"], confirmed["incident"]) == ("flat", reminder["incident"])


def test_one_that_hangs_holds_up_nothing_and_is_stopped_with_its_children(tmp_path, broker, carer):
    child = tmp_path / "child"
    program = ["sh", "-c", 'sleep 600 & echo $! > "$0"; wait', str(child)]
    with Home(tmp_path, broker.url, alert_program=program, alert_program_timeout_s=600) as home:
        home.play(a_fall(), nothing(140))
        carer.wait_for_event("reminder")
        pid = int(wait_until(lambda: child.exists() and child.read_text()))
        assert is_running(pid)
    wait_until(lambda: not is_running(pid))


@pytest.mark.parametrize(
    ("script", "logged"), [("sleep 600", "stopped after 1 s"), ("exit 3", "status 3")]
)
def test_a_failure_is_a_fault_until_it_works_again(tmp_path, broker, carer, caplog, script, logged):
    mended = tmp_path / "mended"
    program = ["sh", "-c", f'test -e "$0" || {script}', str(mended)]
    with Home(tmp_path, broker.url, alert_program=program, alert_program_timeout_s=1):
        carer.wait_until_online()
        for faults in (["alert_program"], []):
            assert carer.ask("flat", "command", {"command": "test"})["ok"]
            wait_until(lambda faults=faults: carer.on("status")[-1].json["faults"] == faults)
            mended.touch()
    assert logged in caplog.text


def test_a_backlog_costs_reminders_and_never_a_new_alert(tmp_path):
    told, gate = tmp_path / "told", tmp_path / "gate"
    script = 'until test -e "$0"; do sleep 0.05; done; cat >> "$1"'
    program = AlertProgram(Settings(alert_program=["sh", "-c", script, str(gate), str(told)]))
    for event_type in ["reminder", "reminder", "help", *["reminder"] * 100, "fall_confirmed"]:
        program.tell([{"event_type": event_type}])
    gate.touch()
    wait_until(lambda: told.exists() and told.read_text().count("\n") >= 48)
    program.close()
    event_types = [each["event_type"] for each in lines_of(told)]
    assert len(event_types) <= 49
    assert {"help", "fall_confirmed"} <= set(event_types[:3])


def test_a_missing_program_is_named_at_the_start(tmp_path):
    (config := tmp_path / "node.toml").write_text("alert_program = \"./buzz 'two words'\"")
    settings = load_settings(config)
    assert settings.alert_program == (str(tmp_path / "buzz"), "two words")
    with pytest.raises(InputError, match="buzz' is missing"):
        AlertProgram(settings)


def test_it_cannot_be_set_remotely(home, carer):
    answer = carer.ask("flat", "config/set", {"alert_program": ["true"]})
    assert "only on the device" in answer["error"]


def test_a_failed_alert_is_tried_again_also_after_a_restart(tmp_path):
    told, tries = tmp_path / "told", tmp_path / "tries"
    script = 'echo >> "$1"; test -e "$0" && cat >> "$0"'
    options = {"alert_program": ["sh", "-c", script, str(told), str(tries)]}
    no_broker = f"mqtt://127.0.0.1:{free_port()}"
    with Home(tmp_path, no_broker, **options) as home:
        home.play(a_fall(), nothing(16))
        wait_until(lambda: tries.exists() and len(tries.read_text()) >= 2)
    told.touch()
    for _ in range(2):
        with Home(tmp_path, no_broker, **options):
            wait_until(lambda: lines_of(told))
    assert [each["event_type"] for each in lines_of(told)] == ["fall_confirmed"]
