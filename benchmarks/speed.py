"""The whole of `elva score` beside its peers: time, word error and memory."""

import itertools
import json
import os
import random
import shutil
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
from elva.training.vocabulary.ratings import read_ratings

_SIZES = (100, 200)
_CLASS = 400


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


def write_class(path: Path, table: Path) -> None:
    """Real answers to eight words, all different, and none of them DK."""
    items = load_items()
    answers = {
        (r.answer.item.word, r.answer.task, r.answer.plain)
        for r in read_ratings([table], items).rated
        if r.language == "en" and r.answer.item.word in list(items)[:8]
    }
    rows = [
        {"student": f"{number:03}", "word": word, "task": task, "answer": text}
        for number, (word, task, text) in enumerate(
            random.Random(0).sample(sorted(answers), _CLASS)
        )
    ]
    write_csv(path, list(rows[0]), rows)


def score(source: Path, *options: str, checkout: Path | None = None) -> tuple[float, float]:
    """From empty caches, into `results` beside `source`. `checkout` is another elva's."""
    for stale in ("home", "results"):
        shutil.rmtree(source.parent / stale, ignore_errors=True)
    environment, command = cold_environment(source.parent), list(ELVA)
    if checkout:
        environment["PYTHONPATH"] = str(checkout.resolve())
        command.insert(1, "-P")
    out = source.parent / "results"
    return measure([*command, "score", source, "--out", out, *options], environment)


def recordings(folder: Path, scratch: Path, asr: str, cpp: Path | None, kept: Path | None) -> None:
    truth = {row["file"]: row["text"] for row in read_csv(folder / "transcripts.csv")}
    names, peers = list(truth)[: max(_SIZES)], {}
    for name, setting, weights in (
        ("faster-whisper, plain", "plain", converted(asr)),
        ("whisper.cpp, short window", "cpp", cpp),
    ):
        if weights:
            out = kept if kept and setting == "plain" else scratch / "heard.json"
            peer = [sys.executable, "-m", "benchmarks.peer", str(weights), setting, str(out)]
            _, peak = measure([*peer, *(folder / name for name in names)], dict(os.environ))
            peers[name] = json.loads(out.read_text()), peak
    for size in _SIZES:
        some = names[:size]
        write_manifest(scratch / "manifest.csv", [folder / name for name in some])
        own, peak = score(scratch / "manifest.csv", "--asr", asr)
        rows = read_csv(scratch / "results" / "scores.csv")
        runs = {
            name: (heard[some[-1]][1], gb, {file: heard[file][0] for file in some})
            for name, (heard, gb) in peers.items()
        }
        runs["elva score"] = own, peak, {Path(r["file"]).name: r["transcript"] for r in rows}
        texts = [truth[name] for name in some]
        print_table(
            [f"{len(some)} clips", "Seconds", "Against elva", "Word error", "Peak GB"],
            (
                [name, f"{s:.1f}", f"{s / own:.1f}×", error, f"{gb:.2f}"]
                for name, (s, gb, heard) in runs.items()
                for error in [word_error(texts, [heard[file] for file in some])]
            ),
        )
        print(
            f"{sum(row['status'] == 'NR' for row in rows)} NR, "
            f"{sum(row['language'] == 'es' for row in rows)} called Spanish, "
            f"{sum('hard to make out' in row['reason'] for row in rows)} hard to make out\n"
        )


def typed(table: Path, scratch: Path, releases: Sequence[Path]) -> None:
    write_class(scratch / "class.csv", table)
    runs = {release.name: score(scratch / "class.csv", checkout=release) for release in releases}
    runs["elva score"] = own = score(scratch / "class.csv")
    print_table(
        [f"{_CLASS} typed answers", "Seconds", "Against elva", "Peak GB"],
        ([name, f"{s:.1f}", f"{s / own[0]:.1f}×", f"{gb:.2f}"] for name, (s, gb) in runs.items()),
    )


@click.command()
@click.argument("folder", type=DATA, required=False)
@click.option("--asr", default="small")
@click.option("--cpp", type=DATA, help="The same model for whisper.cpp. Needs pywhispercpp.")
@click.option("--ratings", type=DATA, help="The ELVA ratings, for a typed class.")
@click.option("--release", "releases", type=DATA, multiple=True, help="Another elva's checkout.")
@click.option("--peer", "kept", type=click.Path(path_type=Path), help="Keep the plain transcripts.")
def main(
    folder: Path | None,
    asr: str,
    cpp: Path | None,
    ratings: Path | None,
    releases: tuple[Path, ...],
    kept: Path | None,
) -> None:
    """FOLDER holds 16 kHz recordings, and transcripts.csv with `file` and `text`.

    Score something with each elva first, so that every model is downloaded and prepared.
    """
    with tempfile.TemporaryDirectory() as scratch:
        if folder:
            recordings(folder, Path(scratch), asr, cpp, kept)
        if ratings:
            typed(ratings, Path(scratch), releases)


if __name__ == "__main__":
    main()
