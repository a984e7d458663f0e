"""elva grade"""

import logging
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from elva.cli import options

if TYPE_CHECKING:
    from elva.pipelines.grading import Grade
    from elva.records import Passage
    from elva.reports.why import Why

log = logging.getLogger(__name__)

_SENTENCE_CHARACTERS = 240


@click.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)
@click.option(
    "--out", type=options.FOLDER, help="For grades.csv and grades.html.  [default: PATH-grades]"
)
@click.option("--language", type=click.Choice(["en", "tr"]), help="Instead of detecting it.")
@click.option("--model", help="builtin, koztam, a KOZTAM.pt file, or a folder from `elva train`.")
@click.option("--encoder", help="The encoder under a KOZTAM.pt file.  [default: BERTurk]")
@click.option("--explain", is_flag=True, help="For researchers: run Integrated Gradients.")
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
    from elva.intake.passages import read_passages
    from elva.intake.word_lists import load_items
    from elva.pipelines.grading import Grade, grading_pipeline
    from elva.progress import progress
    from elva.reports.grades import write_grades, write_page
    from elva.reports.why import Why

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
    # Delayed, so that a warning about the grader does not land on the bar's line.
    results = list(
        progress("Grading", "passages", pipeline.run(passages), total=len(passages), delay=1)
    )
    stage = next(s for s in pipeline.stages if isinstance(s, Grade))
    told = [
        (p, Why.of(p, stage.grader(p.language)) if p.status == "graded" else None) for p in results
    ]
    for passage, why in told:
        click.echo(_described(why) if why else f"{passage.id}: not graded. {passage.reasons[-1]}")
    click.echo(f"Grades: {write_grades(out, told)}\nTo print: {write_page(out, told)}")
    graded = [passage for passage, why in told if why]
    if explain and graded:
        _explain(stage, graded, out)
    sys.exit(0 if len(graded) == len(results) else 1 if graded else 2)


def _described(why: "Why") -> str:
    passage, to_teach = why.passage, why.profile.to_teach()
    lines = [f"{passage.id}: grade {passage.grade} ({passage.language}, {passage.model})"]
    lines += [f"Likely grade: {why.range} ({why.how_likely})"] if why.range else []
    lines += [*map(str, why.comparisons), why.basis]
    lines += [f"Teach first: {', '.join(to_teach)}"] if to_teach else []
    lines += [f"Item words: {', '.join(passage.item_words)}"] if passage.item_words else []
    lines += [f"Hardest: {passage.hardest_part}"] if passage.hardest_part else []
    lines += ["Hardest sentences:"]
    lines += [
        f"  - {textwrap.shorten(sentence.text, _SENTENCE_CHARACTERS, placeholder='…')}"
        for sentence in why.profile.hardest_sentences()
    ]
    return "\n  ".join([*lines, *why.cautions]) + "\n"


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
            f"{passage.id}\n  Hardest words: {', '.join(harder) or 'none stands out'}\n"
            f"  Easiest words: {', '.join(easier) or 'none stands out'}\n"
            f"  Convergence delta {found.delta:.3f}; differs from the cached score by "
            f"{abs(found.difficulty - found.cached_difficulty):.5f}"
        )
        if not found.converged:
            log.warning(
                "The attributions for %s did not converge: read them as a rough guide.", passage.id
            )
    click.echo(f"Heat map: {write_explanations(out, explained)}")
