"""What the benchmarks share. Run each from the repository root: python -m benchmarks.NAME --help"""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from elva import files

DATA = click.Path(exists=True, path_type=Path)
ELVA = (sys.executable, "-m", "elva")


def read_csv(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(files.MAX_FILE_BYTES)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print("| " + " | ".join(headings) + " |\n|" + "---|" * len(headings))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()


def measure(command: Sequence[str | Path], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds taken, and the peak resident gigabytes of the process and its children together."""
    import psutil

    peak, start = 0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
        if process.returncode not in (0, 1):  # 1 is elva's "some rows have no score"
            log.seek(0)
            raise click.ClickException(log.read().decode()[-2000:])
    return time.perf_counter() - start, peak / 1e9
