"""The folder in which one node keeps what must outlast a restart."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from penumbra.common.errors import InputError

_log = logging.getLogger(__name__)

ALARMS = "alarms.npz"
LESSONS = "lessons.npz"
LOCK = "lock"
OUTBOX = "outbox.sqlite"
REMOTE_SETTINGS = "settings.json"


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. One that cannot be written is no reason not to watch."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context((folder / LOCK).open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another node is already running with the state folder {folder}",
                "Stop it, or give this one its own name with --node and its own --state-dir",
            ) from None
        except OSError as error:
            _log.warning("Cannot write to the state folder %s: %s", folder, error.strerror)
        yield
