"""Finds an installed model, makes sure that it is whole, and opens it."""

import os
import sys
import zlib
from pathlib import Path

import onnxruntime

from penumbra.common.errors import InputError

FOLDER_VARIABLE = "PENUMBRA_ENCODER_DIR"
REMEDY = "Run 'penumbra fetch-encoder'"
WEIGHTS_SUFFIX = ".weights"  #: of the file beside a graph that does not hold its own weights


def models_folder() -> Path:
    """Beside the installed software, where the service and every user of it find the same files."""
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(sys.prefix, "share/penumbra"))


def checksum(path: Path) -> str:
    """Of a graph and its weights."""
    total = 0
    for part in (path, *filter(Path.exists, [path.with_suffix(WEIGHTS_SUFFIX)])):
        with part.open("rb") as file:
            while chunk := file.read(1 << 16):
                total = zlib.crc32(chunk, total)
    return f"{total:08x}"


def open_model(
    path: Path, name: str, shapes: list[list[int]], *, threads: int = 1, briefly: bool = False
) -> onnxruntime.InferenceSession:
    """Raises `InputError` unless the file is whole, and its input and output have these shapes.

    A model opened `briefly` runs from its mapped file: a little slower, but it opens at once.
    """
    try:
        whole = checksum(path).encode() == path.with_suffix(".crc").read_bytes()
    except FileNotFoundError:
        raise InputError(f"The {name} is not installed in {path.parent}", REMEDY) from None
    except OSError as error:
        raise InputError(f"Cannot read the {name} {path}: {error.strerror}", REMEDY) from None
    if not whole:
        raise InputError(f"The {name} {path} is cut off or damaged", REMEDY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 4  # its errors come as exceptions too
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", str(int(briefly)))
    onnxruntime.disable_telemetry_events()
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{path} is not the {name}", REMEDY) from error
    if [end.shape for end in (*session.get_inputs(), *session.get_outputs())] != shapes:
        raise InputError(f"{path} is not the {name}", REMEDY)
    return session
