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
from elva.metrics import correlation
from elva.records import Floats, Ints
from elva.scoring.bundle import Bundle
from elva.scoring.readability import prose
from elva.scoring.readability.graders import WINDOW_WORDS, BuiltinGrader, PassageFeatures
from elva.training.readability.levels_evaluation import spearman
from elva.training.splits import fold_numbers

FEATURES = PassageFeatures()
PENALTY, SURFACE_WEIGHT = 5500, 12
STEP, STEP_WEIGHT = 0.35, 5  # the difficulty between two versions, and its say beside a rating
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


def ridge(features: Floats, weights: Floats, target: Floats, steps: Floats | None = None) -> Floats:
    """Weights for the features as they are, with the intercept last.

    Each row of `steps` is the change in features from a text to its next harder version.
    """
    mean, scale = features.mean(0), weights / features.std(0)
    steps = features[:0] if steps is None else steps
    rows = np.vstack([features - mean, STEP_WEIGHT * steps]) * scale
    wanted = np.r_[target - target.mean(), np.full(len(steps), STEP_WEIGHT * STEP)]
    raw = Ridge(PENALTY, fit_intercept=False).fit(rows.astype(np.float32), wanted).coef_ * scale
    return np.append(raw, target.mean() - raw @ mean).astype(np.float32)


def extract(texts: Sequence[str]) -> dict[str, Floats]:
    meaning, form = (encoder.embed(texts) for encoder in FEATURES.encoders("en"))
    surface = np.array([FEATURES.surface(text, "en") for text in texts])
    return {"meaning": meaning, "form": form, "surface": surface}


def whole(text: str) -> Floats:
    """A long text's features, averaged over its windows as its difficulty is."""
    parts = windows(text)
    features = np.hstack(list(extract(parts).values()))
    return np.asarray(np.average(features, axis=0, weights=list(map(len, parts))))


def read_versions(path: Path, articles: int) -> list[list[str]]:
    """Some OneStopEnglish articles, each at its three levels."""
    rows = sorted(read_csv(path), key=lambda row: row["level"])
    names = np.random.default_rng(0).permutation(sorted({row["article"] for row in rows}))
    return [[row["text"] for row in rows if row["article"] == name] for name in names[:articles]]


def heads(data: dict[str, Floats], rows: Ints, steps: Floats) -> dict[str, Floats]:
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
        "english": ridge(np.hstack([meaning, form, surface]), english, target, steps),
    }


def grade_cuts(lessons: Floats, readers: Ints, rated: Floats, kincaid: Floats) -> Floats:
    """Grades 1-3 are cut between McGuffey's readers, 7-12 at Flesch-Kincaid's percentiles."""
    medians = [float(np.median(lessons[readers == reader])) for reader in (1, 2, 3)]
    low = [(medians[0] + medians[1]) / 2, (medians[1] + medians[2]) / 2]
    high = [float(np.quantile(rated, np.mean(kincaid < grade))) for grade in range(7, 13)]
    return np.array([low[0], *np.linspace(low[1], high[0], 5)[:-1], *high]).round(3)


@click.command()
@click.argument("data", type=DATA)
@click.option("--articles", default=189, help="How many OneStopEnglish articles to use.")
@click.option("--save", type=click.Path(path_type=Path), help="Write the trained bundle here.")
def main(data: Path, articles: int, save: Path | None) -> None:
    """DATA holds clear.csv, onestop.csv, mcguffey.csv and storybooks-{en,tr}.csv."""
    clear = read_csv(data / "clear.csv")
    texts = [windows(row["text"])[0] for row in clear]
    target = -np.array([float(row["easiness"]) for row in clear])
    kincaid = np.array([float(row["flesch_kincaid"]) for row in clear])
    table = extract(texts) | {"target": target}
    versions = read_versions(data / "onestop.csv", articles)
    steps = np.diff([[whole(text) for text in three] for three in versions], axis=1)
    in_order = 0
    # One Gutenberg book has several addresses, so its number is its source.
    sources = [re.sub(r".*gutenberg\D+(\d+).*", r"\1", row["source"]) for row in clear]
    folds, held_out = fold_numbers(sources, 10), np.zeros(len(clear))
    article_folds = np.arange(len(versions)) % 10
    for fold in range(10):
        fitted = heads(
            table, np.flatnonzero(folds != fold), np.vstack(list(steps[article_folds != fold]))
        )
        trained = BuiltinGrader(FEATURES, fitted, np.zeros(0), 0)
        rows = np.flatnonzero(folds == fold)
        held_out[rows] = difficulties(trained, [texts[row] for row in rows])
        for three in versions[fold::10]:
            in_order += int((np.diff(difficulties(trained, three)) > 0).all())
    fitted = heads(table, np.arange(len(clear)), np.vstack(list(steps)))
    grader = BuiltinGrader(FEATURES, fitted, np.zeros(0), 0)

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
        "CLEAR: error that two in three are within": float(
            np.quantile(abs(held_out - target), 2 / 3)
        ),
        "CLEAR: Flesch-Kincaid's Pearson r": correlation(kincaid, target),
        "OneStopEnglish: share in order, 10 folds by article": in_order / len(versions),
        "Stories: Spearman, Turkish against English": spearman(english, turkish),
        "Stories: Spearman, Turkish against level": spearman(
            turkish, np.array([int(r["level"]) for r in stories["tr"]])
        ),
    }
    if save:
        bundle = grader.bundle()
        record = {
            "training": {
                "data": "CLEAR and OneStopEnglish",
                "texts": len(clear),
                "articles": articles,
            },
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


if __name__ == "__main__":
    main()
