"""Runs inside the booted guest of test_released_upgrade.py, where 0.2.0 has a home set up."""

import json
import re
import ssl
import subprocess
import urllib.request
from pathlib import Path

from setup_drill import passed, press, shell, soon, start_ntfy

FOLDER = Path("/etc/penumbra/hub")
LOGIN = f"-u penumbra.hub -P $(cat {FOLDER}/hub.own-password)"


def incidents():
    status = shell(f"mosquitto_sub {LOGIN} -C 1 -W 5 -t penumbra/bedroom/status")
    return json.loads(status or "{}").get("incidents")


def run(command):
    result = subprocess.run(command.split(), text=True, capture_output=True)
    print((result.stdout + result.stderr).encode("ascii", "ignore").decode(), flush=True)
    return result


def dashboard(name, password):
    own = ssl.create_default_context(cafile="/var/lib/penumbra/hub/page-certificate.pem")
    browser = urllib.request.build_opener(
        urllib.request.HTTPSHandler(context=own), urllib.request.HTTPCookieProcessor()
    )

    def ask(path, **form):
        body, headers = json.dumps(form).encode(), {"Content-Type": "application/json"}
        url = f"https://board.local:8090/api/{path}"
        return browser.open(urllib.request.Request(url, body if form else None, headers)).read()

    ask("login", name=name, password=password)
    return ask


def drill():
    start_ntfy()
    topic = re.search(r'ntfy = "(.+)"', (FOLDER / "hub.toml").read_text())[1]
    soon(lambda: incidents() == [])
    shell(f"""mosquitto_pub {LOGIN} -t penumbra/bedroom/command -m '{{"command": "help"}}'""")
    [opened] = soon(incidents)
    soon(lambda: urllib.request.urlopen(f"{topic}/json?poll=1&priority=5").read())
    assert FOLDER.stat().st_mode & 0o020 == 0
    passed("the old version rings for an incident")

    old = Path("/opt/penumbra/current").readlink()
    assert run("make -C /src install").returncode == 0
    assert not old.exists()
    assert [each["incident"] for each in soon(incidents)] == [opened["incident"]]
    passed("the upgrade stays up, with the incident still open")

    press(topic, "Bedroom")
    soon(lambda: incidents()[0]["acknowledged"])
    passed("the button of the old version's ring still answers it")

    said = run("penumbra setup --no-input --no-test --dashboard").stdout
    soon(Path("/var/lib/penumbra/hub/page-certificate.pem").exists)
    soon(lambda: "https://" in shell("journalctl -u penumbra-hub"))
    ask = dashboard(*re.search(r"Name: (.+)\n  Password: (\S+)", said).groups())
    assert opened["incident"].encode() in ask("state")
    assert not shell("find /var/lib/penumbra/hub ! -user penumbra")
    passed("setup makes a manager, who sees the incident over HTTPS")

    process = shell("systemctl show --property MainPID penumbra-hub")
    ask("manage/contact", name="Bo", version=json.loads(ask("manage"))["version"])
    assert 'name = "Bo"' in (FOLDER / "hub.toml").read_text()
    assert shell("systemctl show --property MainPID penumbra-hub") == process
    passed("the hardened service edits hub.toml without a restart")


if __name__ == "__main__":
    assert "penumbra.drill" in Path("/proc/cmdline").read_text(), "only for the test's guest"
    drill()
