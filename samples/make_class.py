"""Start a gradebook with a made-up class, unless there is one: `make_class.py FOLDER`.

Its answers are left for `elva app` to score. Sample F has yet to take the second round.
"""

import csv
import datetime
import sys
from pathlib import Path

from elva import Response, load_items
from elva.reports.folder import ResultsFolder

HERE = Path(__file__).parent
CLASS = "Sample class"
DAYS_AGO = {"Week 1": 14, "Week 3": 0}


def main(folder: Path) -> None:
    book = ResultsFolder(folder).create()
    if book.roster.classes():
        return
    with (HERE / "class.csv").open(encoding="utf-8", newline="") as stream:
        lines = list(csv.DictReader(stream))
    known = load_items()
    items = {line["word"]: known[line["word"]] for line in lines}
    with book.transaction():
        book.roster.add_class(CLASS)
        rounds = {}
        for name, days in DAYS_AGO.items():
            date = datetime.date.today() - datetime.timedelta(days)
            rounds[name] = book.rounds.create(CLASS, name, items, date.isoformat())
        for line in lines:
            sound = (HERE / line["file"]).read_bytes() if line["file"] else None
            answer = Response(
                word=line["word"],
                task=line["task"],
                transcript=line["response"] or None,
                audio=book.answers.save_recording(sound, ".wav") if sound else None,
            )
            child = book.roster.add(CLASS, line["student"])
            book.answers.add(rounds[line["round"]].id, child.id, answer)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
