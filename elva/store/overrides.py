"""People's decisions. They are only ever appended, in a file that no rerun writes."""

import json
import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from elva.errors import StorageError
from elva.storage import check_version, write_atomic, write_failure

log = logging.getLogger(__name__)

FORMAT = 1
VERDICTS = ("0", "1", "2", "DK", "NR")


@dataclass(frozen=True)
class Decision:
    """A verdict, an edit, or the undoing of the last decision that stands on the same answer."""

    answer_id: str
    student: str
    reviewer: str
    time: str
    kind: str = "verdict"  # or `edit`, or `undo`
    verdict: str = ""
    transcript: str | None = None
    rescored: dict[str, Any] | None = None  # the machine's view of an edited transcript
    rubric_reason: str = ""
    matched_definition: str = ""
    blind: bool = False


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def append_decision(path: Path, decision: Decision) -> None:
    try:
        with path.open("a+b") as stream:
            stream.seek(max(0, stream.tell() - 1))
            torn = stream.read(1) not in (b"", b"\n")  # by a crash in an earlier write
            line = json.dumps({"format": FORMAT, **asdict(decision)}).encode()
            stream.write(b"\n" * torn + line + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise write_failure(path, error) from error


def read_decisions(path: Path) -> list[Decision]:
    decisions = []
    for number, line in enumerate(_lines(path), 1):
        try:
            fields = json.loads(line)
            check_version(path, fields.pop("format"), FORMAT)
            decisions.append(Decision(**fields))
        except (ValueError, KeyError, TypeError, AttributeError):
            log.warning("Line %d of %s is damaged, and is skipped.", number, path)
    return decisions


def standing(decisions: Iterable[Decision]) -> dict[str, list[Decision]]:
    """For each answer, its decisions that have not been undone, oldest first."""
    stacks: dict[str, list[Decision]] = {}
    for decision in decisions:
        stack = stacks.setdefault(decision.answer_id, [])
        if decision.kind != "undo":
            stack.append(decision)
        elif stack:
            stack.pop()
    return stacks


def remove_lines(path: Path, unwanted: Callable[[bytes], bool]) -> int:
    lines = _lines(path)
    kept = [line for line in lines if not unwanted(line)]
    if len(kept) < len(lines):
        write_atomic(path, b"".join(line + b"\n" for line in kept))
    return len(lines) - len(kept)


def _lines(path: Path) -> list[bytes]:
    try:
        return [line for line in path.read_bytes().splitlines() if line.strip()]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
