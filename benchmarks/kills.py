"""Kill a gradebook's writer at random moments, and look for all that it had acknowledged."""

import itertools
import random
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from elva import Response
from elva.store.gradebook import Gradebook
from elva.store.runs import Run

CLASS = "Killed"
RUN_SIZE = 20


@dataclass(frozen=True)
class Damage:
    """What the kills did."""

    mid_write: int  # kills that left SQLite a journal to roll back
    acknowledged: int
    lost: int
    torn: int  # runs of which only some answers are there
    integrity: str


def kill_writers(folder: Path, kills: int, within: float = 0.2) -> Damage:
    """Kill `kills` writers to `folder`, each up to `within` seconds after it has got going."""
    book, chance = Gradebook.open(folder, create=True), random.Random(0)
    told: list[str] = []
    mid_write = 0
    for number in range(kills):
        command = [sys.executable, __file__, str(folder), str(number)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            assert writer.stdout
            told += [writer.stdout.readline() for _ in range(4)]  # one of each kind of change
            time.sleep(chance.uniform(0, within))
            if writer.poll() is not None:
                raise RuntimeError("The writer stopped by itself.")
            writer.kill()
            told += writer.stdout.readlines()
        mid_write += Path(f"{book.db.file}-journal").exists()
    runs = {given.name: book.rows(round_id=given.id) for given in book.rounds.all(CLASS)}
    stored = {
        *(f"run {name}" for name in runs),
        *(f"{d.kind} {d.reviewer}" for rows in runs.values() for r in rows for d in r.decisions),
        *(f"child {child.name}" for child in book.roster.children(CLASS)),
    }
    whole = [line.strip() for line in told if line.endswith("\n")]
    return Damage(
        mid_write,
        len(whole),
        sum(line not in stored for line in whole),
        sum(len(rows) != RUN_SIZE for rows in runs.values()),
        book.db.value("PRAGMA integrity_check"),
    )


def write_until_killed(folder: Path, writer: str) -> None:
    """Change `folder` without end, and print each change, named after `writer`, once it returns."""
    book = Gradebook.open(folder)
    for number in itertools.count():
        name = f"w{writer}n{number}"
        labels = {"classroom": CLASS, "wave": name, "word": "hero", "task": "definition"}
        answers = [
            Response(student=str(child), transcript=name, status="DK", **labels)  # type: ignore[arg-type]
            for child in range(RUN_SIZE)
        ]
        first, second, *_ = book.runs.store(Run(answers, {}, sources=(folder,)), add=True).rows
        print("run", name, flush=True)
        book.decisions.decide(first.id, name, "1")
        print("verdict", name, flush=True)
        book.decisions.correct(second.id, name, second.machine)
        print("edit", name, flush=True)
        book.roster.add(CLASS, name)
        print("child", name, flush=True)


if __name__ == "__main__":
    write_until_killed(Path(sys.argv[1]), sys.argv[2])
