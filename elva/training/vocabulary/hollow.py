"""Learn to doubt answers that have the right words and not the meaning."""

import csv
from collections.abc import Iterator

import numpy as np

from elva.records import Floats, Ints
from elva.scoring.vocabulary.answers import Answer
from elva.training.vocabulary.fit_ridge import held_out_errors
from elva.training.vocabulary.variances import invert
from elva.words import bank

# The share of credited real answers that each check may doubt.
HOLLOW_ALARMS, JUMBLED_ALARMS = 0.04, 0.01
_SHORTEST_JUMBLE = 5  # fewer words often make sense in another order
_PENALTY, _REAL_PENALTY = 0.3, 1.0


def hollow_examples(task: str) -> Iterator[tuple[Answer, bool]]:
    """The bank's hollow and sound answers, each with whether it is hollow."""
    generator = np.random.default_rng(0)
    with (bank.FOLDER / "hollow.csv").open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["task"] == task]
    for row in rows:
        answer = Answer(row["response"], bank.as_item(bank.senses_of(row["word"])[:1]), task)
        yield answer, row["kind"] != "sound"
        if row["kind"] == "salad":
            # The same with its grammar words gone, which leaves a list of keywords.
            keywords = [token for token in answer.plain.split() if len(token) > 3]
            yield Answer(" ".join(generator.permutation(keywords)), answer.item, task), True


def jumbled_examples(task: str) -> Iterator[tuple[Answer, bool]]:
    """The bank's sound answers as written and with their words shuffled, and which is which."""
    generator = np.random.default_rng(0)
    for answer, is_hollow in hollow_examples(task):
        tokens = answer.plain.split()
        if not is_hollow and len(tokens) >= _SHORTEST_JUMBLE:
            yield answer, False
            yield Answer(" ".join(generator.permutation(tokens)), answer.item, task), True


def fit_hollow(
    credited: Floats, words: Ints, examples: Floats, is_hollow: Floats, false_alarms: float
) -> Floats:
    """Weights whose product with a row is positive if it is hollow. The last feature is constant.

    `credited` are real answers to `words`, and the threshold is set with each word held out.
    """
    rows = np.vstack([credited, examples])
    targets = np.r_[np.zeros(len(credited)), is_hollow].astype(np.float32)
    kernel = rows @ rows.T
    penalties = np.repeat([_REAL_PENALTY, _PENALTY], [len(credited), len(examples)])
    kernel[np.diag_indices_from(kernel)] += penalties
    inverse = invert(kernel)
    unseen = -held_out_errors(inverse, targets, np.r_[words, [""] * len(examples)])[: len(words)]
    weights = rows.T @ (inverse @ targets)
    weights[-1] -= np.quantile(unseen, 1 - false_alarms)
    return np.asarray(weights)
