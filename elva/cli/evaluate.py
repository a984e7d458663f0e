"""elva evaluate"""

import logging
from pathlib import Path

import click

from elva.cli import options

log = logging.getLogger(__name__)


@click.command()
@options.learning
@click.option("--out", type=options.FOLDER, help="[default: TABLE-evaluation]")
@click.option("--model", metavar="DIR", help="The model to check.  [default: built in]")
@click.option("--recipe", type=click.Choice(options.RECIPES), help="Cross-validate this instead.")
@click.option("--split", type=click.Choice(["child", "word", "random"]), help="[default: child]")
@click.option("--folds", type=click.IntRange(2), help="[default: 10]")
@click.option("--by", multiple=True, metavar="COLUMN", help="Also give results by this column.")
@options.settings
def evaluate(
    tables: tuple[Path, ...],
    item_tables: tuple[Path, ...],
    encoder: str | None,
    inputs: str,
    seed: int,
    device: str,
    out: Path | None,
    model: str | None,
    recipe: str | None,
    split: str | None,
    folds: int | None,
    by: tuple[str, ...],
    settings: Path | None,
) -> None:
    """Measure agreement with people's ratings, and write a report."""
    from elva.cli.summaries import agreement_lines, left_out_line, levels_line
    from elva.intake.word_lists import load_items
    from elva.reports.evaluation_page import write_evaluation
    from elva.training.search import read_settings
    from elva.training.vocabulary import validated
    from elva.training.vocabulary.ratings import read_ratings
    from elva.training.vocabulary.recipes import DEFAULT, Recipe

    recipe = recipe or (DEFAULT if split or folds or encoder else None)
    if model and recipe not in (None, "koztam"):
        raise click.UsageError("Give --model to check a model, or --recipe to cross-validate.")
    tuned = read_settings(settings, recipe or DEFAULT)
    out = out or options.beside(tables[0], "evaluation")
    out.mkdir(parents=True, exist_ok=True)
    if recipe == "koztam":
        from elva.training.readability.levelled import read_levelled
        from elva.training.readability.levels_evaluation import evaluate_grader, train_and_test

        corpus = read_levelled(tables, seed)
        if model:
            result = evaluate_grader(model, corpus, encoder, device)
        else:
            result = train_and_test(corpus, encoder, tuned, device, seed, ablate=True)[1]
        lines = [f"  {name:10} {levels_line(result[name])}" for name in ("raw", "calibrated")]
        lines += (
            [f"  {'published':10} {levels_line(result['published'])}"]
            if "published" in result
            else []
        )
    else:
        ratings = read_ratings(tables, load_items(*item_tables))
        if recipe:
            method = Recipe(recipe, None, encoder, inputs, tuned, device, seed)
            result = validated.evaluate_recipe(
                method, method.usable(ratings), split or "child", folds or 10, by
            ).figures
        else:
            result = validated.evaluate_model(model, ratings, by, device).figures
        lines = [agreement_lines(result["tasks"])]
    if result["caution"]:
        log.warning("%s", result["caution"])
    page = write_evaluation(out, result)
    click.echo(
        "\n".join([result["method"], left_out_line(result["left_out"]), *lines, f"Report: {page}"])
    )
