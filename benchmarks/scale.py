"""Time and peak memory of `elva score` on a class's clips and on ten times as many."""

import tempfile
from pathlib import Path

import click
import numpy as np
import soundfile

from benchmarks.common import DATA, ELVA, measure, print_table
from benchmarks.speed import cold_environment, write_manifest


def run(sources: list[Path], count: int, asr: str) -> tuple[float, float]:
    generator = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        copies = [scratch / f"{number}.wav" for number in range(count)]
        for number, copy in enumerate(copies):
            samples, rate = soundfile.read(sources[number % len(sources)])
            # Faint noise makes every copy new to the transcript cache.
            soundfile.write(copy, samples + generator.normal(0, 1e-4, samples.shape), rate)
        write_manifest(scratch / "manifest.csv", copies)
        command = [*ELVA, "score", temporary, "--asr", asr, "--out", str(scratch / "out")]
        return measure(command, cold_environment(scratch))


@click.command()
@click.argument("folder", type=DATA)
@click.option("--clips", multiple=True, default=(750, 7500))
@click.option("--asr", default="tiny")
def main(folder: Path, clips: tuple[int, ...], asr: str) -> None:
    """FOLDER holds WAV recordings, which are repeated to make up the numbers."""
    sources = sorted(folder.glob("*.wav"))
    results = ((count, *run(sources, count, asr)) for count in clips)
    print_table(
        ["Clips", "Seconds", "Seconds a clip", "Peak GB"],
        ([n, round(s), s / n, gb] for n, s, gb in results),
    )


if __name__ == "__main__":
    main()
