"""Resemblyzer's speaker encoder, a three-layer LSTM (Wan et al. 2018), run in numpy."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elva.asr.audio import RATE
from elva.asr.speakers import weights
from elva.errors import ModelError, StorageError
from elva.records import Floats

log = logging.getLogger(__name__)

_WINDOW, _HOP, _BANDS = 400, 160, 40
_FRAMES = 160  # what it was trained on at a time
_LEVEL = 0.05  # it reads power and not its logarithm, so loudness must not vary
_BATCH = 64


@dataclass(frozen=True)
class Encoder:
    """Turns speech into unit vectors that lie close together for one speaker."""

    tensors: dict[str, Floats]

    def prints(self, clips: Sequence[Floats]) -> Floats:
        """One row for each of `clips`, which are 16 kHz mono."""
        stretches = [(row, s) for row, clip in enumerate(clips) for s in _stretches(_mel(clip))]
        totals = np.zeros((len(clips), len(self.tensors["out.bias"])), np.float32)
        for first in range(0, len(stretches), _BATCH):
            rows, batch = zip(*stretches[first : first + _BATCH], strict=True)
            np.add.at(totals, list(rows), self._encode(batch))
        return unit(totals)

    def _encode(self, batch: Sequence[Floats]) -> Floats:
        flow = np.stack(batch, axis=1)
        for layer, biases in enumerate(self.tensors["biases"]):
            incoming, recurrent = (self.tensors[f"{layer}.{n}"].T for n in ("input", "state"))
            driven = flow.reshape(-1, flow.shape[2]) @ incoming
            driven += biases.sum(0)
            state = cell = np.zeros((len(batch), len(recurrent)), np.float32)
            states = []
            for drive in driven.reshape(len(flow), len(batch), -1):
                admit, keep, new, show = np.split(drive + state @ recurrent, 4, axis=1)
                cell = _gate(keep) * cell + _gate(admit) * np.tanh(new)
                state = _gate(show) * np.tanh(cell)
                states.append(state)
            flow = np.stack(states)
        return unit(np.maximum(state @ self.tensors["out.weight"].T + self.tensors["out.bias"], 0))


@functools.cache
def encoder() -> Encoder | None:
    """The encoder, or None with a warning if it cannot be had."""
    try:
        return Encoder(weights.load())
    except (ModelError, StorageError) as error:
        log.warning("%s Until then, voices are told apart less well.", error)
        return None


def unit(vectors: Floats) -> Floats:
    """`vectors`, each of length one."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def _gate(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


def _stretches(frames: Floats) -> list[Floats]:
    count = 1 + max(len(frames) - 60, 0) // 120
    starts = np.linspace(0, max(len(frames) - _FRAMES, 0), count).astype(int)
    # A short clip is looped. Left short, it is more like other short clips than like its speaker.
    return [np.resize(frames[start : start + _FRAMES], (_FRAMES, _BANDS)) for start in starts]


def _mel(clip: Floats) -> Floats:
    padded = np.pad((clip - clip.mean()) * (_LEVEL / max(clip.std(), 1e-6)), _WINDOW // 2)
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1])) ** 2
    return np.asarray(power @ _filters(), np.float32)


@functools.cache
def _filters() -> Floats:
    """Slaney's mel filters. The libraries that have them load torch or CTranslate2."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, _BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    peaks = [edges[band : band + 3] for band in range(_BANDS)]
    return np.stack([np.interp(hertz, p, [0, 2 / (p[2] - p[0]), 0]) for p in peaks], axis=1)
