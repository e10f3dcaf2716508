"""The least that a Python program pays to watch an RTSP camera."""

import sys

import av

with av.open(sys.argv[1], "r", options={"rtsp_transport": "tcp"}) as container:
    container.streams.video[0].codec_context.thread_count = 1
    for _ in container.decode(video=0):
        pass
