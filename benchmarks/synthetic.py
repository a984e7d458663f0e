"""Synthetic speech: Piper's adult English voices, and espeak-ng for Spanish."""

import functools
import io
import subprocess
from typing import Any

import numpy as np
import soundfile

from elva import hub
from elva.asr import audio
from elva.records import Floats, Waveform

VOICES = {
    "linda": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
}
LEAD_IN = 0.4  # seconds of room before and after the speech


@functools.cache
def _voice(name: str) -> Any:
    from piper import PiperVoice

    model, config = (
        hub.fetch_file("rhasspy/piper-voices", VOICES[name] + end) for end in ("", ".json")
    )
    return PiperVoice.load(model, config)


def speak(text: str, voice: str, pitch: float = 1.0) -> Floats:
    """`voice` is one of `VOICES` or `spanish`. A `pitch` above 1 makes it more like a child's."""
    if voice == "spanish":
        command = [
            "espeak-ng",
            "-v",
            "es-419",
            "-s",
            str(round(145 / pitch)),
            "--stdout",
            "--stdin",
        ]
        wav = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
        samples, rate = soundfile.read(io.BytesIO(wav), dtype="float32")
    else:
        from piper import SynthesisConfig

        chunks = list(_voice(voice).synthesize(text, SynthesisConfig(length_scale=pitch)))
        samples, rate = np.concatenate([c.audio_float_array for c in chunks]), chunks[0].sample_rate
    return 0.5 * audio.load(Waveform(samples, round(rate * pitch))).samples


def trimmed(sound: Floats) -> Floats:
    """`sound` without the silence at its ends."""
    audible = np.flatnonzero(np.abs(sound) > 0.02 * np.abs(sound).max())
    return sound[audible[0] : audible[-1] + 1]


def silence(seconds: float) -> Floats:
    return np.zeros(round(seconds * audio.RATE), np.float32)


def in_a_room(parts: list[Floats], generator: np.random.Generator, noise: float = 0.003) -> Floats:
    """The parts in a row, over hiss and mains hum."""
    samples = np.concatenate([silence(LEAD_IN), *parts, silence(LEAD_IN)])
    hum = np.sin(2 * np.pi * 60 * np.arange(len(samples)) / audio.RATE)
    return np.asarray(samples + noise * (generator.normal(size=len(samples)) + hum), np.float32)
