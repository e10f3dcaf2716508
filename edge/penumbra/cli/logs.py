"""Log lines on stderr."""

import logging
import sys


def log_to_stderr(level: int = logging.INFO) -> None:
    """Penumbra's own lines only: other libraries' may quote an address with its password."""
    handler = logging.StreamHandler()
    # The journal adds its own time.
    form = "%(asctime)s %(message)s" if sys.stderr.isatty() else "%(levelname)s: %(message)s"
    handler.setFormatter(logging.Formatter(form, "%H:%M:%S"))
    logger = logging.getLogger("penumbra")
    logger.handlers = [handler]
    logger.setLevel(level)
    logging.getLogger().addHandler(logging.NullHandler())
