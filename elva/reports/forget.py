"""Remove one child from everything that elva has stored."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from elva.asr.cache import forget_transcripts
from elva.reports.exports import EXPORTS, default_path
from elva.reports.folder import ResultsFolder
from elva.scoring.encoder import ANSWER_CACHE
from elva.scoring.vector_cache import VectorCache
from elva.store.overrides import read_decisions, remove_lines
from elva.tables import Table, read_tables, write_csv


def holds(folder: ResultsFolder, student: str) -> bool:
    records = (*folder.load().responses, *read_decisions(folder.overrides_file))
    return any(getattr(record, "student", "") == student for record in records)


def forget(student: str, folders: Sequence[ResultsFolder]) -> Iterator[str]:
    """Remove the child, saying what went. Each step can be repeated if a later one fails."""
    digests = {
        r.audio_digest for f in folders for r in f.load().responses if r.student == student
    } - {""}
    if count := forget_transcripts(student, digests):
        yield f"{count} cached transcripts"
    # Embeddings are not filed by child, and cost little to compute again.
    if (count or folders) and VectorCache(ANSWER_CACHE).clear():
        yield "the cache of answer embeddings, whole"
    for folder in folders:
        with folder.claimed(), folder.writing():
            yield from _forget_in(folder, student)


def _forget_in(folder: ResultsFolder, student: str) -> Iterator[str]:
    run = folder.load()
    files = {r.file for r in run.responses if r.student == student}
    for path in sorted(folder.path.glob("manifest-template*.csv")):
        (table,) = read_tables(path, lambda headings: "file" in headings, "a `file` column")
        if kept := _without(table, student, files):
            if len(kept) < len(table.body):
                write_csv(path, table.headings, kept)
                yield f"{len(table.body) - len(kept)} rows of {path}"
        else:
            path.unlink()
            yield str(path)
    for path in (default_path(folder.path, k, t) for k in EXPORTS for t in (True, False)):
        if path.exists():
            path.unlink()
            yield f"{path} (run `elva export` to write it again)"
    marker = b'"student": ' + json.dumps(student).encode()
    if count := remove_lines(folder.overrides_file, lambda line: marker in line):
        yield f"{count} review decisions in {folder.path}"
    others = [response for response in run.responses if response.student != student]
    # If scores.csv is locked it still shows the child, so run.json is put back to say so.
    folder.store(replace(run, responses=others))
    try:
        folder.publish()
    except BaseException:
        folder.store(run)
        raise
    yield f"{len(run.responses) - len(others)} answers in {folder.path}"


def _without(table: Table, student: str, files: set[str]) -> list[dict[str, str]]:
    rows = (dict(zip(table.headings, row.cells, strict=False)) for row in table)
    return [row for row in rows if row.get("student") != student and row["file"] not in files]
