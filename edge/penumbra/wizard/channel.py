"""A private line between two boards that share only a short code.

SPAKE2 turns the code into a key. A listener learns nothing, not even enough to try codes at home,
and an impostor on either side gets one guess for each connection.
"""

import re
import secrets
import socket
import struct
import time
import unicodedata

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from spake2 import SPAKE2_A, SPAKE2_B

from penumbra.common.errors import InputError

_DIGITS = 8
_PROTOCOL = b"penumbra join 1"
_LENGTH = struct.Struct("!H")
_NONCE_BYTES = 12


class WrongCodeError(Exception):
    """The other side has another code."""


def new_code() -> str:
    return f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"


def code_from(text: str) -> str:
    code = re.sub(r"[\s.\-\N{EN DASH}]", "", unicodedata.normalize("NFKC", text))
    if not re.fullmatch(f"[0-9]{{{_DIGITS}}}", code):
        raise InputError("That is no code", f"Give {_DIGITS} digits")
    return code


class Channel:
    """Carries encrypted messages between two boards.

    Raises `OSError` if the other side is gone, too slow, or speaks something else.
    """

    def __init__(self, link: socket.socket, code: str, within_s: float, *, joining: bool) -> None:
        self._link = link
        self._deadline = time.monotonic() + within_s
        side = (SPAKE2_A if joining else SPAKE2_B)(code.encode(), idA=_PROTOCOL, idB=_PROTOCOL)
        self._write(side.start())
        theirs = self._read()
        try:
            secret = side.finish(theirs)
        except Exception:  # the library raises all sorts at what is not a point of its curve
            raise ConnectionError("it is not Penumbra's set-up") from None
        keys = HKDF(hashes.SHA256(), 64, None, _PROTOCOL).derive(secret)
        ciphers = [ChaCha20Poly1305(keys[:32]), ChaCha20Poly1305(keys[32:])]
        self._sealer, self._opener = ciphers if joining else reversed(ciphers)

    def send(self, text: str) -> None:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        self._write(nonce + self._sealer.encrypt(nonce, text.encode(), None))

    def receive(self) -> bytes:
        sealed = self._read()
        try:
            return self._opener.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        except (InvalidTag, ValueError):
            raise WrongCodeError from None

    def _write(self, content: bytes) -> None:
        if len(content) >= 2 ** (8 * _LENGTH.size):
            raise ConnectionError("the message is too long")
        self._link.sendall(_LENGTH.pack(len(content)) + content)

    def _read(self) -> bytes:
        (length,) = _LENGTH.unpack(self._exactly(_LENGTH.size))
        return self._exactly(length)

    def _exactly(self, length: int) -> bytes:
        content = b""
        while len(content) < length:
            if (left_s := self._deadline - time.monotonic()) <= 0:
                raise TimeoutError("timed out")
            self._link.settimeout(left_s)
            if not (more := self._link.recv(length - len(content))):
                raise ConnectionError("it hung up")
            content += more
        return content
