"""The results folder. `run.json` and `overrides.jsonl` are the record; the rest is derived."""

import contextlib
import functools
import hashlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from elva.errors import InputError, StorageError
from elva.pipelines.presets import scoring_pipeline
from elva.records import Recording, Response
from elva.reports.report import render_report
from elva.storage import private_folder, read_versioned, write_atomic, write_failure, write_json
from elva.store.overrides import Decision, append_decision, read_decisions
from elva.store.rows import COLUMNS, Row, answer_ids, merge, rescored_fields
from elva.tables import write_csv
from elva.words.items import ItemBank, restore_item

log = logging.getLogger(__name__)

FORMAT = 1


@dataclass(frozen=True)
class Run:
    """What the machine made of one input."""

    responses: list[Response]
    items: ItemBank
    model: str | None = None
    about: dict[str, str] = field(default_factory=dict)
    rescored: dict[str, Any] = field(default_factory=dict)

    def rescore(self, response: Response, text: str) -> Response:
        """The machine's view of a transcript that a person has corrected."""
        typed = Response(word=response.word, task=response.task, transcript=text)
        return scoring_pipeline(self.items, model=self.model)([typed])[0]


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.run_file = path / "run.json"
        self.overrides_file = path / "overrides.jsonl"
        self.scores_file = path / "scores.csv"
        self.report_file = path / "report.html"

    def load(self) -> Run:
        if not self.run_file.is_file():
            raise InputError(
                f"{self.path} is not a results folder: give one that `elva score` wrote."
            )
        status = self.run_file.stat()
        return _load(self.run_file, (status.st_ino, status.st_mtime_ns, status.st_size))

    def rows(self) -> list[Row]:
        run = self.load()
        return merge(run.responses, read_decisions(self.overrides_file), run.rescored)

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder for a whole run, so that a second run is refused at once."""
        with self._lock(
            "run", 0, f"Another elva run is writing to {self.path}. Wait, or use --out."
        ):
            yield

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder for one change, so that a rerun and an open review take turns."""
        with self._lock("write", 120, f"Another elva process is still writing to {self.path}."):
            for leftover in self.path.glob(".*.partial"):
                leftover.unlink(missing_ok=True)
            yield

    def check_writable(self) -> None:
        """Refuse, before any work, a folder that a newer release wrote."""
        read_decisions(self.overrides_file)
        if self.run_file.is_file():
            try:
                self.load()
            except StorageError as error:
                raise StorageError(f"{error} Choose another --out, or move that file.") from error
        elif self.scores_file.exists() and b",machine_score," not in self.scores_file.read_bytes():
            raise StorageError(f"{self.scores_file} was not written by elva. Choose another --out.")

    def save(self, run: Run) -> None:
        """Store a new run, with edited transcripts scored by its model."""
        edited = [
            r for r in merge(run.responses, read_decisions(self.overrides_file), {}) if r.edited
        ]
        rescored = {
            row.id: {
                "text": row.machine.transcript,
                "fields": rescored_fields(run.rescore(row.machine, row.machine.text)),
            }
            for row in edited
        }
        with self.writing():
            self.store(replace(run, rescored=rescored))
            self.publish()

    def store(self, run: Run) -> None:
        ids = set(answer_ids(run.responses))
        content = {
            "format": FORMAT,
            "about": run.about,
            "model": run.model,
            "items": [asdict(item) for item in run.items.values()],
            "responses": [_stored(response) for response in run.responses],
            "rescored": {key: value for key, value in run.rescored.items() if key in ids},
        }
        self._register()
        write_json(self.run_file, content)

    def publish(self) -> None:
        """Write `report.html` and `scores.csv`. The caller holds `writing`."""
        run, rows = self.load(), self.rows()
        write_atomic(self.report_file, render_report(rows, run.about))
        cells = [row.cells() for row in rows]
        columns = dict.fromkeys([*COLUMNS, *(name for row in cells for name in row)])
        try:
            write_csv(self.scores_file, list(columns), cells)
        except StorageError as error:
            advice = f"Nothing is lost: `elva report {self.path}` will write it."
            raise StorageError(f"{error} {advice}") from error

    def decide(self, decision: Decision) -> None:
        with self.writing():
            if decision.answer_id not in answer_ids(self.load().responses):
                raise InputError("That answer is no longer in the results. Reload the page.")
            append_decision(self.overrides_file, decision)

    def _register(self) -> None:
        """Note the folder's place, for `elva forget`."""
        place = str(self.path.resolve()).encode(errors="surrogateescape")
        try:
            write_atomic(private_folder("folders") / hashlib.sha256(place).hexdigest(), place)
        except (OSError, StorageError):
            log.warning("`elva forget` will not find %s unless you name it.", self.path)

    @contextlib.contextmanager
    def _lock(self, name: str, wait: float, busy: str) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            held = FileLock(self.path / f".{name}.lock", timeout=wait).acquire()
        except Timeout as error:
            raise StorageError(busy) from error
        except OSError as error:
            raise write_failure(self.path, error) from error
        with held:
            yield


def known_folders() -> list[ResultsFolder]:
    """Results folders that this account has written, and that are still in their place."""
    notes = sorted(private_folder("folders").glob("[!.]*"))
    folders = (ResultsFolder(Path(n.read_bytes().decode(errors="surrogateescape"))) for n in notes)
    return [folder for folder in folders if folder.run_file.is_file()]


def write_manifest_template(folder: Path, responses: Sequence[Response]) -> Path | None:
    """List the unmatched recordings to be filled in. A template already there is never replaced."""
    rows = [
        {
            **{name: getattr(r, name) for name in ("file", "student", "word", "task", "wave")},
            **{"start": r.audio.start, "end": r.audio.end, "heard": r.transcript},
            "folder": str(Path(r.audio.path).parents[len(Path(r.file).parts) - 1]),
        }
        for r in responses
        if r.status == "unmatched" and isinstance(r.audio, Recording)
    ]
    if not rows:
        return None
    fresh = folder / ".manifest-template.new"
    write_csv(fresh, list(rows[0]), rows)
    number, path = 1, folder / "manifest-template.csv"
    while path.exists() and path.read_bytes() != fresh.read_bytes():
        number += 1
        path = folder / f"manifest-template-{number}.csv"
    return fresh.replace(path)


def _stored(response: Response) -> dict[str, Any]:
    recording = response.audio if isinstance(response.audio, Recording) else None
    blank = vars(Response())
    fields = vars(response) | {"audio": recording and vars(recording)}
    return {name: value for name, value in fields.items() if value != blank[name]}


@functools.lru_cache(maxsize=1)
def _load(path: Path, stamp: tuple[int, ...]) -> Run:
    content = read_versioned(path, FORMAT)
    try:
        responses = [
            Response(
                **fields
                | {"audio": Recording(**fields["audio"]) if "audio" in fields else None}
                | {"reasons": tuple(fields.get("reasons", ()))}
            )
            for fields in content["responses"]
        ]
        items = {fields["word"]: restore_item(fields) for fields in content["items"]}
        return Run(responses, items, content["model"], content["about"], content["rescored"])
    except (KeyError, TypeError) as error:
        raise StorageError(f"{path} is damaged.") from error
