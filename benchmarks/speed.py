"""The whole of `elva score` beside faster-whisper's `transcribe`: time, word error and memory."""

import itertools
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.common import DATA, ELVA, measure, print_table, read_csv
from benchmarks.recordings import word_error
from elva import load_items
from elva.asr.whisper.conversion import converted
from elva.records import TASKS
from elva.storage import models_folder
from elva.tables import write_csv


def cold_environment(scratch: Path) -> dict[str, str]:
    """Models are on disk, and the transcript and embedding caches are empty."""
    return os.environ | {"ELVA_MODELS": str(models_folder()), "ELVA_HOME": str(scratch / "home")}


def write_manifest(path: Path, recordings: Sequence[Path]) -> None:
    """Give each recording an item, so that the scorer does its full work."""
    items = itertools.cycle(itertools.product(list(load_items())[:15], TASKS))
    rows = [
        {"file": str(file.resolve()), "student": f"{number // 30:03}", "word": word, "task": task}
        for number, (file, (word, task)) in enumerate(zip(recordings, items, strict=False))
    ]
    write_csv(path, list(rows[0]), rows)


def error_of(truth: dict[str, str], heard: dict[str, str]) -> str:
    return word_error(list(truth.values()), [heard[file] for file in truth])


@click.command()
@click.argument("folder", type=DATA)
@click.option("--asr", default="small")
@click.option("--peer", "kept", type=click.Path(path_type=Path), help="Keep the plain transcripts.")
def main(folder: Path, asr: str, kept: Path | None) -> None:
    """FOLDER holds recordings, and transcripts.csv with `file` and `text`."""
    truth = {row["file"]: row["text"] for row in read_csv(folder / "transcripts.csv")}
    recordings, model = [folder / name for name in truth], converted(asr)
    runs = {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        environment = cold_environment(scratch)
        write_manifest(scratch / "manifest.csv", recordings)
        for setting in ("plain", "fastest"):
            peer = [sys.executable, "-m", "benchmarks.peer", str(model), setting]
            cost = measure([*peer, scratch / "heard.json", *recordings], environment)
            heard = json.loads((scratch / "heard.json").read_text())
            if kept and setting == "plain":
                kept.write_text(json.dumps(heard))
            runs[f"faster-whisper, {setting}"] = (*cost, heard)
            click.echo(f"{setting}: {cost[0]:.0f} s, {error_of(truth, heard)}", err=True)
        score = [*ELVA, "score", str(scratch / "manifest.csv"), "--asr", asr, "--out", temporary]
        for name in ("elva score", "elva score, run again"):
            cost = measure(score, environment)
            rows = read_csv(scratch / "scores.csv")
            runs[name] = (*cost, {Path(row["file"]).name: row["transcript"] for row in rows})
    plain = runs["faster-whisper, plain"][0]
    print_table(
        ["", "Seconds", "Speed against plain", "Word error", "Peak GB"],
        (
            [name, f"{s:.1f}", f"{plain / s:.1f}×", error_of(truth, heard), f"{gb:.2f}"]
            for name, (s, gb, heard) in runs.items()
        ),
    )
    flagged = sum("hard to make out" in row["reason"] for row in rows)
    languages = sum(row["language"] == "es" for row in rows)
    print(
        f"Of {len(rows)}: {sum(r['status'] == 'NR' for r in rows)} NR, {languages} called Spanish, "
        f"{flagged} doubtful transcripts"
    )


if __name__ == "__main__":
    main()
