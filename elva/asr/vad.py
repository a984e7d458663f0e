"""Voice activity: where in a recording someone speaks, and how sure that is."""

import functools
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from elva.asr.audio import RATE
from elva.records import Floats

FRAME = 512
FRAME_SECONDS = FRAME / RATE
SPEECH, DOUBT = 0.5, 0.3
PADDING = 0.25  # seconds kept on each side of speech
_EDGE = 0.2  # a lower bar for where speech, once found, begins and ends
_BLOCK = 60 * RATE // FRAME * FRAME
_LONGEST_CLIP = 20.0

Span = tuple[float, float]


class VoiceDetector(Protocol):
    """Any object that tells speech from other sound."""

    def probabilities(self, samples: Floats) -> Floats:
        """For each whole frame of levelled `samples`, how likely it is to be speech."""


@dataclass(frozen=True)
class Silero:
    """Silero's network, as faster-whisper ships it."""

    def probabilities(self, samples: Floats) -> Floats:
        """For each frame of `samples`, how likely it is to be speech."""
        context = 64
        padded = np.pad(samples, (context, 0))
        frames = np.lib.stride_tricks.sliding_window_view(padded, context + FRAME)[::FRAME]
        state = np.zeros((1, 1, 128), np.float32)
        inputs = {"input": np.ascontiguousarray(frames), "h": state, "c": state}
        return np.asarray(_silero().run(None, inputs)[0]).ravel()


@dataclass(frozen=True)
class WebRtc:
    """WebRTC's detector. `mode` runs from 0 to 3, where it is least ready to hear speech."""

    mode: int = 2

    def probabilities(self, samples: Floats) -> Floats:
        """Around each frame of `samples`, the share of yeses in a third of a second."""
        import webrtcvad

        detector = webrtcvad.Vad(self.mode)
        frames = (samples * 32767).astype("<i2").reshape(-1, FRAME)[:, :480]
        votes = np.array([detector.is_speech(frame.tobytes(), RATE) for frame in frames], float)
        # It takes any steady noise for speech once levelled, so a frame must also stand out.
        loudness = frames.std(1)
        votes *= loudness > 2 * np.percentile(loudness, 10)
        return np.convolve(votes, np.ones(11) / 11)[5:-5]


DETECTORS: dict[str, VoiceDetector] = {"silero": Silero(), "webrtc": WebRtc()}


@functools.cache
def _silero() -> Any:
    import onnxruntime

    # Importing faster_whisper would load CTranslate2, which must stay out of torch's process.
    package = importlib.util.find_spec("faster_whisper")
    assert package and package.origin
    onnxruntime.disable_telemetry_events()  # for Windows' own tracing, which has no variable
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    model = Path(package.origin).parent / "assets" / "silero_vad_v6.onnx"
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def levelled(samples: Floats) -> Floats:
    """`samples` in whole frames, centred, with the loudest quarter second at a speaking level."""
    centred = np.pad(samples - samples.mean(), (0, -len(samples) % FRAME))
    loudness = np.sort(centred.reshape(-1, FRAME).std(1))[-8:][0]
    return np.asarray((centred * (0.1 / max(loudness, 1e-4))).clip(-1, 1), np.float32)


@dataclass(frozen=True)
class Activity:
    """A recording's `probabilities` of speech, one a frame."""

    probabilities: Floats

    @classmethod
    def of(cls, samples: Floats, detector: VoiceDetector) -> "Activity":
        """What `detector` finds in `samples`, levelled a minute at a time."""
        blocks = (samples[start : start + _BLOCK] for start in range(0, len(samples), _BLOCK))
        return cls(np.concatenate([detector.probabilities(levelled(block)) for block in blocks]))

    def peak(self, span: Span | None = None) -> float:
        """The highest probability in `span`, or in the whole recording."""
        return float(self.probabilities[_frames(span) if span else slice(None)].max())

    def spans(self, pause: float) -> list[Span]:
        """Stretches of possible speech that are `pause` seconds or more apart."""
        edges = np.flatnonzero(np.diff(self.probabilities >= _EDGE, prepend=False, append=False))
        merged: list[Span] = []
        for start, end in (edges.reshape(-1, 2) * FRAME_SECONDS).tolist():
            if merged and start - merged[-1][1] < pause:
                start = merged.pop()[0]
            merged.append((start, end))
        return [part for span in merged if self.peak(span) >= DOUBT for part in self._short(span)]

    def _short(self, span: Span) -> Iterator[Span]:
        """Cut speech that is too long for one window, at the least speech-like moment."""
        start, end = span
        while end - start > _LONGEST_CLIP:
            search = _frames((start + _LONGEST_CLIP / 2, start + _LONGEST_CLIP - 1))
            cut = (search.start + int(self.probabilities[search].argmin())) * FRAME_SECONDS
            yield start, cut
            start = cut
        yield start, end


def _frames(span: Span) -> slice:
    return slice(round(span[0] / FRAME_SECONDS), round(span[1] / FRAME_SECONDS))


def excerpts(samples: Floats, spans: list[Span]) -> list[Floats]:
    """The `samples` of each of `spans`, padded no further than halfway to its neighbours."""
    middles = [(one[1] + two[0]) / 2 for one, two in zip(spans, spans[1:], strict=False)]
    limits = [0.0, *middles, len(samples) / RATE]
    return [
        samples[round(max(start - PADDING, low) * RATE) : round(min(end + PADDING, high) * RATE)]
        for (start, end), low, high in zip(spans, limits, limits[1:], strict=False)
    ]


def speech_clips(samples: Floats, activity: Activity) -> list[Floats]:
    """The speech that `activity` finds in `samples`, in as few clips as fit Whisper's window."""
    clips: list[list[Floats]] = []
    for piece in excerpts(samples, activity.spans(pause=1.0)):
        if not clips or sum(map(len, clips[-1])) + len(piece) > (_LONGEST_CLIP + 1) * RATE:
            clips.append([])
        clips[-1].append(piece)
    return [levelled(np.concatenate(pieces)) for pieces in clips]
