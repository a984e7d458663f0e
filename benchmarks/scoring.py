"""The default recipe against raters: unseen children, unseen words, and sample answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table
from elva.intake.responses import read_responses
from elva.intake.word_lists import load_items
from elva.pipelines.score import REVIEW_BELOW
from elva.pipelines.stages import DetectDontKnow
from elva.scoring.vocabulary.answers import Judgement
from elva.training.splits import fold_numbers
from elva.training.vocabulary.evaluation import summary
from elva.training.vocabulary.ratings import Rating, read_ratings
from elva.training.vocabulary.recipes import Recipe, assign_folds, cross_validate
from elva.words.items import Sample

Pairs = list[tuple[Rating, Judgement]]
_TASKS = ("definition", "sentence")


def _of(pairs: Pairs, task: str, language: str) -> Pairs:
    return [(r, j) for r, j in pairs if (r.answer.task, r.language) == (task, language)]


def dont_know(table: Path) -> None:
    triaged = DetectDontKnow(load_items())(read_responses(table))
    credited = [r for r in triaged if r.extra["score"] != "0"]
    lost = sum(r.status in ("DK", "NR") for r in credited)
    print(f"Answers with credit that became DK or NR: {lost} of {len(credited)}\n")


def children_held_out(ratings: Sequence[Rating]) -> None:
    judged = cross_validate(Recipe().fit, ratings, assign_folds(ratings, "child", 10))
    pairs = list(zip(ratings, judged, strict=True))
    rows = []
    for language in ("en", "es"):
        for task in _TASKS:
            f = summary(group := _of(pairs, task, language))
            interval = f"{f['qwk_low']:.2f}-{f['qwk_high']:.2f}"
            unsure = f"{np.mean([j.confidence < REVIEW_BELOW for _, j in group]):.0%}"
            figures = f["exact"], f["smd"], f["ece"], f["qwk_after_review"]
            rows.append([f"{language} {task}", f["n"], f["qwk"], interval, *figures, unsure])
    headings = ["", "Answers", "QWK", "95%", "Exact", "SMD", "ECE", "QWK, 20% reviewed", "Unsure"]
    print_table(headings, rows)


def with_samples(held: Sequence[Rating], donors: Sequence[Rating], count: int) -> list[Rating]:
    """Give each item up to `count` of the donors' answers for each task and score."""
    pools: dict[tuple[str, str, int], list[Sample]] = defaultdict(list)
    for index in np.random.default_rng(0).permutation(len(donors)):
        answer, score = donors[index].answer, donors[index].score
        pools[answer.item.word, answer.task, score].append(Sample(answer.task, answer.text, score))
    samples: dict[str, list[Sample]] = defaultdict(list)
    for (word, _, _), pool in pools.items():
        samples[word] += pool[:count]
    return [
        replace(
            r,
            answer=replace(
                r.answer, item=replace(r.answer.item, samples=tuple(samples[r.answer.item.word]))
            ),
        )
        for r in held
    ]


def words_held_out(ratings: Sequence[Rating], folds: int) -> None:
    """Samples come from one half of the children, are tested on the other, and then the reverse."""
    by_word = assign_folds(ratings, "word", folds)
    results: dict[str, Pairs] = defaultdict(list)
    for fold in range(folds):
        scorer = Recipe().fit([r for r, f in zip(ratings, by_word, strict=True) if f != fold])
        held = [
            r for r, f in zip(ratings, by_word, strict=True) if f == fold and r.language == "en"
        ]
        side = fold_numbers([r.child for r in held], 2)
        halves = [[r for r, s in zip(held, side, strict=True) if s == n] for n in (0, 1)]
        bare = [
            replace(
                r.answer.item, definitions=r.answer.item.definitions[:1], examples=(), spanish=()
            )
            for r in held
        ]
        trials = {
            "One definition only": [
                replace(r, answer=replace(r.answer, item=i))
                for r, i in zip(held, bare, strict=True)
            ]
        }
        for count in (0, 3, 10):
            name = f"Definitions and an example, {count} samples a score"
            trials[name] = with_samples(halves[0], halves[1], count) + with_samples(
                halves[1], halves[0], count
            )
        for name, tested in trials.items():
            results[name] += zip(tested, scorer.judge([r.answer for r in tested]), strict=True)
    rows = (
        [name, *(summary(_of(pairs, t, "en"))["qwk"] for t in _TASKS)]
        for name, pairs in results.items()
    )
    print_table([f"English, {folds} folds by word", "Definition QWK", "Sentence QWK"], rows)


@click.command()
@click.argument("table", type=DATA)
@click.option("--word-folds", default=8)
def main(table: Path, word_folds: int) -> None:
    """TABLE is the ELVA ratings, one answer a row."""
    ratings = read_ratings([table], load_items()).rated
    dont_know(table)
    children_held_out(ratings)
    words_held_out(ratings, word_folds)


if __name__ == "__main__":
    main()
