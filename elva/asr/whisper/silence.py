"""The silence that fills Whisper's 30 seconds after a short clip, encoded once for all clips.

Without it Whisper loops and invents. It differs little from clip to clip, so each layer attends
to what it was after one second of made-up babble, which has no words to lend.
"""

import contextlib
import itertools
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.numpy
import threadpoolctl

from elva import hub
from elva.asr.audio import RATE
from elva.asr.vad import levelled
from elva.asr.whisper.engine import FULL_WINDOW, STATES_A_SECOND
from elva.asr.whisper.network import Encoder, Memory
from elva.errors import StorageError
from elva.records import Floats
from elva.storage import models_folder, write_atomic

STATES = FULL_WINDOW * STATES_A_SECOND
BEGINS = 60  # the first state after the babble
_POOLED = 15  # states that are averaged into one
_VERSION = 2  # of the files that are kept. Raise it when the babble, pooling or rounding changes


class Silence:
    """That of `encoder`, whose model is in `folder`. `spectrum` pads a clip to so many states."""

    def __init__(
        self, encoder: Encoder, folder: Path, spectrum: Callable[[Floats, int], Floats]
    ) -> None:
        kept = models_folder() / f"silence-{hub.revision_of(str(folder))}-{_VERSION}.safetensors"
        try:
            layers = safetensors.numpy.load_file(kept)["layers"]
        except (OSError, safetensors.SafetensorError):
            # More threads round it differently, and every later run would inherit that.
            with threadpoolctl.threadpool_limits(1, "blas"):
                babble = spectrum(_babble(), STATES)
            memories = encoder(babble, itertools.repeat(None))
            layers = np.array([[_pooled(m.keys), _pooled(m.values)] for m in memories])
            with contextlib.suppress(StorageError):  # a shared models folder may be read-only
                write_atomic(kept, safetensors.numpy.save({"layers": layers}))
        self._layers = [Memory(keys, values, math.log(_POOLED)) for keys, values in layers]

    def after(self, states: int) -> list[Memory]:
        """Each layer's silence from the end of a clip of that many `states`."""
        skipped = -((BEGINS - states) // _POOLED)
        return [layer[skipped:] for layer in self._layers]


def _pooled(by_head: Floats) -> Floats:
    heads, _, width = by_head.shape
    return np.asarray(by_head[:, BEGINS:].reshape(heads, -1, _POOLED, width).mean(2))


def _babble() -> Floats:
    """Three syllables of a child's pitch, with two wandering formants."""
    time = np.arange(RATE) / RATE
    turns = 2 * np.pi * time
    phase = 2 * np.pi * np.cumsum(220 + 40 * np.sin(1.3 * turns)) / RATE
    first, second = 550 + 250 * np.sin(2.1 * turns), 1600 + 600 * np.sin(3.3 * turns + 1)
    harmonics = np.arange(1, 20)[:, None]
    low, high = (220 * harmonics - first) / 150, (220 * harmonics - second) / 200
    gains = np.exp(-(low**2)) + 0.5 * np.exp(-(high**2)) + 0.02
    voice = (np.sin(harmonics * phase) * gains).sum(0) * np.sin(1.5 * turns) ** 2
    hiss = 0.003 * np.random.default_rng(0).normal(size=RATE)
    return levelled((voice + hiss).astype(np.float32))
