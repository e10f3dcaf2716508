"""The local page with which a relative aims the camera, draws zones and tunes the node."""
