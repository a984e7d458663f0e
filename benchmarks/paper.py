"""Reproduce Figure 2, Table 1 and the machine rows of Table 2 of Wu et al. 2023."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from benchmarks.common import DATA, print_table
from elva.intake.word_lists import load_items
from elva.metrics import qwk
from elva.scoring.vocabulary.paper import INPUTS
from elva.training.search import Search
from elva.training.splits import fold_numbers
from elva.training.vocabulary.fit_paper import PaperRecipe
from elva.training.vocabulary.ratings import Rating, by_task, read_ratings
from elva.training.vocabulary.recipes import Recipe, assign_folds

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


def held_out_qwk(
    recipe: str, rated: Sequence[Rating], is_test: Sequence[bool], trials: int = 0
) -> float:
    """Any search sees the training rows only."""
    training = [r for r, test in zip(rated, is_test, strict=True) if not test]
    test = [r for r, held in zip(rated, is_test, strict=True) if held]
    found = Recipe(recipe).tune(training, Search(trials)) if trials else {}
    scorer = Recipe(recipe, settings={task: best[0] for task, best in found.items()}).fit(training)
    machine = [judgement.score for judgement in scorer.judge([r.answer for r in test])]
    return qwk(np.array([r.score for r in test]), np.array(machine))


def figure_2(tasks: dict[str, list[Rating]], sample: int, path: Path) -> None:
    figure, rows = Figure(figsize=(12, 6.2), layout="constrained"), []
    panels = figure.subplots(2, len(INPUTS), sharex=True, sharey=True)
    for line, (task, rated) in zip(panels, tasks.items(), strict=True):
        chosen = [rated[i] for i in np.random.default_rng(0).permutation(len(rated))[:sample]]
        scores = np.array([rating.score for rating in chosen])
        for panel, inputs in zip(line, INPUTS, strict=True):
            vectors = PaperRecipe("", inputs=inputs).vectors(chosen)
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


def table_1(tasks: dict[str, list[Rating]], trials: int) -> None:
    def row(recipe: str, task: str, paper: tuple[float, ...]) -> list[object]:
        rated, spreads = tasks[task], []
        split = held_out_qwk(
            recipe, rated, [f == 0 for f in assign_folds(rated, "random", 5)], trials
        )
        for how in ("random", "child"):
            folds = assign_folds(rated, how, 10)
            kappas = [held_out_qwk(recipe, rated, [f == n for f in folds]) for n in range(10)]
            spreads.append(f"{np.mean(kappas):.3f} ± {np.std(kappas):.3f}")
        return [task, recipe, paper[0], split, f"{paper[1]:.3f} ± {paper[2]:.3f}", *spreads]

    print_table(
        [
            "Task",
            "Recipe",
            "80:20, paper",
            "80:20",
            "10-fold, paper",
            "10-fold, random",
            "10-fold, by child",
        ],
        (row(name, task, TABLE_1[name][n]) for n, task in enumerate(tasks) for name in TABLE_1),
    )


def table_2(tasks: dict[str, list[Rating]]) -> None:
    rows = []
    for task, (recipe, paper_all, paper_half) in TABLE_2.items():
        rated = tasks[task]
        removed = np.array([r.answer.item.word in ("erupt", "scientist") for r in rated])
        half = fold_numbers([r.child for r in rated], 2)
        halved = [held_out_qwk(recipe, rated, list(removed & (half == n))) for n in (0, 1)]
        wholly = held_out_qwk(recipe, rated, list(removed))
        rows.append(
            [
                task,
                recipe,
                int(removed.sum()),
                paper_all,
                wholly,
                paper_half,
                float(np.mean(halved)),
            ]
        )
    print_table(
        ["Task", "Recipe", "Answers", "All removed, paper", "All removed", "Half, paper", "Half"],
        rows,
    )


@click.command()
@click.argument("data", type=DATA)
@click.option("--trials", default=2000, help="The search budget for each 80:20 figure.")
@click.option("--sample", default=2000, help="Answers for each task in Figure 2.")
@click.option("--figure", type=click.Path(path_type=Path), default="paper-inputs.png")
def main(data: Path, trials: int, sample: int, figure: Path) -> None:
    """DATA holds responses.csv, and the study's definitions.csv and example-sentences.csv."""
    items = load_items(data / "definitions.csv", data / "example-sentences.csv")
    tasks = by_task(Recipe("qwk-res").usable(read_ratings([data / "responses.csv"], items)).rated)
    table_1(tasks, trials)
    table_2(tasks)
    figure_2(tasks, sample, figure)


if __name__ == "__main__":
    main()
