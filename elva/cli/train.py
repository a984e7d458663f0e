"""elva train"""

from pathlib import Path

import click

from elva.cli import options
from elva.training import choices


@click.command()
@options.learning
@click.option("--out", type=options.FOLDER, required=True, help="The folder for the new model.")
@click.option("--recipe", type=click.Choice(choices.RECIPES), default="ridge", show_default=True)
@click.option("--adapt", is_flag=True, help="Start from the built-in model, or from --model.")
@click.option("--model", metavar="DIR", help="The model to adapt.")
@options.settings
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    help="Folds of children for the held-out figures.",
)
def train(
    tables: tuple[Path, ...],
    item_tables: tuple[Path, ...],
    encoder: str | None,
    inputs: str,
    seed: int,
    device: str,
    out: Path,
    recipe: str,
    adapt: bool,
    model: str | None,
    settings: Path | None,
    folds: int,
) -> None:
    """Train a scorer on rated answers, or a grader on levelled texts."""
    from elva.api import training
    from elva.cli.summaries import agreement_lines, left_out_line, levels_line
    from elva.intake.word_lists import load_items

    trained = training.train(
        *tables,
        out=out,
        recipe=recipe,
        items=load_items(*item_tables),
        adapt=adapt,
        model=model,
        folds=folds,
        encoder=encoder,
        inputs=inputs,
        settings=settings,
        seed=seed,
        device=device,
    )
    click.echo(left_out_line(trained.left_out))
    if recipe == training.PASSAGES:
        click.echo(f"Test split: {levels_line(trained.figures['calibrated'])}")
    else:
        if trained.before:
            click.echo(f"Before adapting:\n{agreement_lines(trained.before)}")
        click.echo(
            f"{'After adapting' if trained.before else 'Agreement'}, with children held out:"
        )
        click.echo(agreement_lines(trained.figures))
        if trained.gains:
            click.echo("\n".join(["Change, with its 95% interval:", *map(str, trained.gains)]))
    if trained.recommended:
        click.echo(f"Use it with --model {out}")
    else:
        click.echo(
            f"Keep the model that you have: the one saved in {out} is not shown to be better. "
            "More ratings, of a random sample of answers, may change that."
        )
