"""A further board and its code."""

import select
import socket
import threading
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest

from penumbra.common.errors import InputError
from penumbra.hub.settings import load_hub_settings
from penumbra.link.connection import Receipt
from penumbra.link.survey import connect_from_shell
from penumbra.settings import load_settings
from penumbra.wizard import invitation
from penumbra.wizard.time_zones import zone_of
from tests.support.boards import Script
from tests.support.broker import Mosquitto, wait_until
from tests.wizard.conftest import CAMERA

HALL = f"{CAMERA} --room Hall"


def may_publish(board, topic):
    with closing(connect_from_shell(load_settings(board.main).resolve_broker())) as connection:
        connection.publish(topic, b"")
        receipts = wait_until(lambda: [r for r in connection.exchange(1) if isinstance(r, Receipt)])
    return receipts[0].refusal is None


def port_in(flags):
    return int(flags.split()[1].rpartition(":")[2])


class Relay:
    """Passes one connection on to a port, and keeps what went by."""

    def __init__(self, port):
        self.heard = b""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._pass_on, args=[port], daemon=True).start()

    def _pass_on(self, port):
        with (
            self._listener,
            self._listener.accept()[0] as near,
            socket.create_connection(("127.0.0.1", port)) as far,
            suppress(OSError),
        ):
            while content := (sender := select.select([near, far], [], [])[0][0]).recv(65536):
                self.heard += content
                (far if sender is near else near).sendall(content)


def test_a_board_joins_and_may_speak_only_for_itself(first, board):
    flags, _, outcome = first.invite()
    assert board.setup(f"{flags} {HALL} --person Mum") == 0
    assert outcome.result() == 0
    assert may_publish(board, "penumbra/hall/event")
    assert may_publish(board, "homeassistant/device/penumbra_hall/config")
    assert not may_publish(board, "penumbra/bedroom/command")
    assert not may_publish(board, "penumbra/bedroom/event")
    hub = load_hub_settings(first.hub)
    assert (hub.room_name("hall"), hub.person_in("hall")) == ("Hall", "Mum")
    assert (zone_of(board), board.values()["home"]) == ("Europe/Oslo", "Mum")
    assert first.controlled == ["reload-or-restart mosquitto", "restart penumbra-hub"]
    assert not board.hub.exists()
    with pytest.raises(InputError, match="No invitation"):
        board.setup(f"{flags} {HALL}")
    with pytest.raises(InputError, match="Invite from the first board"):
        board.setup("--invite --listen 127.0.0.1")


def test_neither_joining_nor_logging_in_shows_a_secret_on_the_wire(first, board):
    flags, _, _ = first.invite()
    joining, logging_in = Relay(port_in(flags)), Relay(first.tls_port)
    board.setup(f"{flags.replace(f':{port_in(flags)}', f':{joining.port}')} {HALL}")
    board.main.write_text(board.main.read_text().replace(str(first.tls_port), str(logging_in.port)))
    assert may_publish(board, "penumbra/hall/event")
    password, code = load_settings(board.main).resolve_broker().password, flags[-9:]
    for heard in (joining.heard, logging_in.heard):
        assert len(heard) > 500
        for secret in (password, code, code.replace("-", ""), "Hall", "penumbra/hall"):
            assert secret.encode() not in heard


def test_five_wrong_codes_end_the_invitation(first, board):
    before = first.files()
    flags, script, outcome = first.invite("--code 11112222")
    for digit in "34567":
        with pytest.raises(InputError, match="The code is wrong"):
            board.setup(f"{flags[:-1]}{digit} {HALL}")
    assert outcome.result() == 1
    assert "withdrawn" in script.text
    with pytest.raises(InputError, match="No invitation"):
        board.setup(f"{flags} {HALL}")
    assert first.files() == before
    assert "broker" not in board.values()


def test_a_mistyped_code_is_asked_for_again(first, board):
    first.setup("--language nl")
    flags, _, _ = first.invite("--code 11112222")
    answers = Script("2", "Hall", "", "n", flags.split()[1], "1111", "1111-2223", " 1111 2222 ")
    assert board.setup(CAMERA, answers) == 0
    assert board.values()["language"] == "nl"
    assert may_publish(board, "penumbra/hall/event")


def test_the_code_expires(first, monkeypatch):
    _, script, outcome = first.invite()
    late = SimpleNamespace(monotonic=lambda: time.monotonic() + 121)
    monkeypatch.setattr(invitation, "time", late)
    assert outcome.result() == 1
    assert "expired" in script.text


def test_callers_that_are_no_boards_cost_no_try(first, board):
    flags, script, _ = first.invite()
    for content in [b"", b"GET / HTTP/1.1\r\n\r\n", b"\0\0", b"\0\x21A" + bytes(32), b"\0\1B"] * 2:
        with socket.create_connection(("127.0.0.1", port_in(flags))) as link:
            link.sendall(content)
    assert board.setup(f"{flags} {HALL}") == 0
    assert "wrong" not in script.text


def test_a_name_is_given_once_unless_the_board_is_the_same_or_replaces_it(first, new_board):
    flags, _, outcome = first.invite("--boards 2")
    hall, other = new_board(), new_board()
    installed = hall.main.read_text()
    hall.setup(f"{flags} {HALL}")
    hall.main.write_text(installed)  # as if it had been stopped before the answer came
    hall.setup(f"{flags} {HALL}")
    hall.setup(f"{flags} --room Landing")
    assert load_hub_settings(first.hub).room_name("hall") == "Landing"
    with pytest.raises(InputError, match="already has a node named 'hall'"):
        other.setup(f"{flags} {HALL}")
    assert may_publish(hall, "penumbra/hall/event")
    other.setup(f"{flags} {HALL} --replace")
    assert may_publish(other, "penumbra/hall/event")
    new_board().setup(f"{flags} {CAMERA} --room Küche")
    assert outcome.result() == 0
    assert load_hub_settings(first.hub).room_name("kuche") == "Küche"


@pytest.mark.parametrize("count", [4, pytest.param(40, marks=pytest.mark.extended)])
def test_boards_join_at_once(first, new_board, count):
    flags, _, outcome = first.invite(f"--boards {count}")
    boards = [new_board() for _ in range(count)]
    runs = [each.start_setup(f"{flags} {CAMERA} --room {n}")[1] for n, each in enumerate(boards)]
    assert [run.result() for run in [*runs, outcome]] == [0] * (count + 1)
    assert all(may_publish(each, f"penumbra/{n}/event") for n, each in enumerate(boards))
    assert len(load_hub_settings(first.hub).rooms) == count + 1
    assert not any("home" in each.values() for each in boards)


def test_a_board_on_an_existing_broker_hands_on_its_login(new_board, tmp_path):
    one, two = new_board(), new_board()
    with Mosquitto(tmp_path, users={"me": "sesame"}) as broker:
        one.setup(f"--broker mqtt://me:sesame@127.0.0.1:{broker.port} {CAMERA} --room Bedroom")
        flags, script, _ = one.invite()
        assert two.setup(f"{flags} {HALL}") == 0
        assert may_publish(two, "penumbra/hall/event")
    assert "has no TLS" in script.text
