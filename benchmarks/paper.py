"""Reproduce Wu et al. 2023 by its own protocol and by a clean one, and account for the gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from benchmarks.common import DATA, print_table
from benchmarks.paper_fits import Head, Split, Study
from elva.intake.word_lists import load_items
from elva.metrics import qwk, qwk_gain_interval
from elva.scoring.vocabulary.paper import INPUTS
from elva.training.vocabulary.fit_paper import PaperRecipe
from elva.training.vocabulary.ratings import by_task, read_ratings
from elva.training.vocabulary.recipes import Recipe

Studies = dict[str, Study]
Rows = Iterator[list[object]]

# The paper's 80:20 figure, 10-fold mean and 10-fold spread, for definitions and for sentences.
TABLE_1 = {
    "cce-dense": ((0.749, 0.703, 0.068), (0.677, 0.626, 0.061)),
    "qwk-dense": ((0.771, 0.751, 0.053), (0.651, 0.692, 0.045)),
    "multi-dense": ((0.774, 0.723, 0.065), (0.670, 0.647, 0.049)),
    "cce-res": ((0.750, 0.697, 0.057), (0.671, 0.642, 0.055)),
    "qwk-res": ((0.775, 0.755, 0.058), (0.677, 0.665, 0.043)),
    "multi-res": ((0.779, 0.737, 0.067), (0.669, 0.648, 0.051)),
}
TABLE_2 = {
    "definition": ("multi-res", "0.69-0.71", "0.71-0.75"),
    "sentence": ("qwk-dense", "0.50-0.55", "0.68-0.76"),
}
SEEDS = range(5)
WIRINGS = ("dense", "res")
PARTS = ("table-1", "table-2", "contrastive", "gaps", "figure-2")


def spread(kappas: Sequence[float]) -> str:
    return f"{np.mean(kappas):.3f} ± {np.std(kappas):.3f}"


def tuned_as_paper(study: Study, head: Head) -> Head:
    return study.tuned(head, study.as_paper(study.fifth))


def tuned_cleanly(study: Study, head: Head) -> Head:
    return study.tuned(head, study.clean(study.fifth))


def table_1(studies: Studies) -> None:
    def rows() -> Rows:
        for column, (task, study) in enumerate(studies.items()):
            for recipe, figures in TABLE_1.items():
                split, mean, deviation = figures[column]
                theirs = tuned_as_paper(study, Head(recipe))
                clean = tuned_cleanly(study, Head(recipe))
                yield [
                    *(task, recipe, split),
                    *study.kappas(theirs, [study.as_paper(study.fifth)]),
                    *study.kappas(clean, [study.clean(study.fifth)]),
                    f"{mean:.3f} ± {deviation:.3f}",
                    spread(study.kappas(theirs, study.paper_folds())),
                    spread(study.kappas(clean, study.clean_folds("random"))),
                    spread(study.kappas(clean, study.clean_folds("child"))),
                ]

    ways = ["Its way", "Clean"]
    print_table(
        ["Task", "Recipe", "80:20: paper", *ways, "10-fold: paper", *ways, "Clean, by child"],
        rows(),
    )


def table_2(studies: Studies) -> None:
    def cells(study: Study, head: Head, peeks: bool) -> list[str]:
        words = np.array([r.answer.item.word in ("erupt", "scientist") for r in study.rated])
        wholly, halved = [], []
        for seed in SEEDS:
            held = [words, *(words & half for half in study.folds("child", 2, seed))]
            splits = [study.as_paper(h) if peeks else study.clean(h, seed) for h in held]
            whole, *halves = study.kappas(replace(head, seed=seed), splits)
            wholly.append(whole)
            halved.append(float(np.mean(halves)))
        return [f"{np.mean(k):.3f} ({min(k):.2f} to {max(k):.2f})" for k in (wholly, halved)]

    def rows() -> Rows:
        for task, (recipe, *published) in TABLE_2.items():
            study = studies[task]
            yield [task, "", "The paper", *published]
            for vector in ("[CLS]", "pooler"):
                head = Head(recipe, pooler=vector == "pooler")
                yield [task, vector, "Clean", *cells(study, head, False)]
                yield [task, vector, "Epoch on the two words", *cells(study, head, True)]
                yield [task, vector, "Its way", *cells(study, tuned_as_paper(study, head), True)]

    print_table(["Task", "Vector", "Protocol", "All removed", "Half removed"], rows())


def contrastive(studies: Studies) -> None:
    def compare(study: Study, heads: Sequence[Head], by: str) -> list[object]:
        splits = study.clean_folds(by)
        rows = np.concatenate([np.flatnonzero(split.reported) for split in splits])
        human, children = study.examples.scores[rows], [study.rated[row].child for row in rows]
        old, new = (np.concatenate([study.predict(h, split) for split in splits]) for h in heads)
        low, high = qwk_gain_interval(human, old, new, children)
        before, after = qwk(human, old), qwk(human, new)
        return [before, after, f"{after - before:+.3f} ({low:+.3f} to {high:+.3f})"]

    def rows() -> Rows:
        for task, study in studies.items():
            for wiring in WIRINGS:
                heads = [Head(f"cce-{wiring}"), Head(f"supcon-{wiring}")]
                tuned = [tuned_cleanly(study, head) for head in heads]
                yield [task, wiring, "children", *compare(study, tuned, "child")]
                # The search saw every word, so new words get the default settings.
                yield [task, wiring, "words", *compare(study, heads, "word")]

    print_table(["Task", "Head", "Held out", "cce", "supcon", "Change (95% interval)"], rows())


def gaps(studies: Studies) -> None:
    """Table 1's random 10-fold figure for the dense heads, changing one thing at a time."""

    def clean(study: Study, head: Head) -> list[float]:
        return study.kappas(head, study.clean_folds("random"))

    def fewer(study: Study, head: Head) -> list[float]:
        """We have 77% of the paper's answers, so this takes about the same step again."""
        splits = [
            split._replace(training=split.training & ~study.folds("child", 4, seed)[0])
            for seed, split in enumerate(study.clean_folds("random"), 1)
        ]
        return study.kappas(head, splits)

    def peeking(study: Study, head: Head) -> list[float]:
        splits = [Split(s.training, s.reported, s.reported) for s in study.clean_folds("random")]
        return study.kappas(tuned_cleanly(study, head), splits)

    steps: dict[str, Callable[[Study, Head], list[float]]] = {
        "Clean, default settings": clean,
        "The same on pooler vectors": lambda s, head: clean(s, replace(head, pooler=True)),
        "The same on 3/4 of the training children": fewer,
        "Clean, searched": lambda s, head: clean(s, tuned_cleanly(s, head)),
        "The same, epoch on the reported fold": peeking,
        "Its way": lambda s, head: s.kappas(tuned_as_paper(s, head), s.paper_folds()),
    }
    columns = [(task, f"{loss}-dense") for task in studies for loss in ("cce", "qwk", "multi")]
    print_table(
        ["Protocol", *map(", ".join, columns)],
        (
            [name, *(np.mean(step(studies[task], Head(recipe))) for task, recipe in columns)]
            for name, step in steps.items()
        ),
    )


def figure_2(studies: Studies, sample: int, path: Path) -> None:
    figure, rows = Figure(figsize=(12, 6.2), layout="constrained"), []
    panels = figure.subplots(2, len(INPUTS), sharex=True, sharey=True)
    for line, (task, study) in zip(panels, studies.items(), strict=True):
        rated = study.rated
        chosen = [rated[i] for i in np.random.default_rng(0).permutation(len(rated))[:sample]]
        scores = np.array([rating.score for rating in chosen])
        for panel, inputs in zip(line, INPUTS, strict=True):
            vectors = PaperRecipe("", inputs=inputs).examples(chosen).vectors
            centres = np.array([vectors[scores == score].mean(0) for score in range(3)])[scores]
            within, between = float((vectors - centres).var(0).mean()), float(centres.var(0).mean())
            rows.append([task, inputs, 1000 * within, 1000 * between, between / within])
            points = TSNE(random_state=0, max_iter=500).fit_transform(vectors)
            for score, colour in enumerate(("#e08a2e", "#8fc7d8", "#14506a")):
                panel.scatter(*points[scores == score].T, s=7, color=colour, label=f"score {score}")
            panel.set_title(
                f"{task}: {inputs}\nbetween-class variance {1000 * between:.1f}e-3", size=10
            )
    panels[0][0].legend(fontsize=8)
    figure.savefig(path, dpi=80)
    print_table(["Task", "Input", "Within × 1000", "Between × 1000", "Ratio"], rows)


@click.command()
@click.argument("data", type=DATA)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="[default: all]")
@click.option("--trials", type=click.IntRange(1), default=2000, help="The budget of each search.")
@click.option("--sample", default=2000, help="Answers for each task in Figure 2.")
@click.option("--figure", type=click.Path(path_type=Path), default="paper-inputs.png")
@click.option(
    "--work",
    type=click.Path(file_okay=False, path_type=Path),
    default="paper-work",
    help="Keeps each search and fit, to resume from. Empty it when the training code changes.",
)
def main(
    data: Path, parts: tuple[str, ...], trials: int, sample: int, figure: Path, work: Path
) -> None:
    """DATA holds responses.csv, and the study's definitions.csv and example-sentences.csv."""
    items = load_items(data / "definitions.csv", data / "example-sentences.csv")
    tasks = by_task(Recipe("qwk-res").usable(read_ratings([data / "responses.csv"], items)).rated)
    studies = {task: Study(tasks[task], work, trials) for task in TABLE_2}
    tables = {"table-1": table_1, "table-2": table_2, "contrastive": contrastive, "gaps": gaps}
    for part in parts or PARTS:
        if part in tables:
            tables[part](studies)
        else:
            figure_2(studies, sample, figure)


if __name__ == "__main__":
    main()
