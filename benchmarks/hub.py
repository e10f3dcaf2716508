"""The hub with a thousand nodes, and with a year of history. `make bench-hub` runs it.

It takes about 80 minutes; `--help` lists its parts and how to shorten them. It borrows the tests'
servers and stand-in nodes. Everything is on loopback.
"""

import argparse
import json
import shutil
import statistics
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.tables import print_table
from penumbra.hub.clock import Clock
from tests.support.broker import Mosquitto, wait_until
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, contact, event, health
from tests.support.hub_history import write_history
from tests.support.ntfy import NtfyServer, Phone, PrivateNtfyServer, fetch

_NODES, _CONNECTIONS, _ALERTS = 1000, 10, 300
_CONTACTS, _ALERT_EVERY_S = 100, 10
_ROOMS, _DAYS = 40, 365
_DRAWN = """async (plots) => {
    while (document.querySelectorAll(".plot").length != plots)
        await new Promise(requestAnimationFrame);
    return performance.now();
}"""
_Row = tuple[str, str]


def _chatter(groups: list[Any], stop: threading.Event) -> None:
    """Have each node send its health, an action and a status every 10 s."""
    nodes = [(group, node) for group in groups for node in group.incidents]
    started, turn = time.monotonic(), 0
    while not stop.wait(max(0, started + turn * 10 / len(nodes) - time.monotonic())):
        group, node = nodes[turn % len(nodes)]
        group.send(node, "health", health(), retain=True)
        group.send(node, "event", event("action", label="walk", confidence=0.9, start=0, end=1))
        group.show(node, state="in_room", since=time.time())
        turn += 1


def _listen(url: str, heard: dict[str, float], headers: dict[str, str] | None = None) -> None:
    """Note when each title first reaches a subscriber, until ntfy stops."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        suppress(OSError, HTTPException),
        direct.open(urllib.request.Request(f"{url}/json", None, headers or {})) as stream,
    ):
        while line := stream.readline():
            heard.setdefault(json.loads(line).get("title", "open"), time.monotonic())
            if "end" in heard:
                return


def _spread(seconds: list[float]) -> str:
    top = statistics.quantiles(seconds, n=100, method="inclusive")[98]
    return f"median {statistics.median(seconds) * 1000:.0f} ms, 99th percentile {top * 1000:.0f} ms"


def _start_fleet(stack: ExitStack, broker: Any, hub: Any) -> tuple[list[str], list[Any], Any]:
    """Return the nodes' names, their connections, and a browser that has seen them all."""
    names = [f"n{number}" for number in range(_NODES)]
    groups = [
        stack.enter_context(StandInNodes(broker, *names[start::_CONNECTIONS]))
        for start in range(_CONNECTIONS)
    ]
    stop = threading.Event()
    threading.Thread(target=_chatter, args=(groups, stop), daemon=True).start()
    stack.callback(stop.set)
    desk = hub.visitor("Desk")
    desk.wait_for(lambda state: sum(r["sight"] == "watched" for r in state["rooms"]) == _NODES)
    return names, groups, desk


def _limits(folder: Path, alerts: int) -> list[_Row]:
    """Every contact is on duty for every room, so each ending is news for all hundred."""
    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder))
        ntfy = stack.enter_context(NtfyServer(folder, limited=True))
        phones = [Phone(ntfy, f"c{number}") for number in range(_CONTACTS)]
        heard: dict[str, float] = {}
        threading.Thread(target=_listen, args=(phones[0].url, heard), daemon=True).start()
        table = "".join(contact(f"C{number}", phone) for number, phone in enumerate(phones))
        hub = stack.enter_context(HubProcess(folder, broker.url, table))
        names, groups, _ = _start_fleet(stack, broker, hub)
        seconds = []
        for number, node in enumerate(names[:alerts]):
            group, sent_at = groups[number % _CONNECTIONS], time.monotonic()
            incident = group.fall(node)
            seconds.append(_heard_at(heard, f"Fall: {node}") - sent_at)
            time.sleep(max(0, sent_at + _ALERT_EVERY_S / 2 - time.monotonic()))
            group.close(node, incident)
            time.sleep(max(0, sent_at + _ALERT_EVERY_S - time.monotonic()))
        cleared = sum(title.startswith("All clear") for title in list(heard))
    what = f"{alerts} alerts, one in {_ALERT_EVERY_S} s, {_CONTACTS} contacts, default limits"
    return [
        (what, _spread(seconds)),
        ("All-clears that the contact who was rung got", f"{cleared}"),
    ]


def _refused_login(folder: Path, minutes: float) -> list[_Row]:
    """Ring a good contact, who comes after one whose login is refused, after a long wait."""
    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder))
        ntfy = stack.enter_context(PrivateNtfyServer(folder, limited=True))
        ntfy.add_hub()
        good, heard = ntfy.phone("good"), dict[str, float]()
        threading.Thread(target=_listen, args=(good.url, heard, good.headers), daemon=True).start()
        table = contact("Old", ntfy.phone("old"), 'rooms = "behind"').replace("://", "://hub:old@")
        table += contact("Good", good).replace("://", "://hub:p%40ss@")
        table += "".join(f'[[rooms]]\nnode = "b{n}"\ngroups = "behind"\n' for n in range(6))
        stack.enter_context(HubProcess(folder, broker.url, table))
        names = [f"{kind}{n}" for n in range(6) for kind in "ab"]
        nodes = stack.enter_context(StandInNodes(broker, *names))
        nodes.fall("b0")  # stays open, so that the hub has cause to try the login all along
        time.sleep(minutes * 60)
        seconds: dict[str, list[float]] = {"a": [], "b": []}
        for node in names[2:]:
            sent_at = time.monotonic()
            nodes.fall(node)
            seconds[node[0]].append(_heard_at(heard, f"Fall: {node}") - sent_at)
    return [
        (what, f"median {statistics.median(s) * 1000:.0f} ms, slowest of 5 {max(s) * 1000:.0f} ms")
        for what, s in [
            (f"A ring passed on from a login refused for {minutes:g} min", seconds["b"]),
            ("A ring of a room with only the good contact, in the same run", seconds["a"]),
        ]
    ]


def _fleet(folder: Path) -> list[_Row]:
    with ExitStack() as stack:
        broker = stack.enter_context(Mosquitto(folder))
        phone = Phone(stack.enter_context(NtfyServer(folder)), "first")
        hub = stack.enter_context(HubProcess(folder, broker.url, contact("First", phone)))
        names, groups, desk = _start_fleet(stack, broker, hub)
        heard: dict[str, float] = {}
        threading.Thread(target=_listen, args=(phone.url, heard), daemon=True).start()
        wait_until(lambda: heard, "the subscription")
        through_hub, direct = [], []
        for number, node in enumerate(names[:_ALERTS]):
            group, sent_at = groups[number % _CONNECTIONS], time.monotonic()
            incident = group.fall(node)
            through_hub.append(_heard_at(heard, f"Fall: {node}") - sent_at)
            group.close(node, incident)
            sent_at = time.monotonic()
            fetch(phone.url, b"for comparison", {"Title": node})
            direct.append(_heard_at(heard, node) - sent_at)
            if number % 20 == 0:
                desk.get("/api/state")
            time.sleep(0.05)
        fetch(phone.url, b"end", {"Title": "end"})
        status = Path(f"/proc/{hub.process.pid}/status").read_text()
    peak_mb = int(status.split("VmHWM:")[1].split()[0]) / 1024
    return [
        (f"From a node's event to a subscriber of ntfy, {_ALERTS} alerts", _spread(through_hub)),
        ("A message posted straight to ntfy, in the same run", _spread(direct)),
        (f"Peak memory with {_NODES} nodes", f"{peak_mb:.0f} MB"),
    ]


def _heard_at(heard: dict[str, float], title: str) -> float:
    return float(wait_until(lambda: heard.get(title), title))


def _year(folder: Path) -> list[_Row]:
    names = [f"n{number}" for number in range(_ROOMS)]
    spans = write_history(folder / "hub-state", Clock(), names, _DAYS, png=bytes(10_000))
    size_mb = (folder / "hub-state/hub.sqlite").stat().st_size / 2**20
    with (
        Mosquitto(folder) as broker,
        HubProcess(folder, broker.url) as hub,
        StandInNodes(broker, *names),
        sync_playwright() as playwright,
    ):
        hub.add_user("Desk")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.request.post(f"{hub.url}/api/login", data={"name": "Desk", "password": PASSWORD})
        loads, wards = [], []
        for _ in range(5):
            page.goto("about:blank")
            page.goto(f"{hub.url}/#history")
            loads.append(page.evaluate(_DRAWN, 6) / 1000)
            started_ms = page.evaluate(
                "const form = document.forms.period; form.elements.home.value = '';"
                "form.onchange(); performance.now()"
            )
            wards.append((page.evaluate(_DRAWN, 3) - started_ms) / 1000)
    return [
        (f"A year of {_ROOMS} rooms", f"{spans:,} spans, {size_mb:.0f} MB"),
        *(
            (name, f"median {statistics.median(times):.2f} s, slowest of five {max(times):.2f} s")
            for name, times in [
                ("Loading the page in Chromium, with one home's four weeks", loads),
                ("Four weeks of all rooms", wards),
            ]
        ),
    ]


def _main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of fleet, year, limits and login")
    parser.add_argument("--alerts", type=int, default=100, help="of limits, 10 s each")
    parser.add_argument("--minutes", type=float, default=60, help="for which login is refused")
    options = parser.parse_args()
    parts: dict[str, Callable[[Path], list[_Row]]] = {
        "fleet": _fleet,
        "year": _year,
        "limits": lambda folder: _limits(folder, options.alerts),
        "login": lambda folder: _refused_login(folder, options.minutes),
    }
    for name in options.parts or parts:
        with TemporaryDirectory() as scratch:
            print_table("", ("Measured", "Result"), parts[name](Path(scratch)))


if __name__ == "__main__":
    _main()
