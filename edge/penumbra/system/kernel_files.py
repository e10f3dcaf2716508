"""The small files of /proc and /sys, any of which a given board may lack."""

from pathlib import Path

ROOT = Path("/")


def text_of(path: Path) -> str:
    """Empty if it cannot be read."""
    try:
        return path.read_bytes().decode(errors="replace").strip()
    except (OSError, AttributeError):  # a sleeping sensor answers EAGAIN, which reads as None
        return ""


def number_in(path: Path) -> int | None:
    try:
        return int(text_of(path))
    except ValueError:
        return None


def own_memory_kb(field: str, root: Path = ROOT) -> int:
    """A line of /proc/self/status, such as VmRSS."""
    for line in text_of(root / "proc/self/status").splitlines():
        if line.startswith(f"{field}:"):
            return int(line.split()[1])
    return 0
