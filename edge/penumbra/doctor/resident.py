"""Checks of the resident's speaker, buttons and light."""

from contextlib import ExitStack, closing

from penumbra.daemon import state_folder
from penumbra.doctor.finding import Finding
from penumbra.resident.announcer import Sentence
from penumbra.resident.buttons import Buttons
from penumbra.resident.voice import Voice
from penumbra.settings import Settings
from penumbra.system.locks import is_locked


def check_speaker(settings: Settings) -> Finding:
    """Say the test sentence aloud."""
    voice = Voice(settings)
    played = voice.say(Sentence("test"))
    if not voice.faults:
        remedy = "If you heard nothing, turn up the volume, or name the speaker in voice_player"
        return Finding("speaker", "ok", "Played a test", remedy)
    fault = voice.faults[0]
    remedy = {
        "speaker": "Plug it in, find it with 'aplay -L', and name it in voice_player",
        "speech": "Run 'sudo apt install espeak-ng', and see 'espeak-ng --voices'",
    }.get(fault.name, fault.remedy)
    observed = f"{fault.reason} {voice.complaint}".strip()
    return Finding("speaker", "warn" if played else "FAIL", observed, remedy)


def check_buttons(settings: Settings) -> Finding:
    """Open each button and the light. No press is passed on."""
    buttons = Buttons(settings)
    has_pins = settings.led_pin is not None or any(each.pin is not None for each in buttons.jobs)
    running = is_locked(settings.state_folder / state_folder.LOCK)
    light_fault, connected = None, ""
    with ExitStack() as stack:
        if any(each.device for each in buttons.jobs):
            from penumbra.resident.keys import Keys, device_names

            stack.enter_context(closing(Keys(buttons, exclusive=False))).look()
            if buttons.faults:
                connected = f" Devices with keys: {', '.join(map(repr, device_names())) or 'none'}"
        if has_pins and not running:
            from penumbra.resident.pins import Pins

            pins = Pins(buttons, settings.led_pin, settings.state_folder)
            stack.enter_context(closing(pins)).look()
            light_fault = pins.light_fault
        if fault := next(iter(buttons.faults), light_fault):
            return Finding("buttons", "FAIL", fault.reason + connected, fault.remedy)
        if held := buttons.held:
            remedy = "Unless you are pressing it, check the wiring: it must be open at rest"
            return Finding("buttons", "FAIL", f"{held[0]} is held down", remedy)
    if has_pins and running:
        return Finding("buttons", "skip", "The running node has the pins; see its faults")
    light = [] if settings.led_pin is None else [f"the light on GPIO{settings.led_pin}"]
    return Finding("buttons", "ok", f"Found {', '.join([*map(str, buttons.jobs), *light])}")
