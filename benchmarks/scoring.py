"""A recipe against raters: on unseen words, while it is reviewed, and on unseen children."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import scipy.stats

from benchmarks import classes
from benchmarks.classes import Scored
from benchmarks.common import DATA, print_table
from elva import Response, load_items, metrics, parse_items, read_responses, scoring_pipeline
from elva.pipelines.stages import DetectDontKnow
from elva.records import TASKS
from elva.scoring.vocabulary.answers import Scorer
from elva.scoring.vocabulary.ridge import RidgeScorer
from elva.training.vocabulary.ratings import Rating, read_ratings
from elva.training.vocabulary.recipes import Recipe, assign_folds
from elva.words.items import Item, ItemBank

_FOLDS = {"word": 5, "child": 10}
_DRAWS, _DECISIONS = 3, 10
_GROUPS = [(language, task) for language in ("en", "es") for task in TASKS]
_HEADINGS = ["Answers", "QWK", "95% interval", "Exact", "SMD", "ECE", "Flagged"]


def score(ratings: Sequence[Rating], items: ItemBank, scorer: Scorer) -> list[Scored]:
    pipeline = scoring_pipeline(items, model=scorer)
    typed = (
        Response(word=r.answer.item.word, task=r.answer.task, transcript=r.answer.text)
        for r in ratings
    )
    return [Scored(r, x, pipeline) for r, x in zip(ratings, pipeline.run(typed), strict=True)]


def folds_of(ratings: Sequence[Rating], split: str) -> Iterable[tuple[list[Rating], list[Rating]]]:
    pairs = list(zip(ratings, assign_folds(ratings, split, _FOLDS[split]), strict=True))
    for fold in range(_FOLDS[split]):
        yield [r for r, f in pairs if f != fold], [r for r, f in pairs if f == fold]


def of(scored: Iterable[Scored], language: str, task: str) -> list[Scored]:
    return [x for x in scored if (x.rating.language, x.rating.answer.task) == (language, task)]


def figures(scored: Sequence[Scored]) -> list[object]:
    human, machine = np.array([(x.rating.score, x.response.score) for x in scored], int).T
    found = metrics.agreement(human, machine, [x.rating.child for x in scored])
    confidence = np.array([x.response.confidence for x in scored], float)
    judged = ~np.isnan(confidence)  # an answer that its own list makes a DK has none
    return [
        len(scored),
        found["qwk"],
        f"{found['qwk_low']:.2f}-{found['qwk_high']:.2f}",
        f"{found['exact']:.0%}",
        f"{found['smd']:.2f}",
        metrics.calibration_error(confidence[judged], (human == machine)[judged]),
        f"{np.mean([x.response.needs_review for x in scored]):.0%}",
    ]


def print_agreement(title: str, scored: Sequence[Scored]) -> None:
    rows = ([" ".join(group), *figures(of(scored, *group))] for group in _GROUPS)
    print_table([title, *_HEADINGS], rows)


def in_floats(scorer: Scorer) -> Scorer:
    """The same weights, with the encoders in torch."""
    if not isinstance(scorer, RidgeScorer):
        return scorer
    return replace(scorer, features=replace(scorer.features, int8=False))


def rounding(rounded: Sequence[Scored], unrounded: Sequence[Scored]) -> list[object]:
    """The interval is of the paired difference, with whole children drawn again."""
    human = np.array([x.rating.score for x in rounded])
    exact, int8 = (np.array([x.response.score for x in some]) for some in (unrounded, rounded))
    children = np.array([x.rating.child for x in rounded])
    by_child = [np.flatnonzero(children == child) for child in np.unique(children)]

    def lost(drawn: Iterable[int]) -> float:
        rows = np.concatenate([by_child[child] for child in drawn])
        return metrics.qwk(human[rows], exact[rows]) - metrics.qwk(human[rows], int8[rows])

    everyone = np.arange(len(by_child))
    found = scipy.stats.bootstrap(
        [everyone],
        lost,
        n_resamples=2000,
        method="percentile",
        random_state=np.random.default_rng(0),
    )
    return [
        metrics.qwk(human, exact),
        metrics.qwk(human, int8),
        f"{lost(everyone):.4f}",
        "{:.3f} to {:.3f}".format(*found.confidence_interval),
        f"{np.mean(exact != int8):.1%}",
    ]


def print_rounding(rounded: Sequence[Scored], unrounded: Sequence[Scored]) -> None:
    print_table(
        ["Rounding", "QWK in floats", "In int8", "Lost", "95% interval", "Scores changed"],
        ([" ".join(g), *rounding(of(rounded, *g), of(unrounded, *g))] for g in _GROUPS),
    )


def dont_know(table: Path) -> None:
    triaged = DetectDontKnow(load_items())(read_responses(table))
    credited = [r for r in triaged if r.extra["score"] != "0"]
    lost = sum(r.status in ("DK", "NR") for r in credited)
    print(f"Answers with credit that became DK or NR: {lost} of {len(credited)}\n")


def unseen_children(table: Path, recipe: Recipe) -> None:
    items, scored = load_items(), []
    for training, held in folds_of(read_ratings([table], items).rated, "child"):
        scored += score(held, items, replace(recipe, for_new_words=False).fit(training))
    print_agreement("Rated words, by child", scored)


def unseen_words(table: Path, recipe: Recipe) -> None:
    """The words come as a bare list, so all that is known of them is the bank's."""
    items = parse_items("\n".join(load_items()))
    defined = {word: Item(word, item.definitions[:1]) for word, item in items.items()}
    scored, unrounded, scorers = [], [], []
    for training, held in folds_of(read_ratings([table], items).rated, "word"):
        scorer = recipe.fit(training)
        scored += score(held, items, scorer)
        unrounded += score(held, items, in_floats(scorer))
        scorers.append((held, scorer))
    print_agreement("Unseen words, from a bare list", scored)
    print_rounding(scored, unrounded)
    alone = [answer for held, scorer in scorers for answer in score(held, defined, scorer)]
    print_agreement("Unseen words, from one definition and no bank entry", alone)
    learnt = [
        answer
        for group in _GROUPS
        for answer in classes.after_decisions(of(scored, *group), _DECISIONS, _DRAWS)
    ]
    print_agreement(f"The other answers after {_DECISIONS} decisions, {_DRAWS} draws", learnt)
    children = sorted({answer.rating.child for answer in scored})
    print_table(
        ["Classes of 25", "QWK before", "QWK after", "Reviewed", "Still flagged"],
        ([" ".join(group), *reviewed(of(scored, *group), children)] for group in _GROUPS),
    )


def reviewed(scored: Sequence[Scored], children: Sequence[str]) -> list[object]:
    """Pooled over the classes. A reviewed answer has the rater's score."""
    first: list[Scored] = []
    decided: list[Scored] = []
    rest: list[Scored] = []
    for answers in classes.classes(scored, children, _DRAWS):
        done, waiting = classes.review(answers)
        first, decided, rest = [*first, *answers], [*decided, *done], [*rest, *waiting]
    before = [(x.rating.score, x.response.score) for x in first]
    after = [(x.rating.score, x.rating.score) for x in decided]
    agreement = (
        metrics.qwk(*np.array(pairs, int).T)
        for pairs in (before, [*after, *((x.rating.score, x.response.score) for x in rest)])
    )
    flagged = sum(x.response.needs_review for x in rest)
    return [*agreement, f"{len(decided) / len(first):.0%}", f"{flagged / len(first):.0%}"]


@click.command()
@click.argument("table", type=DATA)
@click.option("--recipe", default="full", show_default=True)
@click.option("--only", type=click.Choice(["words", "children"]), help="Hold out just these.")
def main(table: Path, recipe: str, only: str | None) -> None:
    """TABLE is the ELVA ratings, one answer a row."""
    logging.getLogger("elva").setLevel(logging.INFO)
    if only != "children":
        unseen_words(table, Recipe(recipe))
    if only != "words":
        unseen_children(table, Recipe(recipe))
        dont_know(table)


if __name__ == "__main__":
    main()
