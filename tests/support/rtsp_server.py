"""GStreamer's RTSP server on loopback. Run by the system's Python, which has the bindings.

Arguments: port, encoder, width, height and, optionally, a name and password to insist on.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

ENCODERS = {
    "h264": "openh264enc gop-size=5 ! rtph264pay",
    "h265": "x265enc speed-preset=ultrafast tune=zerolatency key-int-max=5 ! rtph265pay",
}

port, codec, width, height, *login = sys.argv[1:]
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "( videotestsrc is-live=true"  # colour bars, with snow in one corner
    f" ! video/x-raw,format=I420,width={width},height={height},framerate=10/1"
    f" ! {ENCODERS[codec]} name=pay0 pt=96 config-interval=-1 )"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
if login:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    guard = GstRtspServer.RTSPAuth()
    guard.add_basic(GstRtspServer.RTSPAuth.make_basic(*login), token)
    server.set_auth(guard)
    permissions = GstRtspServer.RTSPPermissions()
    permissions.add_permission_for_role("viewer", "media.factory.access", True)
    permissions.add_permission_for_role("viewer", "media.factory.construct", True)
    factory.set_permissions(permissions)
server.get_mount_points().add_factory("/room", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
