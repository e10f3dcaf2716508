"""MediaPipe Pose with its defaults, at ten frames a second. Run by the peers' own Python.

Prints the model's CPU seconds a frame.
"""

import signal
import sys
import time

import cv2
import mediapipe

_SKIPPED, _WARM_UP, _FRAMES = 70, 10, 100

video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
for _ in range(_SKIPPED):
    video.grab()
pose = mediapipe.solutions.pose.Pose()
spent_s = []
for _ in range(_WARM_UP + _FRAMES):
    next_at = time.monotonic() + 0.1
    picture = cv2.cvtColor(video.read()[1], cv2.COLOR_BGR2RGB)
    began_s = time.process_time()
    pose.process(picture)
    spent_s.append(time.process_time() - began_s)
    time.sleep(max(next_at - time.monotonic(), 0))
print("result", sum(spent_s[_WARM_UP:]) / _FRAMES, flush=True)
signal.pause()  # so that its peak memory can be read
