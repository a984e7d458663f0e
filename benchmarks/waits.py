"""How long a teacher waits in the app: for its start, a correction, and learning from a decision.

The class is made up, and gives the bank's model-written definitions of one unrated word.
"""

import os
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from benchmarks.common import ELVA, print_table
from benchmarks.gradebook import CLASS_SIZE, timed
from elva import Response, hub, parse_items
from elva.reports.folder import ResultsFolder
from elva.scoring.encoder import Encoder
from elva.storage import models_folder
from elva.web.workspace import Workspace

_WORD, _TIMES = "habitat", 10


def with_a_scored_class(folder: Path) -> Workspace:
    space, items = Workspace(ResultsFolder(folder), "tester"), parse_items(_WORD)
    written = [sample.text for sample in items[_WORD].written if sample.task == "definition"]
    texts = [f"{opening} {text}" for opening in ("I think", "maybe") for text in written]
    space.book.roster.add_class("Sample class")
    given = space.book.rounds.create("Sample class", "Week 1", items)
    for number, text in enumerate(texts[:CLASS_SIZE]):
        child = space.book.roster.add("Sample class", f"Sample {number}")
        answer = Response(word=_WORD, task="definition", transcript=text)
        space.book.answers.add(given.id, child.id, answer)
    space.scoring.wake()
    space.scoring.wait(3600)
    return space


def first_page(folder: Path) -> None:
    command = [*ELVA, "app", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        try:
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            browser.open(server.stdout.readline().decode().strip()).read()
        finally:
            server.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "gradebook")
        os.environ |= {"ELVA_MODELS": str(models_folder()), "ELVA_HOME": f"{temporary}/home"}
        space, numbers = with_a_scored_class(folder), range(_TIMES)
        rows, plain = space.book.rows(), Encoder(hub.NLI_BASE, ("logits",))
        plain.embed([("load", "the model")])

        def decide(number: int) -> None:
            space.book.decisions.decide(rows[number].id, "tester", str(number % 3))
            if not space.models.learn(rows[number]):
                raise RuntimeError("The decision changed no other answer.")

        def said(number: int) -> str:
            return f"the place where {number} frogs live and find their food"

        steps = {
            "Learn from a decision, for the whole class": decide,
            "Rescore a correction": lambda n: space.models.correct(rows[-1], said(n)),
            "Peer: the plain cross-encoder, on one answer": lambda n: plain.embed(
                [(said(n), "where an animal lives")]
            ),
        }
        found = {name: timed(step, numbers) for name, step in steps.items()}
        space.close()
        found["Start the app, to its first page"] = timed(first_page, [folder] * _TIMES)
        bare = [sys.executable, "-c", "import flask"]
        found["Peer: start Python and import Flask"] = timed(subprocess.check_call, [bare] * _TIMES)
    print_table(
        ["Step", "Median ms", "Slowest ms"],
        ([name, round(median), round(slowest)] for name, (median, slowest, _) in found.items()),
    )


if __name__ == "__main__":
    main()
