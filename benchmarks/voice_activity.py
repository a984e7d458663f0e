"""Compare the voice detectors on real children's speech and on synthetic noise."""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from scipy import signal

from benchmarks.common import DATA, print_table
from elva.asr import audio, vad
from elva.records import Floats, Recording


def noises(count: int, generator: np.random.Generator) -> Iterator[Floats]:
    """Fans, hum, knocks and beeps in turn, four seconds each."""
    time = np.arange(4 * audio.RATE) / audio.RATE
    for number in range(count):
        hiss = generator.normal(size=len(time))
        onset = time - generator.uniform(0.5, 3)
        fan = signal.lfilter([0.01], [1, -generator.uniform(0, 0.98)], hiss)
        hum = 0.03 * signal.sawtooth(2 * np.pi * generator.choice([50, 60, 120]) * time)
        knock = (onset > 0) * np.exp(-np.abs(onset) * generator.uniform(10, 200)) * 20 * fan
        beep = 0.2 * np.sin(2 * np.pi * generator.uniform(400, 2000) * time) * (np.abs(onset) < 0.2)
        yield (fan, hum, knock, beep)[number % 4] + 0.001 * hiss


def brief_and_quiet(samples: Floats, generator: np.random.Generator) -> Floats:
    """The loudest 0.4 s, about one word, 30 dB down in four seconds of room noise."""
    size = int(0.4 * audio.RATE)
    energy = np.cumsum(samples.astype(float) ** 2)
    start = int((energy[size:] - energy[:-size]).argmax())
    room = generator.normal(0, 3e-4, 4 * audio.RATE)
    room[audio.RATE : audio.RATE + size] += (
        samples[start : start + size] / np.abs(samples).max() / 30
    )
    return room


@click.command()
@click.argument("folder", type=DATA)
def main(folder: Path) -> None:
    """FOLDER holds WAV recordings that all have speech."""
    generator = np.random.default_rng(0)
    speech = [audio.load(Recording(str(path))).samples for path in sorted(folder.glob("*.wav"))]
    sets = {
        "Children reading": speech,
        "One quiet word": [brief_and_quiet(samples, generator) for samples in speech],
        "Noise only": list(noises(len(speech), generator)),
    }
    rows = []
    for name, detector in vad.DETECTORS.items():
        for kind, clips in sets.items():
            peaks = [vad.Activity.of(clip, detector).peak() for clip in clips]
            rows.append(
                [name, kind, *np.bincount(np.digitize(peaks, [vad.DOUBT, vad.SPEECH]), minlength=3)]
            )
    print_table(["Detector", "Clips", "NR", "To review", "Speech"], rows)


if __name__ == "__main__":
    main()
