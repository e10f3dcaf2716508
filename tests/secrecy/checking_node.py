"""The node, with a line in its log whenever a second check has ended."""

import sys

from penumbra.cli import main
from penumbra.vision.checks.checker import Checker

CHECKED = "A second check has ended"
real_read = Checker.read


def read(*arguments):
    check = real_read(*arguments)
    print(CHECKED, file=sys.stderr, flush=True)
    return check


if __name__ == "__main__":
    Checker.read = read
    main()
