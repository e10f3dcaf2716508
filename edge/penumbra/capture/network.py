"""Being let in by a network camera: its certificate, and its patience with a wrong password."""

import re
import socket
import ssl
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from urllib.parse import urlsplit

import av

from penumbra.capture import streams
from penumbra.capture.address import NetworkAddress, parse_source
from penumbra.capture.hold import Hold
from penumbra.capture.live import Arrival, CameraError, Timeouts
from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError

#: Some cameras lock an account for half an hour after five wrong passwords.
_RETRY_LOGIN_AFTER_S = (30.0, 120.0, 600.0, 2100.0)
_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_KNOWS_SHA_256 = int(av.__version__.split(".")[0]) >= 19


class NetworkCamera:
    def __init__(self, address: NetworkAddress, settings: CameraSettings, hold: Hold) -> None:
        """Raises `InputError` if the settings for TLS cannot be used."""
        self._address = address
        self._settings = settings
        self._hold = hold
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
        if self._verify:
            self._check_certificate(timeouts)
        arrivals = streams.network_frames(
            self._address, self._tls_options(), self._hold, timeouts, stop
        )
        try:
            with closing(arrivals):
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

    def _tls_options(self) -> dict[str, str]:
        """Always stated, since FFmpeg's default differs between versions."""
        if not self._tls:
            return {}
        # The FFmpeg in PyAV's wheels does not know where this system keeps its certificates.
        ca_file = self._settings.camera_ca_file or ssl.get_default_verify_paths().cafile
        trusted = {"ca_file": str(ca_file)} if self._verify and ca_file else {}
        return {"tls_verify": str(int(self._verify)), **trusted}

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
        return context

    def _check_certificate(self, timeouts: Timeouts) -> None:
        """FFmpeg checks it too, but calls every failure an input/output error."""
        try:
            self._open_socket(timeouts).close()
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

    def _open_socket(self, timeouts: Timeouts) -> socket.socket:
        place = urlsplit(str(self._address))
        port = place.port or _PORTS[place.scheme]
        link = socket.create_connection((place.hostname, port), timeouts.open_s)
        return self._tls.wrap_socket(link, server_hostname=place.hostname) if self._tls else link
