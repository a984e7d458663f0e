"""elva score"""

import functools
import sys
from dataclasses import replace
from pathlib import Path

import click

from elva.cli import options


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--out", type=options.FOLDER, help="The results folder.  [default: PATH-results]")
@click.option("--add", is_flag=True, help="Add to what the folder shows, as a round or a class.")
@options.items
@click.option("--model", metavar="DIR", help="A scorer from `elva train`.  [default: built in]")
@click.option("--asr", default="small", show_default=True, help="A Whisper size, hub id or folder.")
@options.careful
@click.option("--word", default="", help="The word that every answer is about.")
@click.option("--task", type=click.Choice(["definition", "sentence"], case_sensitive=False))
@click.option("--wave", default="", help="The wave of every answer, such as pre or post.")
@click.option("--class", "classroom", default="", help="The class of every answer.")
@click.option("--date", metavar="YYYY-MM-DD", default="", help="The day of every answer.")
@click.option("--language", type=click.Choice(["en", "es"]), help="Instead of detecting it.")
@click.option("--vad", type=click.Choice(["silero", "webrtc"]), default="silero", show_default=True)
@click.option("--sessions", is_flag=True, help="Each file is one child's whole session.")
@click.option("--dry-run", is_flag=True, help="Show how the input is matched, and score nothing.")
@options.learns
@options.device
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def score(
    paths: tuple[Path, ...],
    out: Path | None,
    add: bool,
    item_tables: tuple[Path, ...],
    model: str | None,
    asr: str,
    careful: bool,
    word: str,
    task: str | None,
    wave: str,
    classroom: str,
    date: str,
    language: str | None,
    vad: str,
    sessions: bool,
    dry_run: bool,
    learning: bool | None,
    device: str,
    scheduler: str | None,
) -> None:
    """Score recordings, a manifest of them, or a table of typed answers."""
    from elva.cli.changes import changes_summary, contents_line, nearby_lines, nothing_summary
    from elva.cli.summaries import intake_listing, run_summary
    from elva.intake.responses import read_responses
    from elva.intake.word_lists import load_items
    from elva.pipelines.corrections import correct
    from elva.pipelines.job import ScoringJob
    from elva.pipelines.learning import Learner
    from elva.pipelines.presets import scoring_pipeline
    from elva.reports.folder import ResultsFolder, write_manifest_template
    from elva.store.rounds import checked_date
    from elva.store.runs import Run
    from elva.words.lookup import with_named

    if sessions and (word or task):
        raise click.UsageError("With --sessions, the examiner's questions give the word and task.")
    items = load_items(*item_tables)
    notes: list[str] = []
    given = {"word": word, "task": task or "", "wave": wave, "classroom": classroom.strip()}
    responses = read_responses(*paths, items=items, notes=notes, **given)
    unread = "".join(f"{note}\n" for note in notes)
    if date := checked_date(date):
        responses = [replace(response, date=date) for response in responses]
    if dry_run:
        listing, all_matched = intake_listing(responses, items, sessions)
        click.echo(listing)
        click.echo(unread, err=True, nl=False)
        sys.exit(0 if all_matched else 1)

    bundle = None if model in (None, "builtin") else str(Path(str(model)).resolve())
    pipeline = scoring_pipeline(
        items,
        model=bundle,
        asr=asr,
        careful=careful,
        vad=vad,
        language=language or "",
        device=device,
        sessions=sessions,
    )
    job = ScoringJob(pipeline, scheduler)
    folder = ResultsFolder(out or options.beside(paths[0], "results"))
    begun = out is None and not folder.path.exists()
    with folder.claimed():
        folder.check_writable()
        scored = job.run(responses)
        items = with_named(items, scored)
        sources, chosen = tuple(path.resolve() for path in paths), {"language": language or ""}
        run = Run(scored, items, bundle, job.about(scored), sources, chosen)
        outcome = folder.save(run, add, functools.partial(correct, pipeline))
        stored = [row.machine for row in outcome.rows] if outcome else scored
        template = write_manifest_template(folder.path, stored) if not sessions else None
    click.echo(unread, err=True, nl=False)  # now, since progress bars would push it out of sight
    if outcome is None:
        click.echo(nothing_summary(scored, folder, template), err=True)
        sys.exit(2)
    if learning is not None:
        folder.book.update_settings(learning=learning)
    rows = outcome.rows
    if Learner(folder.book).learn_for(stored):
        rows = folder.book.rows_with(row.id for row in rows)
    if changes := changes_summary(outcome, folder):
        click.echo(changes, err=True)
    for line in nearby_lines(folder, run) if begun else ():
        click.echo(line, err=True)
    folder.refresh()
    click.echo(run_summary(rows, folder, template))
    if add:
        click.echo(contents_line(folder))
    if all(row.status == "error" for row in rows):
        sys.exit(2)
    sys.exit(1 if any(row.score is None for row in rows) else 0)
