"""A real node with real synthesis, gpiozero's mock pins and a stand-in player."""

import subprocess
import sys

import pytest

from penumbra.common.errors import InputError
from penumbra.settings import load_settings
from penumbra.settings.resident import Button
from tests.daemon.test_alert_program import is_running
from tests.support.broker import free_port, wait_until
from tests.support.home import Home, a_fall, lying_still, nothing
from tests.support.node import penumbra
from tests.support.speaker import spoken

HELP, ALL_RIGHT, LED = 17, 27, 22


@pytest.fixture
def home(tmp_path, broker, carer, player, pins):
    wiring = {"help_button": HELP, "all_right_button": ALL_RIGHT, "led_pin": LED}
    with Home(
        tmp_path / "s", broker.url, voice="en", voice_player=player.command, **wiring
    ) as home:
        carer.wait_until_online()
        wait_until(lambda: pins.pin(LED).state)

        def press(*numbers):
            for number in numbers:
                pins.pin(number).drive_low()
                pins.pin(number).drive_high()
            home.wait(0)

        home.press = press
        yield home


def command(carer, name, **fields):
    assert carer.ask("flat", "command", {"command": name, **fields})["ok"]


def faults_of(carer):
    return {each["fault"]: each["reason"] for each in carer.on("status")[-1].json["fault_details"]}


def test_she_is_asked_and_told_who_is_coming(home, carer, player):
    home.play(a_fall(), lying_still(3))
    player.expect("ask_with_button")
    home.play(lying_still(15))
    player.expect("calling")
    incident = carer.wait_for_event("fall_confirmed")["incident"]
    command(carer, "acknowledge", incident=incident, by="Anna")
    assert player.hear() == spoken("Anna is on the way.")
    home.wait(61)
    assert player.hear() == spoken("Anna is on the way.")
    command(carer, "resolve", incident=incident)
    player.expect("closed")
    assert faults_of(carer) == {}


def test_all_right_cancels_a_suspicion(home, carer, player):
    home.play(a_fall(), lying_still(3))
    player.expect("ask_with_button")
    home.press(ALL_RIGHT)
    assert carer.wait_for_event("fall_cancelled")["reason"] == "resident"
    player.expect("cancelled")


def test_all_right_after_an_alert_is_passed_on_once_and_closes_nothing(home, carer, player):
    home.press(ALL_RIGHT)
    player.expect("nothing_open")
    home.press(HELP)
    player.expect("calling")
    home.wait(5)
    for _ in range(2):
        home.press(ALL_RIGHT)
        player.expect("passed_on")
    home.press(HELP)  # she thinks better of it
    player.expect("calling")
    wait_until(lambda: len(carer.events("help")) == 2)
    (told,) = carer.events("resident_all_right")
    assert told["incident"] == carer.events("help")[0]["incident"]
    assert not carer.events("closed")


def test_a_hand_that_hammers_on_both_buttons_makes_one_call(home, carer, player):
    for _ in range(5):
        home.press(HELP, ALL_RIGHT)
        player.expect("calling")
    command(carer, "test")
    carer.wait_for_event("test")
    assert (len(carer.events("help")), carer.events("resident_all_right")) == (1, [])
    home.wait(31)
    home.press(HELP)
    wait_until(lambda: len(carer.events("help")) == 2)


def test_a_pause_is_told_and_shown_and_a_held_button_still_calls(home, carer, player, pins):
    led = pins.pin(LED)
    command(carer, "mode", mode="paused", duration_s=100)
    player.expect("paused")
    wait_until(lambda: not led.state)
    home.wait(101)
    player.expect("resumed")
    wait_until(lambda: led.state)
    command(carer, "mode", mode="paused")
    player.expect("paused")
    led.clear_states()
    pins.pin(HELP).drive_low()
    carer.wait_for_event("help")
    wait_until(lambda: len(led.states) > 3, "the light to blink")


def test_without_a_broker_she_is_told_so(tmp_path, player):
    url = f"mqtt://127.0.0.1:{free_port()}"
    with Home(tmp_path / "s", url, voice="en", voice_player=player.command) as home:
        home.play(a_fall(), lying_still(3))
        player.expect("ask")
        home.play(lying_still(12))
        player.expect("calling")
        home.play(nothing(12))
        player.expect("unreachable")


def test_a_hung_player_holds_up_nothing_and_is_not_left_behind(
    tmp_path, broker, carer, monkeypatch
):
    monkeypatch.setattr("penumbra.resident.voice._SPARE_S", 600)
    child = tmp_path / "child"
    command = ["sh", "-c", 'echo $$ > "$0"; exec sleep 600', str(child)]
    with Home(tmp_path / "s", broker.url, voice="en", voice_player=command) as home:
        home.play(a_fall(), lying_still(3))
        pid = int(wait_until(lambda: child.exists() and child.read_text()))
        home.play(nothing(140))
        carer.wait_for_event("fall_confirmed")
        carer.wait_for_event("reminder")
        assert is_running(pid)
    wait_until(lambda: not is_running(pid))


def test_missing_hardware_is_a_fault_and_the_node_watches_on(tmp_path, broker, carer, monkeypatch):
    monkeypatch.setattr("penumbra.resident.keys.DEVICES", tmp_path)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "none")
    absent = {"voice_player": [str(tmp_path / "no")], "all_right_button": "Pendant", "led_pin": LED}
    with Home(tmp_path / "s", broker.url, voice="en", help_button=HELP, **absent) as home:
        home.play(a_fall(), nothing(20))
        carer.wait_for_event("fall_confirmed")
        wanted = {"speaker", "help_button", "all_right_button", "led"}
        wait_until(lambda: faults_of(carer).keys() == wanted)
        assert str(tmp_path) not in str(faults_of(carer))


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def test_a_node_without_these_settings_imports_none_of_it(tmp_path, broker):
    code = """
import sys
import penumbra.doctor.checks
from tests.support.home import Home, nothing
with Home(sys.argv[1], sys.argv[2]) as home:
    home.play(nothing(2))
print(*sys.modules)
"""
    loaded = run_python(code, tmp_path / "s", broker.url).split()
    assert "penumbra.daemon.node" in loaded
    assert not {"penumbra.resident", "gpiozero", "evdev", "lgpio"} & set(loaded)


def test_real_lgpio_loads_where_the_working_folder_cannot_be_written(tmp_path):
    code = """
import os, pathlib, sys
from penumbra.resident.pins import load_lgpio
os.chdir("/proc")
load_lgpio(pathlib.Path(sys.argv[1]))
print("lgpio" in sys.modules, os.getcwd())
"""
    assert run_python(code, tmp_path).split() == ["True", "/proc"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("script", "status", "line"),
    [("cat > heard.wav", 0, "Played a test"), ("echo no card >&2; exit 1", 1, "no card")],
)
def test_doctor_plays_a_test(tmp_path, script, status, line):
    (tmp_path / "play").write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
    (tmp_path / "play").chmod(0o755)
    (tmp_path / "a.toml").write_text('voice = "en"\nvoice_player = "./play"\n')
    result = penumbra("doctor", "--config", tmp_path / "a.toml", "--only", "speaker")
    assert (result.returncode, line in result.stdout) == (status, True)
    if status == 0:
        test = "This is a test of the speaker. Nothing is wrong."
        assert (tmp_path / "heard.wav").read_bytes() == spoken(test)


def test_settings_as_people_type_them(tmp_path):
    path = tmp_path / "a.toml"
    path.write_text('voice = "en_GB"\nhelp_button = ["gpio17", "4", "Pendant"]\nled_pin = 0\n')
    settings = load_settings(path)
    assert (settings.voice, settings.led_pin) == ("en-gb", 0)
    assert settings.help_button == (Button(pin=17), Button(pin=4), Button(device="Pendant"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('voice = "English"', "language's code"),
        ('voice = "-w x"', "language's code"),
        ('voice = "pl"', "voice_folder"),
        ("voice_player = []", "voice_player"),
        ('voice_player = "sox | aplay"', "without a shell"),
        ("help_button = 40", "27"),
        ("help_button = true", "help_button"),
        ('help_button = {key = "KEY_A"}', "a pin, or a device"),
        ("help_button = 17\nled_pin = 17", "GPIO17 more than once"),
        ('help_button = "A"\nall_right_button = "a"', "more than once"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path / "a.toml")
