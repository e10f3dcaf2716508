"""Gives back the memory that only starting up needed."""

import ctypes
import mmap
import re

from penumbra.system.kernel_files import ROOT, text_of

# Read-only is not enough: the loader fills in some tables and protects them afterwards. Their
# pages count as anonymous or swapped, and the library's file could not bring them back.
_UNCHANGED_PART_OF_LIBRARY = re.compile(
    r"^(\w+)-(\w+) r-.p .*\.so[.\d]*\n(?:[A-Z].*\n)*?Anonymous: +0 kB\n(?:[A-Z].*\n)*?Swap: +0 kB",
    re.MULTILINE,
)


def release_start_up_code() -> None:
    """Loading a library runs much code once only. What is needed again comes back by itself.

    Call it before memory is locked, which would pin that code for good.
    """
    advise = ctypes.CDLL(None).madvise
    advise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    for start, end in _UNCHANGED_PART_OF_LIBRARY.findall(text_of(ROOT / "proc/self/smaps")):
        advise(int(start, 16), int(end, 16) - int(start, 16), mmap.MADV_DONTNEED)
