"""Check `--explain`: replacing its hardest words should ease a passage more than other words do."""

import bisect
import itertools
import random
import re
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import wordfreq
from scipy import stats

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.passage_norms import difficulties, opening
from elva.scoring.readability.attribution import EASY_WORDS, content_words, explain, with_words
from elva.scoring.readability.graders import load_grader

REPLACED, DRAWS = 5, 3
GROUPS = ("Hardest", "Random content words", "Random words", "Easiest")


def falls(text: str, language: str, rng: random.Random) -> list[float]:
    """How far the difficulty falls when each of `GROUPS` is replaced, by the same common words."""
    found = explain(load_grader("builtin"), text, language)
    ends = [span.end() for span in re.finditer(r"\S+", text)]
    content, every = content_words(text, language), list(re.finditer(r"[^\W\d_]+", text))
    ranked = sorted(content, key=lambda word: -found.words[bisect.bisect_left(ends, word.end())][1])
    # Not the baseline's own words, which would favour the method.
    common = wordfreq.top_n_list(language, 600)[200:]
    common = [word for word in common if word.isalpha() and word not in EASY_WORDS[language]]
    texts = []
    for _ in range(DRAWS):
        new = rng.sample(common, REPLACED)
        groups: Sequence[list[re.Match[str]]] = (
            *(ranked[:REPLACED], rng.sample(content, REPLACED)),
            *(rng.sample(every, REPLACED), ranked[-REPLACED:]),
        )
        texts += [with_words(text, list(zip(old, new, strict=True))) for old in groups]
    before, *after = difficulties([text, *texts], language)
    fall = before - np.reshape(after, (DRAWS, -1)).mean(0)
    hardest = ", ".join(word[0] for word in ranked[:REPLACED])
    print(f"{fall.round(2)} delta {found.delta:.3f}: {hardest}", flush=True)
    return list(fall)


@click.command()
@click.argument("data", type=DATA)
@click.option("--language", type=click.Choice(["en", "tr"]), default="en")
@click.option("--passages", default=12, help="How many to draw.")
@click.option("--words", default=60, help="The most that is read of each.")
def main(data: Path, language: str, passages: int, words: int) -> None:
    """DATA holds clear.csv and storybooks-tr.csv."""
    # The baseline was chosen on CLEAR's other rows.
    clear, stories = read_csv(data / "clear.csv")[::2], read_csv(data / "storybooks-tr.csv")
    texts = [row["text"] for row in (clear if language == "en" else stories)]
    rng = random.Random(0)
    rng.shuffle(texts)
    openings = (opening(text, words, language) for text in texts)
    # With few content words, the hardest and the random ones would be much the same.
    usable = (text for text in openings if len(content_words(text, language)) >= 3 * REPLACED)
    table = np.array([falls(text, language, rng) for text in itertools.islice(usable, passages)])
    rows = [[GROUPS[0], table[:, 0].mean(), "", ""]]
    for group, fall in zip(GROUPS[1:], table.T[1:], strict=True):
        wins, test = (table[:, 0] > fall).sum(), stats.wilcoxon(table[:, 0], fall)
        rows += [[group, fall.mean(), f"{wins} of {len(table)}", test.pvalue]]
    print_table(["Replaced", "Mean fall", "The hardest fall further", "Wilcoxon p"], rows)


if __name__ == "__main__":
    main()
