"""Stands in for rpicam-vid and gst-launch-1.0, with the byte streams that they document.

A folder, named by the first argument, holds `faults` (one for each start) and gets `calls`.
"""

import os
import re
import signal
import sys
import time
from pathlib import Path

folder, program, *arguments = sys.argv[1:]
line = " ".join(arguments)
if line == "--list-cameras":
    sys.exit(print(Path(folder, "listing").read_text()))
with Path(folder, "calls").open("a+") as calls:
    calls.seek(0)
    earlier = len(calls.readlines())
    print(line, file=calls)
faults = Path(folder, "faults").read_text().split()
fault = faults[earlier] if earlier < len(faults) else None

width, height = (int(re.search(rf"{side}[ =](\d+)", line)[1]) for side in ("width", "height"))
if program == "rpicam-vid":
    output, stride = sys.stdout.buffer, -(-width // 128) * 128
else:
    output, stride = os.fdopen(int(re.search(r"fd=(\d+)", line)[1]), "wb"), width
    print("GST_ARGUS: Creating output stream", Path(folder, "listing").read_text(), flush=True)
# A bright left quarter shows any slip of the rows. The colour is red.
row = bytes([200] * (width // 4)).ljust(width, b"\x32").ljust(stride, b"\0")
frame = row * height + b"\x5a" * (stride * height // 4) + b"\xf0" * (stride * height // 4)

if fault == "absent":
    sys.exit("\x1b[1;31mERROR: *** no cameras available ***\x1b[0m\nclosing")
if fault in ("dies", "hangs"):
    output.write(frame + frame[:1000])
    output.flush()
if fault == "dies":
    os.kill(os.getpid(), signal.SIGKILL)
if fault in ("hangs", "mute"):
    print("ERROR: Device timeout detected", file=sys.stderr, flush=True)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(120)
for _ in range(3000):
    print("#1 (10.00 fps) exp 33251.00 ag 8.00 dg 1.00\n" * 2000, file=sys.stderr, flush=True)
    output.write(frame)
    output.flush()
    time.sleep(0.1)
