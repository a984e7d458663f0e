"""Tell two speakers apart by pitch and timbre, without the speaker model. Nothing is stored."""

from collections.abc import Sequence

import numpy as np

from elva.asr.audio import RATE
from elva.records import Floats

_WINDOW, _HOP = 800, 320
_LOWEST_HZ, _HIGHEST_HZ = 70, 450
# Apart by less than this, in units of each speaker's own variation, two voices cannot be told.
_DISTINCT = 2.0


def voice_of(clip: Floats) -> Floats:
    """Log pitch, then the shape of the average spectrum, over the loud frames of a clip."""
    padded = np.pad(clip, (0, max(0, _WINDOW - len(clip))))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP]
    loudness = frames.std(1)
    loud = frames[loudness >= 0.4 * np.percentile(loudness, 95)]
    power = np.abs(np.fft.rfft(loud * np.hanning(_WINDOW), 2048)) ** 2
    shortest = RATE // _HIGHEST_HZ
    echoes = np.fft.irfft(np.sqrt(power))[:, shortest : RATE // _LOWEST_HZ]
    pitch = np.log(RATE / np.median(echoes.argmax(1) + shortest))
    edges = np.geomspace(12, power.shape[1] - 1, 17).astype(int)
    bands = np.log(np.add.reduceat(power, edges, axis=1)[:, :-1] + 1e-9).mean(0)
    return np.append(pitch, bands - bands.mean())


def examiner_likeness(
    voices: Floats, examiner: Sequence[int], child: Sequence[int], distinct: float = _DISTINCT
) -> Floats | None:
    """0 at the child's voice and 1 at the examiner's, learnt from the rows given for each.

    None if there are too few rows, or the voices are less than `distinct` apart.
    """
    if min(len(examiner), len(child)) < 2:
        return None
    groups = [voices[list(rows)] for rows in (child, examiner)]
    centres = [np.median(group, axis=0) for group in groups]
    deviations = np.abs(np.vstack([g - c for g, c in zip(groups, centres, strict=True)]))
    floor = np.r_[0.06, np.full(voices.shape[1] - 1, 0.6)]
    spread = np.maximum(1.48 * np.median(deviations, axis=0), floor)
    apart = (centres[1] - centres[0]) / spread
    if np.linalg.norm(apart) < distinct:
        return None
    return np.asarray((voices - centres[0]) / spread @ apart / (apart @ apart))
