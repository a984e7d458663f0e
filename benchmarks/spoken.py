"""How much agreement is lost when unseen children's answers are spoken by synthetic voices."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table
from benchmarks.synthetic import VOICES, in_a_room, speak
from elva import Pipeline, Response, Waveform, load_items, scoring_pipeline
from elva.asr.audio import RATE
from elva.doubts import OTHER_READING, kind_of
from elva.metrics import qwk
from elva.pipelines.job import ScoringJob
from elva.text import fold
from elva.training.vocabulary.ratings import Rating, read_ratings
from elva.training.vocabulary.recipes import Recipe, assign_folds

# The ratings have no accents, and without them espeak-ng stresses the wrong syllable.
ACCENTED = """niño niña niños señor mamá papá héroe superhéroe volcán científico
    científica científicos rígido rígida característica características medí midió analizó
    migró emigró había tenía día está estás presión también después difícil país pájaros pequeño"""


def with_accents(text: str) -> str:
    spelt = {fold(word): word for word in ACCENTED.split()}
    return " ".join(spelt.get(word, re.sub("ion$", "ión", word)) for word in text.split())


def score_both_ways(
    pipeline: Pipeline[Response], rated: Sequence[Rating], voices: Sequence[str]
) -> list[tuple[Rating, Response, Response]]:
    """Each of `rated`, scored as typed and as spoken."""
    generator, typed, spoken = np.random.default_rng(0), [], []
    for number, rating in enumerate(rated):
        answer = rating.answer
        text = with_accents(answer.plain) if rating.language == "es" else answer.plain
        sound = in_a_room([speak(f"{text}.", voices[number % len(voices)])], generator)
        asked = Response(student=str(number), word=answer.item.word, task=answer.task)
        typed.append(replace(asked, transcript=answer.text))
        spoken.append(replace(asked, audio=Waveform(sound, RATE)))
    job = ScoringJob(pipeline)
    return list(zip(rated, job.run(typed), job.run(spoken), strict=True))


def changes(scored: Sequence[tuple[Rating, Response, Response]]) -> list[int]:
    changed = [spoken for _, typed, spoken in scored if spoken.score != typed.score]
    kinds = [set(map(kind_of, spoken.reasons)) for spoken in changed]
    return [
        len(scored),
        sum(spoken.language != rating.language for rating, _, spoken in scored),
        sum(typed.needs_review for _, typed, _ in scored),
        sum(spoken.needs_review for _, _, spoken in scored),
        len(changed),
        kinds.count({OTHER_READING.kind}),
        kinds.count(set()),
    ]


def loss(scored: Sequence[tuple[Rating, Response, Response]]) -> list[float]:
    scores = [(r.score, t.score, s.score) for r, t, s in scored if s.score is not None]
    human, *machine = np.array(scores).T
    as_typed, as_spoken = (qwk(human, m) for m in machine)
    return [len(human), as_typed, as_spoken, as_typed - as_spoken]


@click.command()
@click.argument("table", type=DATA)
@click.option("--english", default=300, help="English answers to speak.")
@click.option("--spanish", default=100, help="Spanish answers to speak.")
@click.option("--asr", default="small")
@click.option("--shipped", is_flag=True, help="Use the built-in scorer, and so give no QWK.")
def main(table: Path, english: int, spanish: int, asr: str, shipped: bool) -> None:
    """TABLE is the ELVA ratings. The scorer is trained without the fifth of children who speak."""
    ratings = read_ratings([table], load_items()).rated
    folds = list(zip(ratings, assign_folds(ratings, "child", 5), strict=True))
    scorer = None
    if not shipped:
        scorer = Recipe("full", for_new_words=False).fit([r for r, fold in folds if fold])
    pipeline, generator = scoring_pipeline(model=scorer, asr=asr), np.random.default_rng(0)
    groups: dict[tuple[str, str], list[tuple[Rating, Response, Response]]] = {}
    for language, count, voices in (("en", english, list(VOICES)), ("es", spanish, ["spanish"])):
        unseen = [r for r, fold in folds if not fold and r.language == language]
        chosen = [unseen[i] for i in generator.permutation(len(unseen))[:count]]
        for each in score_both_ways(pipeline, chosen, voices):
            groups.setdefault((language, each[0].answer.task), []).append(each)
    flags = ["Flagged typed", "Flagged spoken", "Score changed", "Only a rival caught", "Unflagged"]
    print_table(
        ["Language", "Task", "Answers", "Wrong language", *flags],
        ([*name, *changes(scored)] for name, scored in sorted(groups.items())),
    )
    if not shipped:
        print_table(
            ["Language", "Task", "Answers", "QWK typed", "QWK spoken", "Loss"],
            ([*name, *loss(scored)] for name, scored in sorted(groups.items())),
        )


if __name__ == "__main__":
    main()
