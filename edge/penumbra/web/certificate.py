"""The certificate that a page makes for itself. It is kept, so that a browser warns only once."""

import logging
import os
import ssl
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timezone
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from penumbra.common.memory_file import memory_file

_log = logging.getLogger(__name__)

_FILE = "page-certificate.pem"
# The board's clock may be wrong when it is made, and a renewal would bring the warning back.
_ALWAYS = datetime(2020, 1, 1, tzinfo=timezone.utc), datetime(9999, 12, 31, tzinfo=timezone.utc)


def lasting_certificate(folder: Path, hosts: Iterable[str]) -> bytes:
    """Return the key and the certificate as PEM. A missing or damaged one is made anew."""
    path = folder / _FILE
    with suppress(OSError, ValueError):
        server_context(bundle := path.read_bytes())
        fingerprint(bundle)
        return bundle
    bundle = _new_certificate(hosts)
    try:
        draft = path.with_name(f"{_FILE}.part")
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(bundle)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        _log.warning("Cannot store %s: %s. It lasts until a restart", path, error.strerror)
    return bundle


def stored_fingerprint(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        return fingerprint((folder / _FILE).read_bytes())
    return None


def fingerprint(bundle: bytes) -> str:
    """SHA-256, which is what browsers show."""
    return x509.load_pem_x509_certificate(bundle).fingerprint(hashes.SHA256()).hex(":").upper()


def server_context(bundle: bytes) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    with memory_file(bundle) as path:
        context.load_cert_chain(path, password="")  # never ask at the terminal
    return context


def _new_certificate(hosts: Iterable[str]) -> bytes:
    key, serial = ec.generate_private_key(ec.SECP256R1()), x509.random_serial_number()
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Penumbra {serial % 16**8:08x}")])
    names = map(host_entry, filter(str.isascii, sorted({*hosts, "localhost", "127.0.0.1"})))
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), serial, *_ALWAYS)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    return as_bundle(key, certificate)


def as_bundle(key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> bytes:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private + certificate.public_bytes(pem)


def host_entry(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host if host.isascii() else host.encode("idna").decode())
