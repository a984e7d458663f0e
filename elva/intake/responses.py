"""Turn what the user points at into responses, each matched to a student and an item."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elva.doubts import NOT_LISTED
from elva.errors import InputError
from elva.files import find_files
from elva.intake.answer_tables import Entry, read_entries
from elva.intake.names import Name, parse_part, parse_paths, parse_task
from elva.intake.word_lists import load_items
from elva.records import Recording, Response
from elva.tables import TABLE_SUFFIXES, key_of
from elva.text import headword
from elva.words.items import ItemBank
from elva.words.lookup import listed_name, name_of

AUDIO_SUFFIXES = frozenset(
    """.wav .wave .mp3 .m4a .aac .ogg .oga .opus .flac .webm .weba .3gp .3gpp .amr .wma .aif .aiff
    .aifc .caf .mp4 .mov .mka .mkv .au""".split()
)
MAX_ANSWER_CHARACTERS = 5_000
DUPLICATE = "This child has more than one answer to this item."


def read_responses(
    *paths: str | Path,
    items: ItemBank | None = None,
    word: str = "",
    task: str = "",
    wave: str = "",
    classroom: str = "",
) -> list[Response]:
    """Responses from folders, recordings, manifests or tables of typed answers."""
    intake = Intake(items or load_items(), word, task, wave, classroom)
    return flag_duplicates([response for path in paths for _, response in intake.read(Path(path))])


@dataclass(frozen=True)
class Intake:
    """`word`, `task`, `wave` and `classroom` apply to every response, whatever its name says."""

    items: ItemBank
    word: str = ""
    task: str = ""
    wave: str = ""
    classroom: str = ""

    def read(self, path: Path) -> Iterator[tuple[str, Response]]:
        """Each response, with the place that it came from."""
        if self.word and name_of(self.items, self.word) is None:
            raise InputError(f"{self.word!r} is not in the item bank. Describe it with --items.")
        if path.is_dir():
            yield from self._folder(path)
        elif path.suffix.lower() in AUDIO_SUFFIXES:
            yield from self._recordings(path.parent, [path])
        else:
            yield from self._table(path)

    def _folder(self, folder: Path) -> Iterator[tuple[str, Response]]:
        beside = find_files(folder, AUDIO_SUFFIXES | set(TABLE_SUFFIXES))
        manifests = [
            path
            for path in beside
            if path.parent == folder and re.fullmatch(r"manifest(\.\w+)+", path.name.lower())
        ]
        manifests = [path for path in manifests if path.suffix.lower() in TABLE_SUFFIXES]
        if len(manifests) > 1:
            raise InputError(f"{folder} has {' and '.join(m.name for m in manifests)}. Keep one.")
        listed = list(self._table(manifests[0])) if manifests else []
        taken = {r.audio.path for _, r in listed if isinstance(r.audio, Recording)}
        recordings = [path for path in beside if path.suffix.lower() in AUDIO_SUFFIXES]
        if not recordings and not listed:
            hint = f" To score a table, name it: elva score {beside[0]}" if beside else ""
            raise InputError(f"{folder} holds no recordings.{hint}")
        yield from listed
        yield from self._recordings(folder, [p for p in recordings if _absolute(p) not in taken])

    def _recordings(self, root: Path, paths: list[Path]) -> Iterator[tuple[str, Response]]:
        relative = [path.relative_to(root) for path in paths]
        top = parse_part(root.resolve().name, self.items)
        for path, name in zip(relative, parse_paths(relative, self.items), strict=True):
            # `elva score Pre/` and `elva score 017/` name a wave or a child in the folder itself.
            student = name.student or (top.student if re.search(r"\d", top.student) else "")
            name = Name(student, name.wave or top.wave, name.words, name.tasks or top.tasks)
            heard = Response(file=_shown(path), audio=Recording(_absolute(root / path)))
            yield heard.file, self._matched(heard, name)

    def _table(self, path: Path) -> Iterator[tuple[str, Response]]:
        for entry in read_entries(path, self.items):
            response = Response(transcript=entry.text, extra=dict(entry.extra))
            named = Name()
            if entry.file:
                relative = Path(entry.file.replace("\\", "/"))
                audio = Recording(_locate(path.parent, relative, entry), entry.start, entry.end)
                response = replace(
                    response, file=_shown(relative), audio=audio, transcript=entry.text or None
                )
                named = parse_paths([relative], self.items)[0]
            name = Name(
                entry.student or named.student,
                entry.wave or named.wave,
                (entry.word,) if entry.word else named.words,
                (entry.task,) if entry.task else named.tasks,
            )
            response = self._matched(response, name)
            if not entry.file and not entry.text:
                cause = "is empty. Type NR if the child said nothing"
                response = response.failed(f"The answer at {entry.place} {cause}.")
            elif len(entry.text or "") > MAX_ANSWER_CHARACTERS:
                cause = f"is over the limit of {MAX_ANSWER_CHARACTERS:,} characters"
                response = replace(response, transcript=(entry.text or "")[:MAX_ANSWER_CHARACTERS])
                response = response.failed(f"The answer at {entry.place} {cause}.")
            yield entry.place, response

    def _matched(self, response: Response, name: Name) -> Response:
        named_words = [name_of(self.items, word) or headword(word) for word in name.words]
        named_tasks = [parse_task(task) for task in name.tasks]
        word = name_of(self.items, self.word) if self.word else _only(named_words)
        task = self.task or _only(named_tasks)
        student = name.student
        # In `017_gravity_def.wav` the word is merely missing from the bank.
        parts = re.fullmatch(r"(\D{0,3}\d+)[ _-]+([^\W\d_]{3,}\D*)", student)
        if parts and not word and not named_words and task and response.file:
            student, word = parts[1], listed_name(self.items, parts[2]) or headword(parts[2])
            if word not in self.items and name_of(self.items, word):
                response = response.flagged(NOT_LISTED.naming(repr(word)))
        response = replace(
            response, student=student, wave=self.wave or name.wave, word=word or "", task=task
        )
        response = replace(response, classroom=self.classroom)
        if (word and named_words and word not in named_words) or (
            task and named_tasks and task not in named_tasks
        ):
            return response.flagged("Its name or row gives another item than --word or --task.")
        return response


def flag_duplicates(responses: Sequence[Response]) -> list[Response]:
    def key(r: Response) -> tuple[str, ...]:
        return r.classroom, r.student, r.wave, r.word, r.task

    counts = Counter(key(r) for r in responses if r.student and r.word and r.task)
    return [r.flagged(DUPLICATE) if counts[key(r)] > 1 else r for r in responses]


def _only(values: Sequence[str]) -> str:
    return values[0] if len(values) == 1 else ""


def _absolute(path: Path) -> str:
    return str(path.parent.resolve() / path.name)


def _shown(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix().encode(errors="replace").decode())


def _locate(beside: Path, relative: Path, entry: Entry) -> str:
    """A manifest's file, which may differ in case or accents from the one on disk."""
    folders = [beside, *(Path(v) for k, v in entry.extra if key_of(k) == "folder" and v)]
    for folder in folders:
        found = folder
        try:
            for part in relative.parts:
                if (found / part).exists():
                    found /= part
                    continue
                wanted = _shown(Path(part)).casefold()
                (found,) = (
                    path
                    for path in found.iterdir()
                    if wanted in (_shown(Path(n)).casefold() for n in (path.name, path.stem))
                )
        except (OSError, ValueError):
            continue
        return _absolute(found)
    return str(beside.resolve() / relative)
