"""elva evaluate"""

from pathlib import Path

import click

from elva.cli import options
from elva.training import choices


@click.command()
@options.learning
@click.option("--out", type=options.FOLDER, help="[default: TABLE-evaluation]")
@click.option("--model", metavar="DIR", help="The model to check.  [default: built in]")
@click.option("--recipe", type=click.Choice(choices.RECIPES), help="Cross-validate this instead.")
@click.option("--split", type=click.Choice(choices.SPLITS), help="[default: child]")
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
    """Measure agreement with people's ratings, and write a report and predictions.csv."""
    from elva.api import training
    from elva.cli.summaries import agreement_lines, left_out_line, levels_line
    from elva.intake.word_lists import load_items

    done = training.evaluate(
        *tables,
        out=out or options.beside(tables[0], "evaluation"),
        model=model,
        recipe=recipe,
        split=split,
        folds=folds,
        by=by,
        items=load_items(*item_tables),
        encoder=encoder,
        inputs=inputs,
        settings=settings,
        seed=seed,
        device=device,
    )
    result = done.figures
    if recipe == training.PASSAGES:
        shown = (name for name in ("raw", "calibrated", "published") if name in result)
        lines = [f"  {name:10} {levels_line(result[name])}" for name in shown]
    else:
        lines = [agreement_lines(result["tasks"])]
    lines = [result["method"], left_out_line(result["left_out"]), *lines, f"Report: {done.report}"]
    click.echo("\n".join(lines))
