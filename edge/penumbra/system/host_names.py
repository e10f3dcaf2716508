"""The names by which a browser may know this machine."""

import socket


def own_names() -> list[str]:
    name = socket.gethostname().lower()
    return [f"{name.partition('.')[0]}.local", name, name.partition(".")[0]]
