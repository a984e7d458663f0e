"""How many answers land on the right item, free of the examiner, in synthetic long recordings."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import soundfile

from benchmarks.common import DATA, print_table
from benchmarks.sittings import Phrasings, Question, Setting, Sitting
from elva import Recording, load_items
from elva.asr.audio import RATE
from elva.asr.vad import DETECTORS, Span
from elva.asr.whisper.model import Whisper
from elva.pipelines.sessions import CutSessions
from elva.pipelines.speech import Transcribe
from elva.pipelines.stages import DetectDontKnow, MatchItems
from elva.records import Response, Status
from elva.training.vocabulary.ratings import read_ratings
from elva.words import bank
from elva.words.items import ItemBank

SETTINGS = (
    Setting("Man and child", ("john", 1.0), ("linda", 1.2)),
    Setting("Gaps of 0.1-0.4 s", ("linda", 1.0), ("john", 1.25), gap=(0.1, 0.4)),
    Setting("One voice at two pitches", ("linda", 1.0), ("linda", 1.15)),
    Setting("A child alone", None, ("linda", 1.2)),
    Setting("Definitions first", ("john", 1.0), ("linda", 1.25), paired=False),
    Setting("Woman and child", ("linda", 1.0), ("john", 1.3)),
)
VERDICTS = RIGHT, FLAGGED, MISSING, UNNOTICED = "Right", "Wrong, flagged", "No row", "Not flagged"
_OVERLAP = 0.05  # seconds of the examiner that an answer's span may hold: less than a syllable


def material(
    table: Path | None, generator: np.random.Generator
) -> tuple[ItemBank, dict[Question, list[str]]]:
    """A word list, and the English answers that may be given to it."""
    answers: dict[Question, list[str]] = defaultdict(list)
    if table:
        items = load_items()
        for rating in read_ratings([table], items).rated:
            if rating.language == "en":
                answers[rating.answer.item.word, rating.answer.task].append(rating.answer.plain)
        return items, answers
    entries = [senses for senses in bank.entries() if senses[0].samples]
    drawn = (bank.as_item(entries[row]) for row in generator.permutation(len(entries))[:25])
    items = {item.word: item for item in drawn}
    for word, item in items.items():
        for sample in item.written:
            answers[word, sample.task].append(sample.text.rstrip("."))
    return items, answers


def verdict(rows: Sequence[Response], answer: Span | None, examiner: Sequence[Span]) -> str:
    """How an item's `rows` stand to the true span of its `answer`, which is None for silence."""
    if len(rows) == 1 and isinstance(audio := rows[0].audio, Recording):
        cut, status = (audio.start or 0, audio.end or 0), rows[0].status
        if answer is None:
            right = status == Status.NR
        else:
            whole = _shared(cut, answer) >= 0.8 * (answer[1] - answer[0])
            clean = sum(_shared(cut, span) for span in examiner) <= _OVERLAP
            right = whole and clean and status not in (Status.NR, Status.ERROR, Status.UNMATCHED)
        if right:
            return RIGHT
    # Two rows for one item are both sent to review when they are filed.
    return MISSING if not rows else FLAGGED if len(rows) > 1 or rows[0].reasons else UNNOTICED


def _shared(one: Span, other: Span) -> float:
    return max(0.0, min(one[1], other[1]) - max(one[0], other[0]))


def tally(sitting: Sitting, found: Sequence[Response]) -> Counter[str]:
    """The verdicts on one recording. What went wrong is shown on standard error."""
    counts = Counter[str]()
    for question, answer in sitting.answers.items():
        rows = [row for row in found if (row.word, row.task) == question]
        counts[result := verdict(rows, answer, sitting.examiner)] += 1
        counts["Right, flagged"] += result == RIGHT and rows[0].needs_review
        if result != RIGHT:
            heard = [(str(row.status), row.transcript) for row in rows]
            click.echo(f"{sitting.setting.name}, {question}: {result} {heard}", err=True)
    counts["Other rows"] = sum((row.word, row.task) not in sitting.answers for row in found)
    return counts


def report(counts: dict[str, Counter[str]]) -> None:
    """Print each setting's verdicts, and their total."""
    total = sum(counts.values(), Counter[str]())
    columns = (*VERDICTS, "Right, flagged", "Other rows")
    rows = [(name, *(each[c] for c in columns)) for name, each in (counts | {"All": total}).items()]
    print_table(("Recording", *columns), rows)
    asked = sum(total[name] for name in VERDICTS)
    print(f"{total[RIGHT]} of {asked} right: {total[RIGHT] / asked:.1%}")


@click.command()
@click.argument("table", type=DATA, required=False)
@click.option("--phrasings", type=DATA, default=Path(__file__).with_name("phrasings.toml"))
@click.option("--children", default=len(SETTINGS), help="Recordings, each in the next setting.")
@click.option("--items", "count", default=26, help="Answers in each: two for each word.")
@click.option("--asr", default="small")
@click.option("--seed", default=0)
def main(
    table: Path | None, phrasings: Path, children: int, count: int, asr: str, seed: int
) -> None:
    """TABLE is the ELVA ratings, whose English answers the synthetic children speak.

    Without it, they give the bank's model-written answers to 25 words drawn from the bank.
    """
    generator, lines = np.random.default_rng(seed), Phrasings.read(phrasings)
    items, answers = material(table, generator)
    settings = [
        s for s in SETTINGS if s.examiner or lines.alone_definition and lines.alone_sentence
    ]
    speech = Transcribe(Whisper(asr), DETECTORS["silero"], items=items)
    pipeline = CutSessions(items, speech) | MatchItems(items) | DetectDontKnow(items)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(children):
            sitting = Sitting(settings[number % len(settings)], lines, generator)
            path = Path(folder) / f"{number}.wav"
            soundfile.write(path, sitting.record(answers, count // 2), RATE)
            found = pipeline([Response(student=f"synthetic {number}", audio=Recording(str(path)))])
            counts[sitting.setting.name] += tally(sitting, found)
    report(counts)


if __name__ == "__main__":
    main()
