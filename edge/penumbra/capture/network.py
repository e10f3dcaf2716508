"""Being let in by a network camera: its certificate, and its patience with a wrong password."""

import re
import socket
import ssl
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timezone
from urllib.parse import urlsplit

import av

from penumbra.capture import streams
from penumbra.capture.address import NetworkAddress, parse_source
from penumbra.capture.hold import Hold
from penumbra.capture.live import Arrival, CameraError, Timeouts
from penumbra.capture.pin import CertificatePin
from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError
from penumbra.common.memory_file import memory_file

#: Some cameras lock an account for half an hour after five wrong passwords.
_RETRY_LOGIN_AFTER_S = (30.0, 120.0, 600.0, 2100.0)
_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_KNOWS_SHA_256 = int(av.__version__.split(".")[0]) >= 19


class NetworkCamera:
    def __init__(
        self, address: NetworkAddress, settings: CameraSettings, hold: Hold, pin: CertificatePin
    ) -> None:
        """Raises `InputError` if the settings for TLS cannot be used."""
        self._address = address
        self._settings = settings
        self._hold = hold
        self._pin = pin
        self._verify = settings.camera_verify_tls or settings.camera_ca_file is not None
        self._tls = self._tls_context() if address.scheme in ("rtsps", "https") else None
        if self._verify and not self._tls:
            raise InputError(
                f"The camera's certificate is to be checked, but {address.scheme}:// has none",
                f"Write {address.scheme}s:// in its address",
            )
        self._refusals = 0
        self._refusal = ""
        self._retry_at = 0.0

    def frames(self, timeouts: Timeouts, stop: threading.Event) -> Generator[Arrival, None, None]:
        """One connection. A corrected password file is tried at once."""
        self._read_the_password_again()
        if time.monotonic() < self._retry_at:
            raise CameraError(self._refusal)
        try:
            with (
                self._tls_options(timeouts) as options,
                closing(
                    streams.network_frames(self._address, options, self._hold, timeouts, stop)
                ) as arrivals,
            ):
                for arrival in arrivals:
                    self._refusals = 0
                    yield arrival
        except CameraError as error:
            if str(error) != streams.LOGIN_REFUSED:
                raise
            rest_s = _RETRY_LOGIN_AFTER_S[min(self._refusals, len(_RETRY_LOGIN_AFTER_S) - 1)]
            self._refusals, self._retry_at = self._refusals + 1, time.monotonic() + rest_s
            self._refusal = str(error)
            if not _KNOWS_SHA_256 and self._offers_only_sha_256(timeouts):
                self._refusal = "it offers only SHA-256 digest logins; allow MD5 in its settings"
            raise CameraError(self._refusal) from None

    def _read_the_password_again(self) -> None:
        with suppress(InputError):
            address = parse_source(self._settings)
            if isinstance(address, NetworkAddress) and address != self._address:
                self._address, self._retry_at = address, 0.0

    @contextmanager
    def _tls_options(self, timeouts: Timeouts) -> Iterator[dict[str, str]]:
        """Check the certificate, and give the options with which FFmpeg checks it again.

        FFmpeg alone would call every failure an input/output error. `tls_verify` is always stated,
        since its default differs between versions.
        """
        if not self._tls:
            yield {}
            return
        certificate = self._certificate(timeouts)
        if self._verify:
            # The FFmpeg in PyAV's wheels does not know where this system keeps its certificates.
            ca_file = self._settings.camera_ca_file or ssl.get_default_verify_paths().cafile
            yield {"tls_verify": "1", **({"ca_file": str(ca_file)} if ca_file else {})}
        elif not self._pin.admits("{}:{}".format(*self._place), certificate):
            raise CameraError(
                "its certificate has changed, so it gets no password until that is accepted"
            )
        elif name := _verifiable_name(certificate):
            with memory_file(ssl.DER_cert_to_PEM_cert(certificate).encode()) as pinned:
                yield {"tls_verify": "1", "ca_file": pinned, "verifyhost": name}
        else:
            yield {"tls_verify": "0"}

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self._settings.camera_ca_file)
        except OSError as error:
            raise InputError(
                f"Cannot load camera_ca_file {self._settings.camera_ca_file}: {error.strerror}",
                "Give a readable certificate in PEM form",
            ) from None
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # few cameras' certificates pass it
        if not self._verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            # It only fetches the certificate, and must reach every old camera that FFmpeg does.
            context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
            context.set_ciphers("DEFAULT:@SECLEVEL=0")
        return context

    def _certificate(self, timeouts: Timeouts) -> bytes:
        try:
            with self._open_socket(timeouts) as link:
                assert isinstance(link, ssl.SSLSocket)
                return link.getpeercert(binary_form=True) or b""
        except ssl.SSLCertVerificationError as error:
            raise CameraError(
                f"its certificate was not accepted ({error.verify_message.rstrip('.')}); "
                "check camera_ca_file, the host's name in the address, and this machine's date"
            ) from None
        except OSError as error:
            raise CameraError((error.strerror or "it does not answer").lower()) from None

    def _offers_only_sha_256(self, timeouts: Timeouts) -> bool:
        """Asks without a login, which counts towards no lock."""
        address = self._address
        if address.scheme.startswith("rtsp"):
            request = f"DESCRIBE {address}{address.path} RTSP/1.0\r\nCSeq: 1\r\n\r\n"
        else:
            request = f"GET {address.path or '/'} HTTP/1.0\r\nHost: {address.host}\r\n\r\n"
        with suppress(OSError), self._open_socket(timeouts) as link:
            link.sendall(request.encode())
            offers = re.findall(rb"(?im)^www-authenticate:.*", link.recv(8192))
            return bool(offers) and all(b"sha-256" in offer.lower() for offer in offers)
        return False

    @property
    def _place(self) -> tuple[str, int]:
        url = urlsplit(str(self._address))
        return url.hostname or "", url.port or _PORTS[url.scheme]

    def _open_socket(self, timeouts: Timeouts) -> socket.socket:
        link = socket.create_connection(self._place, timeouts.open_s)
        return self._tls.wrap_socket(link, server_hostname=self._place[0]) if self._tls else link


def _verifiable_name(der: bytes) -> str | None:
    """A host that the certificate names. None if FFmpeg would refuse it even as its own authority.

    Many cameras' certificates have expired or name nothing, and those cameras must still work.
    """
    from cryptography import x509  # several megabytes, which most nodes never need

    try:
        certificate = x509.load_der_x509_certificate(der)
        extensions = [each.value for each in certificate.extensions]
        common = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    except (ValueError, x509.DuplicateExtension, x509.InvalidVersion):
        return None
    now = datetime.now(timezone.utc)
    if not certificate.not_valid_before_utc < now < certificate.not_valid_after_utc:
        return None
    names = [
        str(name.value)
        for extension in extensions
        if isinstance(extension, x509.SubjectAlternativeName)
        for name in extension
        if isinstance(name, x509.DNSName | x509.IPAddress)
    ]
    # FFmpeg's TLS library takes the common name only as a server's one name, and never an address.
    purposes = next((each for each in extensions if isinstance(each, x509.ExtendedKeyUsage)), None)
    if len(common) == 1 and (not purposes or x509.oid.ExtendedKeyUsageOID.SERVER_AUTH in purposes):
        names += [] if re.fullmatch(r"[0-9a-fA-F:.]+", name := str(common[0].value)) else [name]
    return names[0].replace("*", "camera") if names and names[0].isascii() else None
