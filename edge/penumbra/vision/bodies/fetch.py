"""Makes the encoder's file from its published weights. Nothing else in Penumbra downloads."""

import hashlib
import tempfile
from pathlib import Path

from safetensors.numpy import load

from penumbra.common.errors import InputError
from penumbra.vision.bodies.encoder import FOLDER_VARIABLE, Encoder, checksum
from penumbra.vision.bodies.encoder_graph import build

MODEL = "facebook/dinov2-small"
WEIGHTS = "model.safetensors"
_SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_BYTES = 88_249_960
_BY_HAND = f"copy {WEIGHTS} from huggingface.co/{MODEL} into a folder, and name that with --from"


def install(path: Path, source: Path | None = None) -> None:
    """From a folder that holds the weights, or else from huggingface.co.

    An encoder that is there stays until the new one has been tried.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(dir=path.parent)
    except OSError as error:
        raise InputError(
            f"Cannot write to {path.parent}: {error.strerror}",
            f"Run it as the user who installed Penumbra, or set {FOLDER_VARIABLE}",
        ) from None
    with scratch:
        new = Path(scratch.name, path.name)
        weights = _download(new.parent) if source is None else _find(source)
        new.write_bytes(build(load(_verified(weights))).SerializeToString())
        new.with_suffix(".crc").write_text(checksum(new))
        Encoder(new)
        for suffix in (".onnx", ".crc"):
            new.with_suffix(suffix).chmod(0o644)  # the service is another user
            new.with_suffix(suffix).replace(path.with_suffix(suffix))


def _download(folder: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(MODEL, WEIGHTS, cache_dir=folder, token=False))
    except Exception as error:  # its HTTP library's errors share no narrower base
        raise InputError(
            f"Cannot download {MODEL} ({type(error).__name__})", f"Check the network, or {_BY_HAND}"
        ) from error


def _find(source: Path) -> Path:
    weights = source / WEIGHTS if source.is_dir() else source
    if not weights.is_file():
        raise InputError(f"There is no {weights}", f"First {_BY_HAND}")
    return weights


def _verified(weights: Path) -> bytes:
    contents = weights.read_bytes() if weights.stat().st_size == _BYTES else b""
    if hashlib.sha256(contents).hexdigest() != _SHA256:
        raise InputError(
            f"{weights.name} is cut off, or is not that of {MODEL}", f"Try again, or {_BY_HAND}"
        )
    return contents
