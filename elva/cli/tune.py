"""elva tune"""

from pathlib import Path

import click

from elva.cli import options
from elva.training import choices


@click.command()
@options.learning
@click.option("--out", type=options.FOLDER, help="The search's folder.  [default: TABLE-tuning]")
@click.option(
    "--recipe", type=click.Choice(choices.TUNABLE_RECIPES), default="qwk-res", show_default=True
)
@click.option("--trials", type=click.IntRange(1), default=2000, show_default=True, help="In all.")
@click.option(
    "--patience",
    type=click.IntRange(1),
    default=200,
    show_default=True,
    help="Stop after this many trials without a gain.",
)
def tune(
    tables: tuple[Path, ...],
    item_tables: tuple[Path, ...],
    encoder: str | None,
    inputs: str,
    seed: int,
    device: str,
    out: Path | None,
    recipe: str,
    trials: int,
    patience: int,
) -> None:
    """Search for a recipe's best settings. Run it again to resume."""
    from elva.training.search import Search, write_settings

    out = out or options.beside(tables[0], "tuning")
    out.mkdir(parents=True, exist_ok=True)
    search = Search(trials, patience, out / "trials.sqlite", seed)
    if recipe == "koztam":
        from elva.training.readability.fit_koztam import KoztamRecipe
        from elva.training.readability.levelled import read_levelled

        found = {
            "passages": KoztamRecipe(read_levelled(tables, seed), encoder, device, seed).tune(
                search
            )
        }
    else:
        from elva.intake.word_lists import load_items
        from elva.training.vocabulary.ratings import check_trainable, read_ratings
        from elva.training.vocabulary.recipes import Recipe

        method = Recipe(recipe, None, encoder, inputs, {}, device, seed)
        rated = method.usable(read_ratings(tables, load_items(*item_tables))).rated
        check_trainable(rated)
        found = method.tune(rated, search)
    write_settings(
        out / "settings.json", recipe, {name: best for name, (best, _, _) in found.items()}
    )
    for name, (best, error, count) in found.items():
        reached = f"MAE {error:.3f}" if recipe == "koztam" else f"QWK {1 - error:.3f}"
        click.echo(f"{name}: validation {reached} after {count} trials")
        click.echo("  " + ", ".join(f"{key} {value:.3g}" for key, value in best.items()))
    click.echo("The best of many trials is flattered by chance, so check it on other data.")
    click.echo(f"Train with: --recipe {recipe} --settings {out}")
