"""elva score"""

import sys
from pathlib import Path

import click

from elva.cli import options


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--out", type=options.FOLDER, help="The results folder.  [default: PATH-results]")
@options.items
@click.option("--model", metavar="DIR", help="A scorer from `elva train`.  [default: built in]")
@click.option("--asr", default="small", show_default=True, help="A Whisper size, hub id or folder.")
@click.option("--word", default="", help="The word that every answer is about.")
@click.option("--task", type=click.Choice(["definition", "sentence"], case_sensitive=False))
@click.option("--wave", default="", help="The wave of every answer, such as pre or post.")
@click.option("--language", type=click.Choice(["en", "es"]), help="Instead of detecting it.")
@click.option("--vad", type=click.Choice(["silero", "webrtc"]), default="silero", show_default=True)
@click.option("--sessions", is_flag=True, help="Each file is one child's whole session.")
@click.option("--dry-run", is_flag=True, help="Show how the input is matched, and score nothing.")
@options.device
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def score(
    paths: tuple[Path, ...],
    out: Path | None,
    item_tables: tuple[Path, ...],
    model: str | None,
    asr: str,
    word: str,
    task: str | None,
    wave: str,
    language: str | None,
    vad: str,
    sessions: bool,
    dry_run: bool,
    device: str,
    scheduler: str | None,
) -> None:
    """Score recordings, a manifest of them, or a table of typed answers."""
    from elva.cli.summaries import intake_listing, run_summary
    from elva.intake.responses import read_responses
    from elva.intake.word_lists import load_items
    from elva.pipelines.job import ScoringJob
    from elva.reports.folder import ResultsFolder, Run, write_manifest_template
    from elva.words.lookup import with_named

    if sessions and (word or task):
        raise click.UsageError("With --sessions, the examiner's questions give the word and task.")
    items = load_items(*item_tables)
    responses = read_responses(*paths, items=items, word=word, task=task or "", wave=wave)
    if dry_run:
        listing, all_matched = intake_listing(responses, items, sessions)
        click.echo(listing)
        sys.exit(0 if all_matched else 1)

    bundle = None if model in (None, "builtin") else str(Path(str(model)).resolve())
    job = ScoringJob(items, bundle, asr, vad, language or "", device, sessions, scheduler)
    folder = ResultsFolder(out or options.beside(paths[0], "results"))
    with folder.claimed():
        folder.check_writable()
        scored = job.run(responses)
        folder.save(Run(scored, with_named(items, scored), bundle, job.about(scored)))
        template = write_manifest_template(folder.path, scored) if not sessions else None
    rows = folder.rows()
    click.echo(run_summary(rows, folder, template))
    if all(row.status == "error" for row in rows):
        sys.exit(2)
    sys.exit(1 if any(row.score is None for row in rows) else 0)
