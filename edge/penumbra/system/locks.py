"""Telling from outside whether a node or a hub is running."""

import fcntl
import os
from contextlib import ExitStack
from pathlib import Path


def is_locked(path: Path) -> bool:
    """A node locks a file, and the hub its folder."""
    try:
        with ExitStack() as stack:
            stack.callback(os.close, descriptor := os.open(path, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
