"""A look at what a browser has recorded, before it is kept."""

import io
from dataclasses import dataclass

import numpy as np

from elva.errors import AudioError

MAX_SECONDS = 120
MAX_BYTES = 4_000_000
_GRACE = 10  # seconds; a busy page stops its recorder late
_SUFFIXES = {"matroska": ".webm", "mov": ".m4a", "ogg": ".ogg"}  # Chrome, Safari and Firefox
_FLAT = 1e-4  # below the hiss of any live microphone


@dataclass(frozen=True)
class Sound:
    """A recording from a browser."""

    content: bytes
    suffix: str
    silent: bool


def read_sound(content: bytes) -> Sound:
    """`content`, if it is a short recording. It is decoded, since browsers write no duration."""
    import av

    if len(content) > MAX_BYTES:
        raise AudioError(f"A recording is limited to {MAX_BYTES // 10**6} MB.")
    seconds = swing = 0.0
    options = {"format_whitelist": ",".join(_SUFFIXES)}
    try:
        with av.open(io.BytesIO(content), "r", container_options=options) as container:
            suffix = _SUFFIXES[container.format.name.split(",")[0]]
            floats = av.AudioResampler(format="fltp")
            for frame in container.decode(audio=0):
                seconds += frame.samples / frame.sample_rate
                if seconds > MAX_SECONDS + _GRACE:
                    raise AudioError(f"A recording is limited to {MAX_SECONDS // 60} minutes.")
                for part in floats.resample(frame):
                    swing = max(swing, float(np.ptp(part.to_ndarray())))
    except (av.FFmpegError, OSError, ValueError, IndexError):
        pass  # what came before the damage is worth keeping, and scoring flags the rest
    if not seconds:
        raise AudioError("That is not a recording that elva can read.")
    return Sound(content, suffix, swing < _FLAT)
