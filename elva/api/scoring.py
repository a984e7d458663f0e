"""Scoring a table, as `elva score` does, without leaving a results folder."""

import logging
import os
import tempfile
from pathlib import Path

import pandas as pd

from elva.api.arguments import word_list
from elva.api.frames import as_frame, as_table, flattened, texts
from elva.asr.recognizer import Recognizer
from elva.errors import InputError
from elva.intake.answer_tables import numbered
from elva.intake.name_parts import parse_task
from elva.intake.responses import Intake
from elva.pipelines.job import ScoringJob
from elva.pipelines.presets import scoring_pipeline
from elva.reports.layouts.long import described, long_sheet
from elva.reports.layouts.sheet import own_columns, own_headings
from elva.scoring.vocabulary.answers import Scorer
from elva.store.gradebook import Gradebook
from elva.store.rows import COLUMNS, Row
from elva.store.runs import Run
from elva.words.items import ItemBank
from elva.words.lookup import with_named

log = logging.getLogger(__name__)


def score_table(
    table: pd.DataFrame | str | Path,
    *,
    items: ItemBank | str | Path | None = None,
    model: str | Path | Scorer | None = None,
    word: str = "",
    task: str = "",
    wave: str = "",
    classroom: str = "",
    language: str = "",
    asr: str | Recognizer = "small",
    device: str = "auto",
) -> pd.DataFrame:
    """Score answers as `elva score` does, and return the columns of `scores.csv` and your own.

    There is a row for each answer, under the index of the row that it came from. An answer that
    cannot be scored keeps its row, with a missing `score` and a `reason`. A column of yours that
    has the name of one of elva's gets `input_` in front.

    Args:
        table: A DataFrame in the long or the wide layout, which is not changed; or any path that
            the command takes. A DataFrame's `file` column is relative to the working folder.
        items: A word list's file, or the words from `load_items`. By default, the built-in ones.
        model: The folder of a scorer from `train`, or a scorer. By default, the built-in one.
        word: The word of every answer, whatever its row says.
        task: Likewise `definition` or `sentence`.
        wave: Likewise the wave.
        classroom: Likewise the class.
        language: `en` or `es`, instead of detecting it.
        asr: For recordings: a Whisper size, hub id or folder, or a recogniser.
        device: `auto`, `cpu` or `cuda`.

    Raises:
        ElvaError: The table, the words or the model cannot be read.
    """
    if task and not parse_task(task):
        raise InputError(f"task is definition or sentence, not {task!r}.")
    if language not in ("", "en", "es"):
        raise InputError(f"language is en or es, not {language!r}.")
    words = word_list(items)
    intake = Intake(words, word, parse_task(task), wave)
    if isinstance(table, str | os.PathLike):
        flat, found = None, intake.settled([Path(table)], classroom.strip())
    else:
        flat = flattened(table)
        found = intake.settled(as_table(flat), classroom.strip())
    for note in dict.fromkeys(intake.notes):
        log.warning("%s", note)
    pipeline = scoring_pipeline(words, model=model, asr=asr, language=language, device=device)
    scored = ScoringJob(pipeline).run([each.response for each in found])
    rows = _filed(Run(scored, with_named(words, scored)))
    result = as_frame(long_sheet(rows, transcripts=True))
    if flat is None or not isinstance(table, pd.DataFrame):
        return result
    positions = [each.row for each in found if each.row is not None]
    _restore_types(result, flat.iloc[positions], rows)
    # pandas refuses to group by a name that both the index and a column have.
    names = [None if name in result.columns else name for name in table.index.names]
    return result.set_axis(table.index[positions].set_names(names))


def _filed(run: Run) -> list[Row]:
    """A gradebook settles names and classes, so the command's results need one too."""
    with tempfile.TemporaryDirectory(prefix="elva-") as folder:
        outcome = Gradebook.open(folder, create=True).runs.store(run)
    for note in outcome.notes:
        log.warning("%s", note)
    return outcome.rows


def _restore_types(result: pd.DataFrame, given: pd.DataFrame, rows: list[Row]) -> None:
    """Put her own columns back in `result` as they were in `given`, which has the same rows."""
    headings = numbered(list(given.columns))
    for heading, column in own_columns(own_headings(rows), map(described, COLUMNS)).items():
        read = [row.machine.extra.get(heading) for row in rows]
        # The wide layout drops `Student Data-`, and has a `score` for each item.
        places = [n for n, name in enumerate(headings) if name.endswith(heading)]
        for place in sorted(places, key=lambda n: len(headings[n])):
            if texts(given.iloc[:, place]) == read:
                result[column.name] = given.iloc[:, place].reset_index(drop=True)
                break
