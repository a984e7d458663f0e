"""How much agreement is lost when unseen children's answers are spoken by synthetic voices."""

import re
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table
from benchmarks.synthetic import VOICES, in_a_room, speak
from elva import Response, Waveform, load_items, scoring_pipeline
from elva.asr.audio import RATE
from elva.metrics import qwk
from elva.text import fold
from elva.training.vocabulary.ratings import read_ratings
from elva.training.vocabulary.recipes import Recipe, assign_folds

# The ratings have no accents, and without them espeak-ng stresses the wrong syllable.
ACCENTED = """niño niña niños señor mamá papá héroe superhéroe volcán científico
    científica científicos rígido rígida característica características medí midió analizó
    migró emigró había tenía día está estás presión también después difícil país pájaros pequeño"""


def with_accents(text: str) -> str:
    spelt = {fold(word): word for word in ACCENTED.split()}
    return " ".join(spelt.get(word, re.sub("ion$", "ión", word)) for word in text.split())


@click.command()
@click.argument("table", type=DATA)
@click.option("--english", default=300, help="English answers to speak.")
@click.option("--spanish", default=100, help="Spanish answers to speak.")
@click.option("--asr", default="small")
def main(table: Path, english: int, spanish: int, asr: str) -> None:
    """TABLE is the ELVA ratings. The scorer is trained without a fifth of the children."""
    ratings = read_ratings([table], load_items()).rated
    folds = assign_folds(ratings, "child", 5)
    generator, rows = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as model:
        training = [r for r, f in zip(ratings, folds, strict=True) if f]
        Recipe("full", for_new_words=False).fit(training).bundle().save(Path(model))
        pipeline = scoring_pipeline(model=model, asr=asr)
        for language, count, voices in (
            ("en", english, list(VOICES)),
            ("es", spanish, ["spanish"]),
        ):
            if not count:
                continue
            unseen = [
                r for r, f in zip(ratings, folds, strict=True) if not f and r.language == language
            ]
            chosen = [unseen[i] for i in generator.permutation(len(unseen))[:count]]
            typed, spoken = [], []
            for number, answer in enumerate(rating.answer for rating in chosen):
                text = with_accents(answer.plain) if language == "es" else answer.plain
                sound = in_a_room([speak(f"{text}.", voices[number % len(voices)])], generator)
                typed.append(
                    Response(word=answer.item.word, task=answer.task, transcript=answer.text)
                )
                spoken.append(
                    Response(word=answer.item.word, task=answer.task, audio=Waveform(sound, RATE))
                )
            heard = list(pipeline.run(spoken))
            pairs = zip(chosen, pipeline.run(typed), heard, strict=True)
            scores = [
                (r.answer.task, r.score, t.score, h.score)
                for r, t, h in pairs
                if h.score is not None
            ]
            for task in ("both", "definition", "sentence"):
                human, *machine = np.array([s[1:] for s in scores if task in ("both", s[0])]).T
                as_typed, as_spoken = (qwk(human, m) for m in machine)
                rows.append([language, task, len(human), as_typed, as_spoken, as_typed - as_spoken])
            right = sum(h.language == language for h in heard)
            flagged, failed = sum(h.needs_review for h in heard), len(heard) - len(scores)
            print(
                f"{language}: of {len(heard)}, {right} in the right language, "
                f"{flagged} flagged, {failed} failed"
            )
    print_table(["Language", "Task", "Answers", "QWK typed", "QWK spoken", "Loss"], rows)


if __name__ == "__main__":
    main()
