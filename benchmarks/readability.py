"""Train the built-in grader, and measure it on texts that it was not trained on."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.common import DATA, print_table, read_csv
from benchmarks.readability_fit import Ridge
from elva.metrics import correlation
from elva.records import Floats, Ints
from elva.scoring.bundle import Bundle
from elva.scoring.readability import prose
from elva.scoring.readability.builtin import BuiltinGrader, features, measures
from elva.training.readability.levels_evaluation import spearman
from elva.training.splits import fold_numbers

Rows = list[dict[str, str]]
UNFITTED = BuiltinGrader({}, np.zeros(0), 0)
FOLDS = 10
# Every fourth passage is also read cut short, or a short text would seem easier than it is.
EVERY, OPENING_WORDS = 4, (20, 40, 60, 90, 120, 140)
EQUAL_WORDS = (25, 50, 75, 100, 120)  # later lessons are longer, which would give the level away
EARLY_LEVELS = 3
ERROR, ERROR_WORDS = "CLEAR: error that two in three are within, at about {} words", (20, 60, 170)


def windows(text: str, language: str = "en") -> list[str]:
    return UNFITTED.parts(prose.tidy(text, language), text, truncate=False)


def opening(text: str, words: int) -> str:
    """The first sentence of a tidied `text`, and as many more as fit in `words`."""
    first, *longer = itertools.accumulate(prose.sentences(text), lambda a, b: f"{a} {b}")
    return [first, *(start for start in longer if len(start.split()) <= words)][-1]


def averaged(values: Floats, texts: Sequence[list[str]]) -> Floats:
    """A row for each of `texts` from a row for each of their windows, weighted as grading does."""
    parts = np.split(values, np.cumsum([len(text) for text in texts])[:-1])
    means = (np.average(p, 0, list(map(len, t))) for p, t in zip(parts, texts, strict=True))
    return np.array(list(means), np.float32)


def difficulties(grader: BuiltinGrader, texts: Sequence[list[str]], language: str = "en") -> Floats:
    """Of `texts`, each given as its windows."""
    flat = list(itertools.chain(*texts))
    vectors = grader.encoders(language)[0].embed(flat)
    scores = [grader.difficulty([vectors[[n]]], w, language)[0] for n, w in enumerate(flat)]
    return averaged(np.array(scores), texts)


def table(texts: Sequence[list[str]], language: str) -> Floats:
    """What the head for `language` reads of English `texts`, each given as its windows."""
    flat = list(itertools.chain(*texts))
    encoded = features(UNFITTED.encoders(language)[0].embed(flat), language)
    return averaged(np.hstack([encoded, [measures(w, language) for w in flat]]), texts)


def read_versions(path: Path) -> list[list[list[str]]]:
    """The windows of each OneStopEnglish article, at its three levels."""
    rows = sorted(read_csv(path), key=lambda row: row["level"])
    names = np.random.default_rng(0).permutation(sorted({row["article"] for row in rows}))
    return [[windows(row["text"]) for row in rows if row["article"] == name] for name in names]


def first_words(lessons: Rows, count: int) -> list[list[str]]:
    return [windows(" ".join(row["text"].split()[:count])) for row in lessons]


def grade_cuts(lessons: Floats, readers: Ints, top: float) -> Floats:
    """Grades 1-3 lie about the median lessons of those readers, and the rest evenly up to `top`."""
    first, second, third = (float(np.median(lessons[readers == n])) for n in (1, 2, 3))
    fourth = np.linspace(third + (third - second) / 2, top, 9)
    return np.array([(first + second) / 2, (second + third) / 2, *fourth]).round(3)


def print_lessons(lessons: Floats, readers: Ints, top: float) -> None:
    """Every other lesson is graded by the cuts that the rest would set."""
    grades = np.zeros(len(lessons), int)
    for half in (0, 1):
        cuts = grade_cuts(lessons[1 - half :: 2], readers[1 - half :: 2], top)
        grades[half::2] = [
            min(replace(UNFITTED, thresholds=cuts).grade(d), 6) for d in lessons[half::2]
        ]
    print_table(
        ["McGuffey", "Grade 1", "2", "3", "4", "5", "6 or more"],
        ([f"Reader {n}", *np.bincount(grades[readers == n], minlength=7)[1:]] for n in range(1, 5)),
    )


def first_against_second(grader: BuiltinGrader, mcguffey: Rows) -> dict[str, float]:
    """On the first words of each lesson that has that many."""
    results = {}
    for count in EQUAL_WORDS:
        long = [r for r in mcguffey if int(r["reader"]) <= 2 and len(r["text"].split()) >= count]
        is_second = [row["reader"] == "2" for row in long]
        name = f"McGuffey: AUC of reader 1 against 2, {count} words of {len(long)} lessons"
        results[name] = roc_auc_score(is_second, difficulties(grader, first_words(long, count)))
    return results


def turkish_offset(grader: BuiltinGrader, stories: dict[str, list[list[str]]]) -> float:
    """How much harder the Turkish head reads `stories` in Turkish than in English."""
    head, means = grader.heads["tr"], {}
    for language, texts in stories.items():
        flat = list(itertools.chain(*texts))
        vectors = grader.encoders("tr")[0].embed(flat)
        read = [
            head.reading(vectors[[n]], measures(window, "tr"))[0] for n, window in enumerate(flat)
        ]
        means[language] = float(averaged(np.array(read), texts).mean())
    return round(means["tr"] - means["en"], 3)


def trained(
    clear: Rows, versions: list[list[list[str]]]
) -> tuple[BuiltinGrader, Floats, dict[str, float]]:
    """A grader with no cuts yet, each passage's held-out difficulty, and the held-out figures."""
    whole = [windows(row["text"])[:1] for row in clear]
    limits = np.resize(OPENING_WORDS, len(whole[::EVERY]))
    short = [[opening(t, n)] for (t,), n in zip(whole[::EVERY], limits, strict=True)]
    rated = -np.array([float(row["easiness"]) for row in clear])
    ratings = [rated, rated[::EVERY]]
    # One Gutenberg book has several addresses, so its number is its source.
    sources = [re.sub(r".*gutenberg\D+(\d+).*", r"\1", row["source"]) for row in clear]
    folds = fold_numbers(sources, FOLDS)
    rated_folds = np.r_[folds, folds[::EVERY]]
    rows = [table(whole, "tr"), table(short, "tr")]
    turkish = Ridge("tr", [*rows, rows[0][:0]], ratings).head(rated_folds)
    steps = np.vstack([np.diff(table(three, "en"), axis=0) for three in versions])
    ridge = Ridge("en", [table(whole, "en"), table(short, "en"), steps], ratings)
    row_folds = np.r_[rated_folds, np.repeat(np.arange(len(versions)) % FOLDS, 2)]

    texts, held_out, in_order = whole + short, np.zeros(len(rated_folds)), 0
    for fold in range(FOLDS):
        grader = replace(UNFITTED, heads={"en": ridge.head(row_folds, fold)})
        unseen = np.flatnonzero(rated_folds == fold)
        held_out[unseen] = difficulties(grader, [texts[row] for row in unseen])
        for three in versions[fold::FOLDS]:
            in_order += int((np.diff(difficulties(grader, three)) > 0).all())
    misses = abs(held_out - np.concatenate(ratings))
    nearest = np.array([min(ERROR_WORDS, key=lambda n: abs(n - len(t.split()))) for (t,) in texts])
    results = {
        "CLEAR: Pearson r, 10 folds by source": correlation(held_out[: len(clear)], rated),
        **{
            ERROR.format(count): np.quantile(misses[nearest == count], 2 / 3)
            for count in ERROR_WORDS
        },
        "OneStopEnglish: share in order, 10 folds by article": in_order / len(versions),
    }
    heads = {"en": ridge.head(row_folds), "tr": turkish}
    return replace(UNFITTED, heads=heads), held_out[: len(clear)], results


@click.command()
@click.argument("data", type=DATA)
@click.option("--articles", default=189, help="How many OneStopEnglish articles to use.")
@click.option("--save", type=click.Path(path_type=Path), help="Write the trained bundle here.")
def main(data: Path, articles: int, save: Path | None) -> None:
    """DATA holds clear.csv, onestop.csv, mcguffey.csv and storybooks-{en,tr}.csv."""
    clear, mcguffey = read_csv(data / "clear.csv"), read_csv(data / "mcguffey.csv")
    versions = read_versions(data / "onestop.csv")[:articles]
    grader, held_out, results = trained(clear, versions)
    kincaid = np.array([float(row["flesch_kincaid"]) for row in clear])
    readers = np.array([int(row["reader"]) for row in mcguffey])
    lessons = difficulties(grader, [windows(row["text"]) for row in mcguffey])
    books = {
        language: sorted(read_csv(data / f"storybooks-{language}.csv"), key=lambda r: r["story"])
        for language in ("en", "tr")
    }
    stories = {k: [windows(row["text"], k) for row in books[k]] for k in books}
    levels = np.array([int(row["level"]) for row in books["tr"]])
    early = levels <= EARLY_LEVELS
    later = {k: list(itertools.compress(stories[k], ~early)) for k in stories}
    top = float(np.quantile(held_out, np.mean(kincaid < 12)))
    cuts = grade_cuts(lessons, readers, top)
    grader = replace(grader, thresholds=cuts, turkish_offset=turkish_offset(grader, later))
    english, turkish = (difficulties(grader, stories[k], k) for k in stories)
    results |= {
        "CLEAR: Flesch-Kincaid's Pearson r": correlation(
            -kincaid, np.array([float(row["easiness"]) for row in clear])
        ),
        **first_against_second(grader, mcguffey),
        **{
            f"Stories: share of {early.sum()} {name} of levels 1-3 at grade 3 or under": float(
                np.mean([grader.grade(d) <= EARLY_LEVELS for d in found[early]])
            )
            for name, found in (("Turkish", turkish), ("English", english))
        },
        "Stories: Spearman, Turkish against English": spearman(english, turkish),
        "Stories: Spearman, Turkish against level": spearman(turkish, levels),
    }
    if save:
        bundle = grader.bundle()
        sizes = {"data": "CLEAR and OneStopEnglish", "texts": len(clear), "articles": len(versions)}
        record = {"training": sizes, "validation": {k: float(v) for k, v in results.items()}}
        Bundle(bundle.manifest | record, bundle.tensors).save(save)
    print_table(["Measure", "Result"], results.items())
    print_lessons(lessons, readers, top)


if __name__ == "__main__":
    main()
