"""Serves an H.264 file over RTSP on loopback. Run by the system's Python, which has GStreamer."""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f'( filesrc location="{sys.argv[1]}" ! qtdemux ! rtph264pay name=pay0 pt=96 )')
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.get_mount_points().add_factory("/room", factory)
server.attach(None)
print(f"rtsp://127.0.0.1:{server.get_bound_port()}/room", flush=True)
GLib.MainLoop().run()
