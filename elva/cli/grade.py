"""elva grade"""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from elva.cli import options

if TYPE_CHECKING:
    from elva.pipelines.grading import Grade
    from elva.records import Passage

log = logging.getLogger(__name__)


@click.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)
@click.option(
    "--out", type=options.FOLDER, help="The folder for grades.csv.  [default: PATH-grades]"
)
@click.option("--language", type=click.Choice(["en", "tr"]), help="Instead of detecting it.")
@click.option("--model", help="builtin, koztam, a KOZTAM.pt file, or a folder from `elva train`.")
@click.option("--encoder", help="The encoder under a KOZTAM.pt file.  [default: BERTurk]")
@click.option("--explain", is_flag=True, help="Show which words make each passage hard.")
@click.option("--truncate", is_flag=True, help="Read only the first 512 tokens.")
@options.items
@options.device
def grade(
    paths: tuple[Path, ...],
    out: Path | None,
    language: str | None,
    model: str | None,
    encoder: str | None,
    explain: bool,
    truncate: bool,
    item_tables: tuple[Path, ...],
    device: str,
) -> None:
    """Grade English or Turkish passages. A PATH of - reads standard input."""
    from tqdm import tqdm

    from elva.intake.passages import read_passages
    from elva.intake.word_lists import load_items
    from elva.pipelines.grading import Grade, grading_pipeline
    from elva.reports.grades import write_grades

    out = out or options.beside(Path("stdin") if str(paths[0]) == "-" else paths[0], "grades")
    passages = read_passages(paths)
    pipeline = grading_pipeline(
        load_items(*item_tables),
        model=model,
        language=language or "",
        encoder=encoder,
        truncate=truncate,
        device=device,
    )
    out.mkdir(parents=True, exist_ok=True)
    results = list(tqdm(pipeline.run(passages), "Grading", len(passages), unit=" passages"))
    for passage in results:
        click.echo(_described(passage))
    click.echo(f"Grades: {write_grades(out, results)}")
    graded = [passage for passage in results if passage.status == "graded"]
    if explain and graded:
        _explain(next(s for s in pipeline.stages if isinstance(s, Grade)), graded, out)
    sys.exit(0 if len(graded) == len(results) else 1 if graded else 2)


def _described(passage: "Passage") -> str:
    if passage.status != "graded":
        return f"{passage.id}: not graded. {passage.reasons[0]}"
    lines = [f"{passage.id}: grade {passage.grade} ({passage.language}, {passage.model})"]
    lines += [f"Hardest: {passage.hardest_part}"] if passage.hardest_part else []
    lines += [f"Item words: {', '.join(passage.item_words)}"] if passage.item_words else []
    return "\n  ".join([*lines, *passage.reasons])


def _explain(stage: "Grade", passages: Sequence["Passage"], out: Path) -> None:
    from elva.reports.grades import extremes, write_explanations
    from elva.scoring.readability.attribution import explain

    explained = []
    for passage in passages:
        log.info("Explaining %s", passage.id)
        found = explain(stage.grader(passage.language), passage.hardest_text, passage.language)
        explained.append((passage, found))
        harder, easier = extremes(found)
        click.echo(
            f"{passage.id}\n  Hardest words: {', '.join(harder)}\n"
            f"  Easiest words: {', '.join(easier)}\n"
            f"  Convergence delta {found.delta:.3f}; differs from the cached score by "
            f"{abs(found.difficulty - found.cached_difficulty):.5f}"
        )
        if not found.converged:
            log.warning(
                "The attributions for %s did not converge: read them as a rough guide.", passage.id
            )
    click.echo(f"Heat map: {write_explanations(out, explained)}")
