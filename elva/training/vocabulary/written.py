"""The first fine-tuning: the word bank's written answers, which no rater has seen."""

import functools
import random
from collections.abc import Collection
from pathlib import Path

from elva import hub
from elva.records import Floats
from elva.scoring.vocabulary import cross_encoder
from elva.scoring.vocabulary.answers import Answer
from elva.scoring.vocabulary.pairs import pair_of
from elva.training.vocabulary.fine_tune import Example, Tuning, fine_tune
from elva.words import bank

_TOP_SHARE = 0.5
_LEARNING_RATE = 5e-4


def written_examples(left_out: Collection[str], seed: int) -> list[Example]:
    """Each answer against its definitions in either order, or one alone, as a teacher may give."""
    generator = random.Random(seed)
    examples = []
    for sense, *_ in bank.entries():
        if sense.word in left_out:
            continue
        item = bank.as_item([sense])
        for sample in sense.samples:
            shown = generator.sample(sense.definitions, generator.choice((1, 2)))
            pair = pair_of(Answer(sample.text, item, sample.task), shown)
            examples.append(Example(pair, sample.score))
    return examples


def tune_on_written(
    encoder: str, examples: list[Example], checkpoints: Path, device: str, seed: int
) -> dict[str, Floats]:
    @functools.cache
    def parts() -> tuple[cross_encoder.Trunk, cross_encoder.Top]:
        trunk, top = cross_encoder.split(encoder, _TOP_SHARE)
        return trunk.to(device), top.to(device)

    start = f"{hub.pinned(encoder)} {_TOP_SHARE}"
    tuning = Tuning("Written answers", start, examples, _LEARNING_RATE, seed)
    return fine_tune(
        tuning, lambda: parts()[1], lambda pairs: parts()[0].states(pairs), checkpoints
    )
