"""elva train"""

from pathlib import Path

import click

from elva.cli import options


@click.command()
@options.learning
@click.option("--out", type=options.FOLDER, required=True, help="The folder for the new model.")
@click.option("--recipe", type=click.Choice(options.RECIPES), default="ridge", show_default=True)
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
    from elva.cli.summaries import agreement_lines, left_out_line, levels_line
    from elva.training.search import read_settings

    tuned, advised = read_settings(settings, recipe), True
    out.mkdir(parents=True, exist_ok=True)
    if recipe == "koztam":
        from elva.training.readability.levelled import read_levelled
        from elva.training.readability.levels_evaluation import train_and_test

        bundle, result = train_and_test(read_levelled(tables, seed), encoder, tuned, device, seed)
        click.echo(
            f"{left_out_line(result['left_out'])}\nTest split: {levels_line(result['calibrated'])}"
        )
    else:
        from elva.intake.word_lists import load_items
        from elva.scoring.vocabulary.families import load_scorer
        from elva.training.vocabulary.ratings import read_ratings
        from elva.training.vocabulary.recipes import Recipe
        from elva.training.vocabulary.validated import train_validated
        from elva.training.vocabulary.verdict import is_better

        base = load_scorer(model, device) if adapt or model else None
        method = Recipe(recipe, base, encoder, inputs, tuned, device, seed)
        ratings = method.usable(read_ratings(tables, load_items(*item_tables)))
        trained = train_validated(method, ratings, folds)
        bundle, advised = trained.bundle, is_better(trained.gains) or not trained.gains
        click.echo(left_out_line(ratings.left_out))
        if trained.before:
            click.echo(f"Before adapting:\n{agreement_lines(trained.before)}")
        click.echo(
            f"{'After adapting' if trained.before else 'Agreement'}, with children held out:"
        )
        click.echo(agreement_lines(trained.after))
        if trained.gains:
            click.echo("\n".join(["Change, with its 95% interval:", *map(str, trained.gains)]))
    bundle.save(out)
    if advised:
        click.echo(f"Use it with --model {out}")
    else:
        click.echo(
            f"Keep the model that you have: the one saved in {out} is not shown to be better. "
            "More ratings, of a random sample of answers, may change that."
        )
