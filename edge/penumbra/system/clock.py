"""Whether the wall clock can be believed. Most boards have no battery for theirs."""

import ctypes

_UNSYNCHRONISED_ERROR_US = 16_000_000  # the kernel's ceiling, and where it starts at boot
_libc = ctypes.CDLL(None)


class _Timex(ctypes.Structure):
    _fields_ = (
        ("modes", ctypes.c_uint),  # zero: read only
        ("offset", ctypes.c_long),
        ("freq", ctypes.c_long),
        ("maxerror", ctypes.c_long),
        ("rest", ctypes.c_byte * 256),
    )


def clock_is_synchronised() -> bool:
    """True once any time service has told the kernel how good the clock is."""
    state = _Timex()
    failed = _libc.adjtimex(ctypes.byref(state)) < 0
    return not failed and int(state.maxerror) < _UNSYNCHRONISED_ERROR_US
