from contextlib import ExitStack
from itertools import count

import pytest

from tests.support.boards import TemporaryBoard

# Nothing listens there, and the tests that use these start neither node nor hub.
CAMERA = "--source rtsp://127.0.0.1:9/room"
FIRST = f"{CAMERA} --room Bedroom --contact Ann --ntfy-server http://127.0.0.1:9"


@pytest.fixture
def new_board(tmp_path):
    with ExitStack() as stack:
        numbers = count()
        yield lambda *live: stack.enter_context(
            TemporaryBoard(tmp_path / f"board{next(numbers)}", live)
        )


@pytest.fixture
def board(new_board):
    return new_board()


@pytest.fixture
def first(new_board):
    """A first board that is set up, and whose Mosquitto runs."""
    board = new_board("mosquitto")
    assert board.setup(f"{board.as_first} {FIRST} --timezone Europe/Oslo") == 0
    board.controlled.clear()
    return board
