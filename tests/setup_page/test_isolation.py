"""Whatever happens to the page, the node goes on watching.

The scripted camera hands over the next frame only when the node has dealt with the last, so a
node that waited for the page would never finish these scenes.
"""

import os
import signal
from contextlib import ExitStack

import psutil

from penumbra.setup_page.channel import Channel
from tests.support.broker import wait_until
from tests.support.home import a_fall, lying_still


def head(client, method, path, more=""):
    return (
        f"{method} {path}?token={client.token} HTTP/1.1\r\nHost: localhost\r\n{more}\r\n".encode()
    )


def test_a_fall_is_told_and_the_page_answers_among_slow_clients(home, client, carer):
    promise = "Content-Type: application/json\r\nContent-Length: 500\r\n"
    with ExitStack() as stack:
        for _ in range(60):
            stack.enter_context(client.connect())
            stack.enter_context(client.connect(b"GET / HTTP/1.1\r\nHost: loc"))
        for _ in range(3):
            stack.enter_context(client.connect(head(client, "GET", "/api/live") * 300))  # unread
        unfinished = stack.enter_context(
            client.connect(head(client, "POST", "/api/command", promise) + b"{")
        )
        home.play(a_fall(), lying_still(1))
        incident = carer.wait_for_event("fall_suspected")["incident"]
        assert client.post("command", command="resolve", incident=incident)["ok"]
        assert psutil.Process(home.page.server.pid).num_fds() < 100
        assert b" 408 " in unfinished.recv(100)


def test_a_frozen_server_holds_up_no_frame_and_catches_up(home, client, carer):
    os.kill(home.page.server.pid, signal.SIGSTOP)
    try:
        home.play(a_fall(), lying_still(16))
        incident = carer.wait_for_event("fall_confirmed")["incident"]
    finally:
        os.kill(home.page.server.pid, signal.SIGCONT)
    state = client.wait_for(lambda state: state["history"] and state["status"]["incidents"])
    assert state["history"][0]["incident"] == incident


def test_a_killed_server_comes_back_with_the_open_incident(home, client, carer):
    first = home.page.server.pid
    os.kill(first, signal.SIGKILL)
    home.play(a_fall(), lying_still(1))
    incident = carer.wait_for_event("fall_suspected")["incident"]
    assert client.get("state")["status"]["incidents"][0]["incident"] == incident
    assert home.page.server.pid != first
    wait_until(lambda: not psutil.pid_exists(first))


def test_the_server_yields_the_processor_and_hides_the_token(home, client):
    server = psutil.Process(home.page.server.pid)
    assert server.nice() == min(psutil.Process().nice() + 10, 19)
    assert client.token not in " ".join([*server.cmdline(), *server.environ().values()])


def test_views_are_dropped_for_a_reader_that_is_behind_but_events_wait():
    ours, theirs = Channel.pair()
    with ours, theirs:
        sender, reader = Channel(ours), Channel(theirs)
        for _ in range(5000):
            sender.send({"view": "x" * 5000}, perishable=True)
        sender.send({"event": "fall"})
        received = []
        while message := reader.receive():
            received.append(message)
            sender.flush()
    assert received[-1] == {"event": "fall"}
    assert len(received) < 2500
