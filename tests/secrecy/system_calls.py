"""What a process changed and whom it talked to, according to strace."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field

_SENDING = {"write", "writev", "pwrite64", "pwritev", "pwritev2", "sendto", "sendmsg", "sendmmsg"}
_OPENING = {"open", "openat", "openat2"}
_NAMING = {"creat", "mkdir", "mkdirat", "mknod", "mknodat", "rename", "renameat", "renameat2"}
_NAMING |= {"link", "linkat", "symlink", "symlinkat", "truncate", "setxattr", "lsetxattr"}
# Ways to move bytes that a trace would not show.
_OPAQUE = {"sendfile", "splice", "vmsplice", "copy_file_range", "io_uring_setup", "io_submit"}
_OPAQUE |= {"process_vm_writev", "shmget", "msgsnd", "mq_timedsend", "fsetxattr"}
_OTHER = {"connect", "bind", "listen", "execve", "execveat", "mmap", "prctl"}

_HEX = r"((?:\\x[0-9a-f]{2})*)"
_ADDRESS = re.compile(
    rf'sa_family=(\w+)(?:, sin6?_port=htons\((\d+)\))?(?:[^"}}]*"{_HEX}")?',
)


def strace(folder):
    """Put before a command. The command stays the caller's own child."""
    calls = ",".join(
        f"?{name}" for name in sorted(_SENDING | _OPENING | _NAMING | _OPAQUE | _OTHER)
    )
    # The node makes its memory unreadable to all but root, and so also to a user's strace.
    readable = ["--seccomp-bpf"] if os.geteuid() == 0 else ["--inject=prctl:retval=0"]
    options = ["-D", "-ff", "-y", "-xx", "-s", "4000000", f"--trace={calls}", *readable]
    return ["strace", *options, "-o", str(folder / "thread")]


@dataclass
class Trace:
    files: set = field(default_factory=set)  # created, renamed, or opened or mapped for writing
    peers: set = field(default_factory=set)  # (address, port)
    listening: bool = False
    programs: list = field(default_factory=list)
    opaque: set = field(default_factory=set)
    output: dict = field(default_factory=lambda: defaultdict(bytes))  # by file, pipe or socket
    endings: set = field(default_factory=set)


def read_trace(folder):
    trace = Trace()
    for path in sorted(folder.glob("thread.*")):
        for line in path.read_text().splitlines():
            if line.startswith("+++"):
                trace.endings.add(line.strip("+ "))
            else:
                _note(trace, line.partition("(")[0], line)
    return trace


def _note(trace, call, line):
    strings = [_unhex(each) for each in re.findall(f'"{_HEX}"', line)]
    descriptors = [_unhex(each).decode() for each in re.findall(rf"\d<{_HEX}>", line)]
    if call in _SENDING or call == "connect":
        for family, port, address in _ADDRESS.findall(line):
            trace.peers.add((_unhex(address).decode() or family, int(port or 0)))
    if call in _SENDING:
        trace.output[descriptors[0]] += b"".join(strings)
    elif call in _NAMING or (call in _OPENING and re.search("O_WRONLY|O_RDWR|O_CREAT", line)):
        trace.files.update(each.decode() for each in strings)
    elif call == "mmap" and "MAP_SHARED" in line and "PROT_WRITE" in line:
        trace.files.update(descriptors)
    elif call == "listen":
        trace.listening = True
    elif call.startswith("execve"):
        trace.programs.append(strings[0].decode())
    elif call in _OPAQUE:
        trace.opaque.add(call)


def _unhex(text):
    return bytes.fromhex(text.replace("\\x", ""))
