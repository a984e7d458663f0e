"""How many answers land on the right item in synthetic two-voice sessions with noise."""

import tempfile
from collections import Counter
from pathlib import Path

import click
import numpy as np
import soundfile

from benchmarks.common import DATA
from benchmarks.synthetic import in_a_room, silence, speak
from elva import Recording, load_items, read_responses
from elva.asr.audio import RATE
from elva.pipelines.job import ScoringJob
from elva.pipelines.presets import scoring_pipeline
from elva.records import Floats
from elva.training.vocabulary.ratings import read_ratings

QUESTIONS = {
    "definition": [
        "What does {} mean?",
        "Tell me what {} means.",
        "Can you tell me what the word {} means?",
        "The next word is {}. What does it mean?",
    ],
    "sentence": [
        "Use {} in a sentence.",
        "Can you use the word {} in a sentence?",
        "Now make a sentence with the word {}.",
    ],
}
Item = tuple[str, str]


def record_session(
    answers: dict[Item, list[str]],
    count: int,
    examiner: str,
    child: str,
    generator: np.random.Generator,
) -> tuple[Floats, dict[Item, float | None]]:
    """A session, and for each item asked the middle of its answer, or None for no response."""
    parts: list[Floats] = []
    truth: dict[Item, float | None] = {}

    def say(text: str, by_child: bool, pause: tuple[float, float]) -> float:
        sound = 0.5 * speak(text, child, 1.2) if by_child else speak(text, examiner)
        middle = 0.4 + (sum(map(len, parts)) + len(sound) / 2) / RATE
        parts.extend([sound, silence(generator.uniform(*pause))])
        return middle

    for index in generator.permutation(len(answers))[:count]:
        word, task = item = list(answers)[index]
        for _ in range(1 + (generator.random() < 0.1)):
            say(generator.choice(QUESTIONS[task]).format(word), False, (0.4, 1.5))
        kind = generator.choice(["answer", "echo", "DK", "NR"], p=[0.65, 0.1, 0.15, 0.1])
        if kind == "echo":
            say(f"{word}?", True, (0.5, 1.2))
        if kind == "NR":
            parts.append(silence(3))
            truth[item] = None
        else:
            text = "I don't know." if kind == "DK" else f"{generator.choice(answers[item])}."
            truth[item] = say(text, True, (0.5, 1.5))
        if generator.random() < 0.3:
            say(
                generator.choice(["Good job.", "Okay.", "Very good, thank you."]), False, (0.4, 1.0)
            )
    return in_a_room(parts, generator, noise=0.004), truth


@click.command()
@click.argument("table", type=DATA)
@click.option("--children", default=4)
@click.option("--items", "count", default=30)
@click.option("--asr", default="small")
@click.option("--seed", default=0)
def main(table: Path, children: int, count: int, asr: str, seed: int) -> None:
    """TABLE is the ELVA ratings, whose English answers the synthetic children speak."""
    items, generator = load_items(), np.random.default_rng(seed)
    answers: dict[Item, list[str]] = {}
    for rating in read_ratings([table], items).rated:
        if rating.language == "en":
            answers.setdefault((rating.answer.item.word, rating.answer.task), []).append(
                rating.answer.plain
            )
    truths = {}
    with tempfile.TemporaryDirectory() as folder:
        for number in range(children):
            examiner, child = (("john", "linda"), ("linda", "john"), ("linda", "linda"))[number % 3]
            samples, truths[str(number)] = record_session(
                answers, count, examiner, child, generator
            )
            soundfile.write(Path(folder) / f"{number}.wav", samples, RATE)
        found = ScoringJob(scoring_pipeline(items, asr=asr, sessions=True)).run(
            read_responses(folder)
        )
    tally = Counter[str]()
    for student, truth in truths.items():
        for item, middle in truth.items():
            rows = [r for r in found if (r.student, r.word, r.task) == (student, *item)]
            span = rows[0].audio if len(rows) == 1 else None
            right = isinstance(span, Recording) and (
                rows[0].status == "NR"
                if middle is None
                else rows[0].status != "NR" and (span.start or 0) < middle < (span.end or 0)
            )
            unnoticed = any(not row.needs_review for row in rows)
            tally[
                "right" if right else "wrong and not flagged" if unnoticed else "missing or flagged"
            ] += 1
            if not right:
                print(f"  {student} {item}: {[(r.status, r.transcript) for r in rows]}")
    extra = [r for r in found if (r.word, r.task) not in truths[r.student]]
    print(f"{dict(tally)}: {tally['right'] / tally.total():.1%} on the right item")
    print(f"Rows for items not asked: {len(extra)}, {sum(r.needs_review for r in extra)} flagged")
    for row in extra:
        print(f"  {row.student} {row.word} {row.task}: {row.transcript} {row.reasons}")


if __name__ == "__main__":
    main()
