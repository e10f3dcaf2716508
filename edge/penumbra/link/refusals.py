"""Why there is no connection to the broker, in words that name the cause and its cure."""

import socket
import ssl

_LOGIN = "Check broker_username and broker_password_file"
_WAIT = "The trouble is the broker's own; see its log"
#: By the reason in its CONNACK, as paho words it for either version of MQTT.
_ADVICE = {
    "Bad user name or password": _LOGIN,
    "Not authorized": _LOGIN,
    "Bad authentication method": _LOGIN,
    "Banned": "Have its keeper lift the ban",
    "Client identifier not valid": "Let it accept ids that begin with penumbra",
    "Use another server": "Ask its keeper for the new address",
    "Server moved": "Ask its keeper for the new address",
    "Quota exceeded": "Raise its limits for this account",
    "Connection rate exceeded": "Raise its limits for this account",
    "Packet too large": "Raise its max_packet_size",
}


def explain_refusal(reason: str) -> str:
    advice = _ADVICE.get(reason, _WAIT)
    return f"it refused the {'login' if advice == _LOGIN else 'connection'} ({reason}). {advice}"


def explain_failure(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its TLS certificate was not accepted: {error.verify_message.rstrip('.')}. "
            "Check broker_ca_file, the host's name in the address, and this machine's date"
        )
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return (
            f"the connection or its TLS handshake failed ({error.strerror}). "
            "Check that the port suits mqtt:// or mqtts://, and the client certificate"
        )
    if isinstance(error, socket.gaierror):
        return "its name is not known. Check the address and the network"
    return f"{error.strerror or error}. Check the address, and that the broker is running"
