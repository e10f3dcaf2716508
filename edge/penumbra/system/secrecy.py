"""Keeps frames out of the two places where the system itself would write them: dumps and swap."""

import ctypes
import logging
import resource
from contextlib import suppress
from pathlib import Path

from penumbra.system.kernel_files import ROOT, own_memory_kb, text_of

log = logging.getLogger(__name__)

_PR_SET_DUMPABLE = 4
_MCL_CURRENT, _MCL_FUTURE, _MCL_ONFAULT = 1, 2, 4
_UNLIMITED = (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
_LOCKED_WHOLE = 0.9  # of the address space; the kernel's own mappings cannot be locked


def keep_frames_in_memory() -> None:
    """Call before the first frame is read."""
    _forbid_core_dumps()
    _lock_memory()
    if not swap_is_safe():
        log.warning(
            "Pictures could reach the swap in %s. Run the installed service, or turn swap off",
            ", ".join(swap_on_disk()),
        )


def swap_on_disk(root: Path = ROOT) -> list[str]:
    """The swap areas in use, less those that stay in memory."""
    areas = [line.split()[0] for line in text_of(root / "proc/swaps").splitlines()[1:]]
    return [area for area in areas if not _stays_in_memory(area, root)]


def swap_is_safe(root: Path = ROOT) -> bool:
    """Whether nothing of this process can be swapped to a disk."""
    locked = own_memory_kb("VmLck", root) > _LOCKED_WHOLE * own_memory_kb("VmSize", root)
    return locked or not swap_on_disk(root)


def _stays_in_memory(area: str, root: Path) -> bool:
    # zram can be given a file to write idle pages back to.
    device = Path(area).name
    backing = text_of(root / "sys/block" / device / "backing_dev")
    return area.startswith("/dev/zram") and backing in ("", "none")


def _forbid_core_dumps() -> None:
    # A camera's program inherits the filter and the limit. A crash handler may ignore the limit.
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, *(ctypes.c_ulong(0),) * 4)


def _lock_memory() -> None:
    """Decoders allocate their own buffers, so all is locked, page by page as it is first used."""
    if swap_on_disk():
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_MEMLOCK, _UNLIMITED)
    # Under any limit, locking future pages would make allocations fail.
    if resource.getrlimit(resource.RLIMIT_MEMLOCK) == _UNLIMITED:
        ctypes.CDLL(None).mlockall(_MCL_CURRENT | _MCL_FUTURE | _MCL_ONFAULT)
