"""Speech and recordings, brought to the one format that a player is given."""

import io
import itertools
import unicodedata
import wave
from pathlib import Path

import av

from penumbra.resident.programs import Programs

#: What USB speakers and HDMI take without conversion: 16 bits, two channels, 48 kHz.
_RATE_HZ, _CHANNELS, _SAMPLE_BYTES = 48_000, 2, 2
_BYTES_PER_S = _RATE_HZ * _CHANNELS * _SAMPLE_BYTES
_LEAD_IN = bytes(_BYTES_PER_S * 3 // 10)  # a speaker that was asleep swallows the start
_WORDS_PER_MINUTE = 140  # slower than usual, for old ears
_SYNTHESIS_S = 20.0
_LONGEST_S = 30
_LARGEST_MB = 16
#: By content. Playlists, which would open other files and addresses, are not among them.
_FORMATS = "wav,mp3,mov,ogg,flac,aac,aiff,caf,amr,matroska,asf"


class SoundError(Exception):
    """`str()` finishes "The recording ..."."""


def synthesise(text: str, voice: str, programs: Programs) -> bytes:
    """Return samples. Raises `ProgramError` or `SoundError`."""
    text = unicodedata.normalize("NFC", text)  # a Mac stores accents apart from their letters
    # Control characters and [[...]] are commands to eSpeak, and a command line would take options.
    plain = "".join(each if each.isprintable() and each not in "[]" else " " for each in text)
    command = ["espeak-ng", "--stdout", "-b", "1", "-s", str(_WORDS_PER_MINUTE), "-v", voice]
    # Even with --stdout it looks for a sound server, and leaves folders in /tmp and in $HOME.
    wav = programs.run(command, plain.encode(), _SYNTHESIS_S, PULSE_SERVER="unix:/dev/null")
    return _decode(wav)


def read_recording(path: Path) -> bytes:
    """Return samples. Raises `SoundError`."""
    try:
        if path.stat().st_size > _LARGEST_MB << 20:
            raise SoundError(f"is over {_LARGEST_MB} MB")
        return _decode(path.read_bytes())
    except OSError as error:
        raise SoundError(f"cannot be read: {error.strerror}") from None


def as_wav(samples: bytes) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(_CHANNELS)
        file.setsampwidth(_SAMPLE_BYTES)
        file.setframerate(_RATE_HZ)
        file.writeframes(samples and _LEAD_IN + samples)
    return buffer.getvalue()


def duration_s(wav: bytes) -> float:
    return len(wav) / _BYTES_PER_S


def _decode(content: bytes) -> bytes:
    samples = bytearray()
    resampler = av.AudioResampler("s16", "stereo", _RATE_HZ)
    try:
        with av.open(io.BytesIO(content), "r", options={"format_whitelist": _FORMATS}) as file:
            for frame in itertools.chain(file.decode(audio=0), [None]):
                for part in resampler.resample(frame):
                    samples += part.to_ndarray().tobytes()
                if len(samples) > _LONGEST_S * _BYTES_PER_S:
                    raise SoundError(f"is longer than {_LONGEST_S} s")
    except (av.FFmpegError, LookupError, ValueError):
        raise SoundError("is not a sound file") from None
    if not samples.strip(b"\0"):
        raise SoundError("is silent")
    return bytes(samples)
