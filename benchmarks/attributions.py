"""Check `--explain`: replacing its hardest words should ease a passage more than other words do."""

import bisect
import functools
import itertools
import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
import wordfreq
from scipy import stats

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.passage_norms import difficulties, opening
from elva import hub
from elva.records import Floats
from elva.scoring.encoder import load_pretrained
from elva.scoring.readability.attribution import EASY_WORDS, content_words, explain, with_words
from elva.scoring.readability.graders import load_grader

REPLACED, DRAWS = 5, 3
GROUPS = ("Hardest", "Random content words", "Random words", "Easiest")
WAYS = ("By common words that fit", "By common words at random")


@functools.cache
def filler() -> tuple[Any, Any]:
    """A masked language model that the grader does not use, and its tokenizer."""
    return (
        load_pretrained("AutoModelForMaskedLM", hub.XLMR),
        load_pretrained("AutoTokenizer", hub.XLMR),
    )


def fitting(text: str, old: Sequence[re.Match[str]], common: Sequence[str]) -> str:
    """`text` with each of `old` as the other `common` word that is likeliest in its place."""
    network, tokenizer = filler()
    old = sorted(old, key=re.Match.start)
    masked = text
    for word in reversed(old):
        masked = masked[: word.start()] + tokenizer.mask_token + masked[word.end() :]
    inputs = tokenizer(masked, return_tensors="pt")
    with torch.no_grad():
        states = network.roberta(**inputs)[0][inputs["input_ids"] == tokenizer.mask_token_id]
        scores = network.lm_head(states)
    pieces = tokenizer(list(common), add_special_tokens=False)["input_ids"]
    whole = {word: ids[0] for word, ids in zip(common, pieces, strict=True) if len(ids) == 1}
    new = [
        max((float(row[n]), word) for word, n in whole.items() if word != was[0].lower())[1]
        for was, row in zip(old, scores, strict=True)
    ]
    return with_words(text, list(zip(old, new, strict=True)))


def falls(text: str, language: str, rng: random.Random) -> Floats:
    """How far the difficulty falls when each of `GROUPS` is replaced, in each of the `WAYS`."""
    found = explain(load_grader("builtin"), text, language)
    ends = [span.end() for span in re.finditer(r"\S+", text)]
    content, every = content_words(text, language), list(re.finditer(r"[^\W\d_]+", text))
    ranked = sorted(content, key=lambda word: -found.words[bisect.bisect_left(ends, word.end())][1])
    # Not the baseline's own words, which would favour the method.
    common = wordfreq.top_n_list(language, 600)
    common = [word for word in common if word.isalpha() and word not in EASY_WORDS[language]]
    texts = []
    for _ in range(DRAWS):
        new = rng.sample(common[200:], REPLACED)
        groups: Sequence[list[re.Match[str]]] = (
            *(ranked[:REPLACED], rng.sample(content, REPLACED)),
            *(rng.sample(every, REPLACED), ranked[-REPLACED:]),
        )
        texts += [fitting(text, old, common) for old in groups]
        texts += [with_words(text, list(zip(old, new, strict=True))) for old in groups]
    before, *after = difficulties([text, *texts], language)
    fall: Floats = before - np.reshape(after, (DRAWS, len(WAYS), -1)).mean(0)
    hardest = ", ".join(word[0] for word in ranked[:REPLACED])
    print(f"{fall.round(2).ravel()} delta {found.delta:.3f}: {hardest}", flush=True)
    return fall


@click.command()
@click.argument("data", type=DATA)
@click.option("--language", type=click.Choice(["en", "tr"]), default="en")
@click.option("--passages", default=16, help="How many to draw.")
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
    for way, (hardest, *others) in zip(WAYS, table.transpose(1, 2, 0), strict=True):
        rows = [[GROUPS[0], hardest.mean(), "", ""]]
        for group, fall in zip(GROUPS[1:], others, strict=True):
            wins, test = (hardest > fall).sum(), stats.wilcoxon(hardest, fall)
            rows += [[group, fall.mean(), f"{wins} of {len(table)}", test.pvalue]]
        print_table([way, "Mean fall", "The hardest fall further", "Wilcoxon p"], rows)


if __name__ == "__main__":
    main()
