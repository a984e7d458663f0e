"""Train the built-in grader, and measure it on texts that it was not trained on."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch
from sklearn.linear_model import Ridge

from benchmarks.common import DATA, print_table, read_csv
from elva.records import Floats, Ints
from elva.scoring import prose
from elva.scoring.bundle import Bundle
from elva.scoring.readability import WINDOW_WORDS, BuiltinGrader, PassageFeatures
from elva.training.levels_evaluation import spearman
from elva.training.metrics import correlation
from elva.training.splits import fold_numbers

FEATURES = PassageFeatures()
PENALTY, SURFACE_WEIGHT = 5500, 12
MEANING_LAYER = 384
LESSON_WORDS = 120  # later lessons are longer, so each is cut, lest length give the level away


def windows(text: str) -> list[str]:
    return prose.windows(prose.without_repeats(prose.tidy(text)), WINDOW_WORDS)


def difficulties(grader: BuiltinGrader, texts: Sequence[str], language: str = "en") -> Floats:
    cut = [windows(text) for text in texts]
    flat = [window for parts in cut for window in parts]
    pooled = [torch.tensor(encoder.embed(flat)) for encoder in grader.encoders(language)]
    scores = {
        window: float(grader.difficulty([p[[row]] for p in pooled], window, language))
        for row, window in enumerate(flat)
    }
    return np.array([np.average([scores[w] for w in ws], weights=list(map(len, ws))) for ws in cut])


def ridge(features: Floats, weights: Floats, target: Floats) -> Floats:
    """Weights for the features as they are, with the intercept last."""
    mean, scale = features.mean(0), weights / features.std(0)
    model = Ridge(PENALTY).fit(((features - mean) * scale).astype(np.float32), target)
    raw = model.coef_ * scale
    return np.append(raw, model.intercept_ - raw @ mean).astype(np.float32)


def extract(texts: Sequence[str], difficulty: Floats) -> dict[str, Floats]:
    meaning, form = (encoder.embed(texts) for encoder in FEATURES.encoders("en"))
    surface = np.array([FEATURES.surface(text, "en") for text in texts])
    return {"meaning": meaning, "form": form, "surface": surface, "target": difficulty}


def heads(data: dict[str, Floats], rows: Ints) -> dict[str, Floats]:
    meaning, form, surface, target = (
        data[k][rows] for k in ("meaning", "form", "surface", "target")
    )
    # The lowest layer follows spelling, which does not carry over to another language.
    general = np.r_[np.zeros(MEANING_LAYER), np.ones(2 * MEANING_LAYER), np.full(3, SURFACE_WEIGHT)]
    english = np.r_[
        np.ones(meaning.shape[1] + form.shape[1]), np.full(surface.shape[1], SURFACE_WEIGHT)
    ]
    return {
        "general": ridge(np.hstack([meaning, surface[:, :3]]), general, target),
        "english": ridge(np.hstack([meaning, form, surface]), english, target),
    }


def grade_cuts(lessons: Floats, readers: Ints, rated: Floats, kincaid: Floats) -> Floats:
    """Grades 1-3 are cut between McGuffey's readers, 7-12 at Flesch-Kincaid's percentiles."""
    medians = [float(np.median(lessons[readers == reader])) for reader in (1, 2, 3)]
    low = [(medians[0] + medians[1]) / 2, (medians[1] + medians[2]) / 2]
    high = [float(np.quantile(rated, np.mean(kincaid < grade))) for grade in range(7, 13)]
    return np.array([low[0], *np.linspace(low[1], high[0], 5)[:-1], *high]).round(3)


@click.command()
@click.argument("data", type=DATA)
@click.option("--articles", default=189, help="How many OneStopEnglish articles to test on.")
@click.option("--save", type=click.Path(path_type=Path), help="Write the trained bundle here.")
def main(data: Path, articles: int, save: Path | None) -> None:
    """DATA holds clear.csv, onestop.csv, mcguffey.csv and storybooks-{en,tr}.csv."""
    clear = read_csv(data / "clear.csv")
    texts = [windows(row["text"])[0] for row in clear]
    target = -np.array([float(row["easiness"]) for row in clear])
    kincaid = np.array([float(row["flesch_kincaid"]) for row in clear])
    table = extract(texts, target)
    # One Gutenberg book has several addresses, so its number is its source.
    sources = [re.sub(r".*gutenberg\D+(\d+).*", r"\1", row["source"]) for row in clear]
    folds, held_out = fold_numbers(sources, 10), np.zeros(len(clear))
    for fold in range(10):
        trained = BuiltinGrader(
            FEATURES, heads(table, np.flatnonzero(folds != fold)), np.zeros(0), 0
        )
        rows = np.flatnonzero(folds == fold)
        held_out[rows] = difficulties(trained, [texts[row] for row in rows])
    grader = BuiltinGrader(FEATURES, heads(table, np.arange(len(clear))), np.zeros(0), 0)

    mcguffey = read_csv(data / "mcguffey.csv")
    readers = np.array([int(row["reader"]) for row in mcguffey])
    lessons = difficulties(grader, [" ".join(r["text"].split()[:LESSON_WORDS]) for r in mcguffey])
    stories = {
        language: sorted(read_csv(data / f"storybooks-{language}.csv"), key=lambda r: r["story"])
        for language in ("en", "tr")
    }
    english, turkish = (difficulties(grader, [r["text"] for r in stories[k]], k) for k in stories)
    cuts = grade_cuts(lessons[::2], readers[::2], held_out, kincaid)
    grader = replace(
        grader, thresholds=cuts, turkish_offset=round(float((turkish - english).mean()), 3)
    )
    results = {
        "CLEAR: Pearson r, 10 folds by source": correlation(held_out, target),
        "CLEAR: Flesch-Kincaid's Pearson r": correlation(kincaid, target),
        "Stories: Spearman, Turkish against English": spearman(english, turkish),
        "Stories: Spearman, Turkish against level": spearman(
            turkish, np.array([int(r["level"]) for r in stories["tr"]])
        ),
    }
    if save:
        bundle = grader.bundle()
        record = {
            "training": {"data": "CLEAR corpus (CC BY-NC-SA 4.0)", "texts": len(clear)},
            "validation": results,
        }
        Bundle(bundle.manifest | record, bundle.tensors).save(save)
    print_table(["Measure", "Result"], results.items())
    unseen = [
        (reader, min(grader.grade(d), 5))
        for reader, d in zip(readers[1::2], lessons[1::2], strict=True)
    ]
    print_table(
        ["Lessons that set no cut", "Grade 1", "2", "3", "4", "5 or more"],
        (
            [f"Reader {n}", *(unseen.count((n, grade)) for grade in range(1, 6))]
            for n in range(1, 5)
        ),
    )
    if articles:
        _one_stop(grader, data / "onestop.csv", articles)


def _one_stop(grader: BuiltinGrader, path: Path, articles: int) -> None:
    versions = read_csv(path)
    names = np.random.default_rng(0).permutation(sorted({row["article"] for row in versions}))
    chosen = [row for row in versions if row["article"] in names[:articles]]
    chosen.sort(key=lambda row: (row["article"], row["level"]))
    scores = difficulties(grader, [row["text"] for row in chosen]).reshape(-1, 3)
    ordered = int((np.diff(scores) > 0).all(1).sum())
    print(f"OneStopEnglish: {ordered} of {len(scores)} articles have all three versions in order")


if __name__ == "__main__":
    main()
