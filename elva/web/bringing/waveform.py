"""The shape of a recording's sound, for a person who is placing a cut."""

import numpy as np

from elva.asr.audio import RATE
from elva.records import Floats

WIDTH, HEIGHT = 1000, 100
_BARS = 250
_PAUSE = RATE // 5


def outline(samples: Floats, start: float, end: float) -> str:
    """An SVG path of `samples` from `start` to `end` seconds, `WIDTH` by `HEIGHT`."""
    parts = np.array_split(samples[round(start * RATE) : round(end * RATE)], _BARS)
    peaks = np.array([np.ptp(part) if len(part) else 0 for part in parts])
    heights = 1 + 0.9 * HEIGHT * peaks / max(float(peaks.max()), 1e-4)
    return "".join(
        f"M{(bar + 0.5) * WIDTH / _BARS:.0f} {(HEIGHT - height) / 2:.0f}v{height:.0f}"
        for bar, height in enumerate(heights)
    )


def quietest(samples: Floats, start: float, end: float) -> float:
    """The quietest moment of `samples` well inside `start` to `end`: a likely place to split."""
    margin = (end - start) / 5
    middle = samples[round((start + margin) * RATE) : round((end - margin) * RATE)]
    if not (pauses := len(middle) // _PAUSE):
        return round((start + end) / 2, 2)
    loudness = middle[: pauses * _PAUSE].reshape(pauses, _PAUSE).std(1)
    return round(start + margin + (int(loudness.argmin()) + 0.5) * _PAUSE / RATE, 2)
