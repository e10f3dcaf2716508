"""Runs inside the booted guest of test_setup.py, on Debian's own Python, and plays the family."""

import json
import re
import ssl
import subprocess
import time
import urllib.request
from pathlib import Path

NTFY = "http://127.0.0.1:2586"


def shell(command):
    return subprocess.run(command, shell=True, text=True, capture_output=True).stdout.strip()


def passed(what):
    print(f"passed: {what} ({time.monotonic():.0f} s)", flush=True)


def soon(condition):
    for _ in range(120):
        if value := condition():
            return value
        time.sleep(1)
    raise TimeoutError


class Setup:
    def __init__(self, flags):
        command = ["penumbra", "setup", *flags.split()]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def wait_for(self, pattern):
        for line in self.process.stdout:
            if line.isascii():  # not a QR code
                print(line, end="", flush=True)
            if found := re.search(pattern, line):
                return found[0]
        raise AssertionError(f"it ended without saying {pattern}")

    def finish(self):
        print(self.process.communicate()[0].encode("ascii", "ignore").decode(), flush=True)
        assert self.process.returncode == 0


def start_ntfy():
    ntfy = "ntfy serve --listen-http 127.0.0.1:2586 --visitor-request-limit-exempt-hosts 127.0.0.1"
    subprocess.Popen(ntfy.split())
    soon(lambda: f":{2586:04X} " in Path("/proc/net/tcp").read_text())


def press(topic, title):
    def ring():
        lines = urllib.request.urlopen(f"{topic}/json?poll=1&priority=5").read().splitlines()
        return next((m for m in map(json.loads, lines) if re.search(title, m["title"])), None)

    button = soon(ring)["actions"][0]
    urllib.request.urlopen(button["url"], button["body"].encode())


def drill():
    start_ntfy()
    soon(lambda: shell("mosquitto_sub -C 1 -W 5 -t penumbra/board/availability") == "online")
    passed("before the set-up, the node runs under the board's name")

    first = Setup(
        f"--first-board --room Bedroom --timezone Oslo --contact Ann --ntfy-server {NTFY}"
    )
    topic = first.wait_for(rf"{NTFY}/\S+")
    press(topic, "Test: Bedroom")
    first.wait_for("Ann answered")
    page = first.wait_for(r"https://board\.local\S+token\S+")
    first.finish()
    assert soon(lambda: shell("date +%Z")) in ("CET", "CEST")
    its_own = ssl.create_default_context(cafile="/var/lib/penumbra/main/page-certificate.pem")
    assert b"<html" in urllib.request.urlopen(page, context=its_own).read()
    passed("the first board's test is answered, and its page is served")

    invitation = Setup("--invite")
    joining = invitation.wait_for("--join .*")
    second = Setup(f"{joining} --camera hall --node hall --room Hall --no-page")
    press(topic, "Test: Hall")
    second.wait_for("Ann answered")
    second.finish()
    invitation.finish()
    settings = Path("/etc/penumbra/hall.toml").read_text()
    assert "mqtts://board.local:8883" in settings and "vivid.1" in settings
    passed("a second node finds the free camera, joins over TLS, and its test is answered")

    login = "-u penumbra.hub -P $(cat /etc/penumbra/hub/hub.own-password)"
    shell(f"""mosquitto_pub {login} -t penumbra/hall/command -m '{{"command": "help"}}'""")
    press(topic, "^(?!Test).*Hall")
    status = f"mosquitto_sub {login} -C 1 -W 5 -t penumbra/hall/status"
    soon(lambda: '"acknowledged": true' in shell(status))
    passed("the second node's alert rings, and is acknowledged from the phone")

    known = shell(f"mosquitto_sub {login} -W 2 -v -t 'penumbra/+/availability'").splitlines()
    assert sorted(known) == [f"penumbra/{n}/availability online" for n in ("bedroom", "hall")]
    assert not shell("mosquitto_sub -C 1 -W 2 -t '#'")
    units = shell("systemctl is-enabled mosquitto penumbra-hub penumbra penumbra@hall")
    assert units.split() == ["enabled"] * 4
    passed("the board's name is forgotten, strangers stay out, and all starts at boot")


if __name__ == "__main__":
    assert "penumbra.drill" in Path("/proc/cmdline").read_text(), "only for the test's guest"
    drill()
