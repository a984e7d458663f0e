"""Gradebooks filled without a model: an answer scores a point for every two words, up to 2."""

from dataclasses import replace
from pathlib import Path

from support import HEADER, write_table

from elva import Recording, Response, Stage, load_items, read_responses
from elva.reports.folder import ResultsFolder
from elva.store.runs import Run

ANA = [("01", "hero", "def", "someone brave"), ("01", "erupt", "def", "lava comes out fast")]
BEN = [("02", "hero", "def", "a man with a cape"), ("02", "erupt", "def", "DK")]
OTHERS = [("01", "hero", "def", "someone brave"), ("01", "erupt", "def", "a noisy hill")]


class CountWords(Stage):
    def process(self, records):
        return [self._scored(r) if not r.status else r for r in records]

    def _scored(self, record):
        if record.text == "DK":
            return replace(record, status="DK")
        score = min(2, len(record.text.split()) // 2)
        return replace(record, status="scored", machine_score=score, scored_by="word count")


def store(responses, *sources, add=False, out="out", items=None):
    folder = ResultsFolder(Path(out))
    paths = tuple(Path(source).resolve() for source in sources)
    outcome = folder.save(Run(CountWords()(responses), items or load_items(), sources=paths), add)
    folder.refresh()
    return outcome


def score(path, rows=None, *, add=False, out="out", header=HEADER, **labels):
    """As `elva score path`, having written `rows` there. Only `labels` name the class and wave."""
    if rows is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_table(path, header, *rows)
    read = [replace(r, **{"classroom": "", "wave": ""} | labels) for r in read_responses(path)]
    return store(read, path, add=add, out=out)


def spoken(student, word, sound, **fields):
    heard = {"file": f"{sound}.wav", "audio": Recording(str(Path(f"{sound}.wav").resolve()))}
    said = {"audio_digest": sound, "transcript": f"the {sound} words", "task": "definition"}
    return Response(student=student, word=word, **heard | said | fields)


def book(out="out"):
    return ResultsFolder(Path(out)).book


def row(student, word, classroom=None, wave=None, out="out"):
    (found,) = (
        r
        for r in book(out).rows(classroom)
        if (r.machine.student, r.machine.word) == (student, word) and wave in (None, r.round_name)
    )
    return found


def decide(student, word, verdict, reviewer="tester", **where):
    return book().decisions.decide(row(student, word, **where).id, reviewer, verdict)


def decided(out="out"):
    return [
        (r.classroom, r.machine.student, r.round_name, r.machine.word, r.decision.verdict)
        for r in book(out).rows()
        if r.decision
    ]


def children(out="out"):
    return sorted({(r.classroom, r.machine.student) for r in book(out).rows()})
