"""Measure what each matrix of the scorer's encoders is given, for rounding it to int8.

The texts are the word bank's, so the file that this writes holds nothing of any child's.
"""

import os
import random
import tempfile
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import safetensors.numpy

from elva import hub, load_items
from elva.scoring.encoder import Encoder
from elva.scoring.ranges import FILE
from elva.scoring.vocabulary.answers import Answer
from elva.scoring.vocabulary.cloze import MaskedEncoder
from elva.scoring.vocabulary.entailment import EntailmentScorer
from elva.scoring.vocabulary.families import load_scorer
from elva.words import bank

_WORDS = 120
_MODULES = {
    "asked": "attention.self",
    "mixed": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}


def answers() -> list[Answer]:
    """One for each of some words outside the study. Every fifth is the word in Spanish."""
    chooser, study = random.Random(0), load_items()
    items = [bank.as_item(entry[:1]) for entry in bank.entries() if entry[0].word not in study]
    found = []
    for number, item in enumerate(chooser.sample([i for i in items if i.written], _WORDS)):
        sample = chooser.choice(item.written)
        text = sample.text if number % 5 or not item.spanish else f"es como {item.spanish[0]}"
        found.append(Answer(text, item, sample.task))
    return found


def main() -> None:
    scorer = load_scorer(device="cpu")
    assert isinstance(scorer, EntailmentScorer)
    features = replace(scorer.features, int8=False, adapters=scorer.features.adapters[:1])
    trunk, top = features.reader._parts("cpu")
    stacks = {
        features.meaning: Encoder(features.meaning).network("cpu").encoder.layer,
        features.usage: MaskedEncoder(features.usage).network("cpu").encoder.layer,
        features.entailment: [*trunk.layers.values(), *top.layers.values()],
    }
    seen: dict[str, list[Any]] = defaultdict(list)
    for name, layers in stacks.items():
        for number, layer in enumerate(layers):
            for matrix, module in _MODULES.items():
                rows = seen[f"{hub.split_name(name)[0]}/{number}/{matrix}"]
                layer.get_submodule(module).register_forward_pre_hook(
                    lambda _, given, rows=rows: rows.append(given[0].flatten(0, 1).numpy())
                )
    with tempfile.TemporaryDirectory() as home:
        os.environ["ELVA_HOME"] = home
        for answer in answers():  # singly, so that next to nothing is padding
            features.extract([answer])
    ranges = {}
    for name, rows in seen.items():
        x = np.vstack(rows)
        found = np.abs(x).max(0) if name.endswith("down") else np.array([x.mean(0), x.std(0)])
        ranges[name] = found.astype(np.float16)
    safetensors.numpy.save_file(ranges, FILE)


if __name__ == "__main__":
    main()
