"""Check the hardest sentences and the words to teach against what editors simplified."""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.passage_norms import profiles
from elva.reports.class_passages import senses_meant
from elva.scoring.readability.profile import Profile, Sentence
from elva.words import bank


def plain(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.written.lower() for word in sentence.words)


def dropped(original: Profile, simplified: Profile) -> dict[str, list[bool]]:
    """For each group of the original's words and sentences, whether the editors took each out."""
    kept = {word.lemma for word in simplified.words}
    unchanged = set(map(plain, simplified.sentences))
    hardest = original.hardest_sentences()
    longest = sorted(original.sentences, key=lambda sentence: -len(sentence.words))[: len(hardest)]
    return {
        "Words to teach first": [word not in kept for word in original.to_teach()],
        "All words": [word not in kept for word in {word.lemma for word in original.words}],
        "Hardest sentences": [plain(sentence) not in unchanged for sentence in hardest],
        "Longest sentences": [plain(sentence) not in unchanged for sentence in longest],
        "All sentences": [plain(sentence) not in unchanged for sentence in original.sentences],
    }


def senses_row() -> list[int | float]:
    """A sense is picked by its definitions, so the bank's example sentences can test that."""
    cases = [(sense, senses) for senses in bank.entries() if len(senses) > 1 for sense in senses]
    picked = senses_meant([(sense.example, senses) for sense, senses in cases])
    right = [sense == pick for (sense, _), pick in zip(cases, picked, strict=True)]
    first = [sense == senses[0] for sense, senses in cases]
    return [len(cases), float(np.mean(right)), float(np.mean(first))]


@click.command()
@click.argument("data", type=DATA)
def main(data: Path) -> None:
    """DATA holds onestop.csv. Each advanced article is set beside its intermediate version."""
    versions = defaultdict(list)
    for row in sorted(read_csv(data / "onestop.csv"), key=lambda row: row["level"]):
        versions[row["article"]].append(row["text"])
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for _, intermediate, advanced in versions.values():
        for group, gone in dropped(*profiles((advanced, intermediate), "en")).items():
            outcomes[group] += gone
    print_table(
        [f"In {len(versions)} articles", "Count", "Share changed or cut"],
        ([group, len(gone), float(np.mean(gone))] for group, gone in outcomes.items()),
    )
    print_table(["Examples of words with several senses", "Right", "The first"], [senses_row()])


if __name__ == "__main__":
    main()
