"""The home's own certificate authority, and the broker's certificate from it."""

from collections.abc import Iterable
from datetime import datetime, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from penumbra.web.certificate import as_bundle, host_entry

# A board without a clock battery may wake in 1970, and an expiry would cut off every room.
_ALWAYS = datetime(1969, 1, 1, tzinfo=timezone.utc), datetime(9999, 12, 31, tzinfo=timezone.utc)
_AUTHORITY = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Penumbra home")])
_BROKER = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Penumbra broker")])


def new_authority() -> bytes:
    """Return its key and its certificate, as one PEM file."""
    key = ec.generate_private_key(ec.SECP256R1())
    signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    draft = (
        _draft(_AUTHORITY, key)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_only, critical=True)
    )
    return as_bundle(key, draft.sign(key, hashes.SHA256()))


def new_certificate(authority: bytes, hosts: Iterable[str]) -> bytes:
    """Return the broker's key and certificate, as one PEM file."""
    signer = serialization.load_pem_private_key(authority, None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    key = ec.generate_private_key(ec.SECP256R1())
    issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    draft = (
        _draft(_BROKER, key)
        .add_extension(x509.SubjectAlternativeName(map(host_entry, sorted(hosts))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(issuer, critical=False)
    )
    return as_bundle(key, draft.sign(signer, hashes.SHA256()))


def hosts_in(bundle: bytes) -> set[str]:
    extensions = x509.load_pem_x509_certificate(bundle).extensions
    names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return {str(name.value) for name in names}


def without_key(bundle: bytes) -> bytes:
    return x509.load_pem_x509_certificate(bundle).public_bytes(serialization.Encoding.PEM)


def _draft(subject: x509.Name, key: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    return x509.CertificateBuilder(
        _AUTHORITY, subject, key.public_key(), x509.random_serial_number(), *_ALWAYS
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
