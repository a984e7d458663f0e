"""Saving a decision and writing a class report in a district's gradebook, and killing its writer.

The answers are made up and already scored, so no model runs.
"""

import contextlib
import os
import random
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.common import print_table
from benchmarks.kills import kill_writers
from elva import Response, load_items
from elva.reports.folder import ResultsFolder
from elva.store.runs import Run
from elva.web.app import create_app
from elva.web.workspace import Workspace
from elva.words.items import ItemBank

CLASS_SIZE, WORDS = 25, 10
DATES = ("2025-09-15", "2025-11-17", "2026-01-19", "2026-03-16", "2026-05-18")
_SAID = "a person who helps when something big comes out of the very old ground".split()
_CLASS_QUERY = """
    SELECT c.name, r.name, a.word, a.task, s.response FROM classes k
    JOIN rounds r ON r.class_id = k.id JOIN answers a ON a.round_id = r.id
    JOIN children c ON c.id = a.child_id JOIN scores s ON s.id = a.score_id WHERE k.name = ?
"""


def made_up(room: str, dates: Sequence[str], items: ItemBank, place: Path) -> Run:
    """One class's answers to both tasks on every word, in a round on each of `dates`."""
    chance = random.Random(f"{room} {dates}")
    responses = [
        Response(
            student=f"{child:02}",
            classroom=room,
            wave=date,
            date=date,
            word=word,
            task=task,
            transcript=" ".join(chance.choices(_SAID, k=7)),
            status="scored",
            language="en",
            machine_score=chance.randrange(3),
            confidence=round(chance.random(), 3),
        )
        for date in dates
        for child in range(1, CLASS_SIZE + 1)
        for word in items
        for task in ("definition", "sentence")
    ]
    source = place / f"{room} {dates[0]}.csv"
    source.touch()
    return Run(responses, items, sources=(source,))


def timed(work: Callable[[Any], object], cases: Sequence[Any]) -> list[float]:
    """The median and the slowest milliseconds that `work` takes over `cases`, and its mean CPU."""
    seconds, cpu = [], time.process_time()
    for case in cases:
        start = time.perf_counter()
        work(case)
        seconds.append(time.perf_counter() - start)
    cpu = (time.process_time() - cpu) / len(cases)
    return [round(1000 * s, 1) for s in (statistics.median(seconds), max(seconds), cpu)]


def decisions(folder: ResultsFolder, rooms: Sequence[str]) -> list[list[Any]]:
    """Verdicts on answers of `rooms`, and inserts that are as durable in an empty file."""
    book, chance = folder.book, random.Random(0)
    answers = [row.id for room in rooms for row in chance.sample(book.rows(room), 40)]
    direct, posted = answers[::2], answers[1::2]
    bare_file = folder.path.with_name("bare.sqlite")
    with contextlib.closing(sqlite3.connect(bare_file, isolation_level=None)) as bare:
        bare.executescript(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; CREATE TABLE log (answer, verdict)"
        )
        peer = timed(lambda key: bare.execute("INSERT INTO log VALUES (?, '1')", [key]), direct)
    ours = timed(lambda key: book.decisions.decide(key, "tester", "1"), direct)
    book.update_settings(learning=False)  # it follows a save in the background, and needs a model
    space = Workspace(folder, "tester")
    client = create_app(space, "key").test_client()

    def post(key: str) -> None:
        body = {"id": key, "verdict": "1"}
        reply = client.post("/api/decide?token=key", json=body, base_url="http://127.0.0.1:8123")
        if reply.status_code != 200:
            raise click.ClickException(reply.text)

    routed = timed(post, posted)
    if not folder.is_large():  # a small one's views are being written in the background
        space.publisher.finish()
    return [
        ["Save a decision, by the review's route", len(posted), *routed],
        ["Save a decision", len(direct), *ours],
        ["A bare SQLite insert", len(direct), *peer],
    ]


def reports(folder: ResultsFolder, rooms: Sequence[str]) -> list[list[Any]]:
    """The report of each of `rooms`, written to disk, and a query that only fetches its rows."""
    ours = timed(folder.write_class_report, rooms)
    with contextlib.closing(sqlite3.connect(folder.book.db.file)) as bare:
        peer = timed(lambda room: bare.execute(_CLASS_QUERY, [room]).fetchall(), rooms)
    return [["Write a class report", len(rooms), *ours], ["A bare query", len(rooms), *peer]]


@click.command()
@click.option("--children", default=5_000, show_default=True, help="Each gives 100 answers.")
@click.option("--kills", default=30, show_default=True)
def main(children: int, kills: int) -> None:
    """It works in the temporary folder, so set TMPDIR to measure another disk."""
    items = dict(list(load_items().items())[:WORDS])
    rooms = [f"Room {number}" for number in range(max(1, children // CLASS_SIZE))]
    with tempfile.TemporaryDirectory() as temporary:
        place = Path(temporary).resolve()
        os.environ["ELVA_HOME"] = str(place / "home")
        folder = ResultsFolder(place / "results")
        book = folder.create()
        filling = timed(
            lambda room: book.runs.store(made_up(room, DATES, items, place), add=True), rooms
        )
        print(
            f"{len(book.roster.children()):,} children, {book.count():,} answers, "
            f"{book.db.file.stat().st_size / 1e6:.0f} MB\n"
        )
        some = random.Random(0).sample(rooms, min(10, len(rooms)))
        print_table(
            ["Step", "Times", "Median ms", "Slowest ms", "Mean CPU ms"],
            (
                [str(cell) for cell in row]
                for row in (
                    *decisions(folder, some),
                    *reports(folder, some),
                    ["Make and store a class's year", len(rooms), *filling],
                )
            ),
        )
        found = kill_writers(folder.path, kills)
        print_table(
            ["Kills", "In mid-write", "Acknowledged", "Lost", "Half stored", "Integrity check"],
            [[kills, found.mid_write, found.acknowledged, found.lost, found.torn, found.integrity]],
        )
        if found.lost or found.torn or found.integrity != "ok":
            raise click.ClickException("A kill did damage.")


if __name__ == "__main__":
    main()
