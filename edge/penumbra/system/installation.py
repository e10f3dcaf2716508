"""Where `make install` puts things, and whom the service runs as."""

import os
import pwd
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CONFIG = Path("/etc/penumbra")
STATE = Path("/var/lib/penumbra")
MAIN_CONFIG = CONFIG / "main.toml"
HUB_CONFIG = CONFIG / "hub" / "hub.toml"  # each file beside main.toml is a camera
HUB_STATE = STATE / "hub"
_USER = "penumbra"


def unit_of(config: Path) -> str:
    return "penumbra" if config.name == MAIN_CONFIG.name else f"penumbra@{config.stem}"


def service_state_folder(config: Path | None) -> Path | None:
    """None unless `config` belongs to an installed service."""
    return STATE / config.stem if config and config.absolute().parent == CONFIG else None


def become_service_user() -> None:
    """Root may read every camera and password, and so would miss what the service may not."""
    if os.geteuid() != 0:
        return
    try:
        user = pwd.getpwnam(_USER)
    except KeyError:
        return
    os.initgroups(_USER, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    os.environ["HOME"] = user.pw_dir


@contextmanager
def as_service_user() -> Iterator[None]:
    """Put root's rights aside for a while, so that a link planted by the service leads nowhere."""
    if os.geteuid() != 0:
        yield
        return
    user, groups, group = pwd.getpwnam(_USER), os.getgroups(), os.getegid()
    try:
        os.initgroups(_USER, user.pw_gid)
        os.setegid(user.pw_gid)
        os.seteuid(user.pw_uid)
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(groups)
