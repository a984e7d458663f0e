"""Turn what the user points at into responses, each matched to a student and an item."""

import functools
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from elva import archives
from elva.doubts import DUPLICATE, NAMES_OTHER_ITEM, NOT_LISTED, UNNAMED_CHILD, WHICH_CHILD
from elva.errors import InputError
from elva.intake import folders
from elva.intake.answer_tables import Entry, read_entries
from elva.intake.children import child_key
from elva.intake.classes import Found, with_classes
from elva.intake.name_parts import PartReader, parse_task
from elva.intake.names import Name, parse_paths
from elva.intake.word_lists import load_items
from elva.records import Recording, Response
from elva.tables import Table, key_of
from elva.text import headword
from elva.words.items import ItemBank
from elva.words.lookup import listed_name, name_of

log = logging.getLogger(__name__)

MAX_ANSWER_CHARACTERS = 5_000
_IN_CLOUD = "The recording is in iCloud, and not on this computer. Download it, and score again."


def read_responses(
    *paths: str | Path,
    items: ItemBank | None = None,
    word: str = "",
    task: str = "",
    wave: str = "",
    classroom: str = "",
    notes: list[str] | None = None,
) -> list[Response]:
    """Responses from folders, zips, recordings, manifests or tables of typed answers.

    Args:
        paths: What to read. They are read together, so that two classes are kept apart.
        items: The words to look for in names. By default, the built-in list.
        word: The word of every response, whatever its name or row says.
        task: Likewise `definition` or `sentence`.
        wave: Likewise the wave.
        classroom: Likewise the class.
        notes: A list that gains a sentence about each file, sheet or column that was not read,
            and each class that was inferred. Without it, they are logged as warnings.
    """
    intake = Intake(items or load_items(), word, task, wave)
    found = intake.settled([Path(path) for path in paths], classroom)
    for note in dict.fromkeys(intake.notes):
        (log.warning if notes is None else notes.append)(note)
    return [each.response for each in found]


@dataclass(frozen=True)
class _Clip:
    path: Path
    file: str  # as results show it


@dataclass
class Intake:
    """`word`, `task` and `wave` apply to every response, whatever its name or row says."""

    items: ItemBank
    word: str = ""
    task: str = ""
    wave: str = ""
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._name_of = functools.cache(functools.partial(name_of, self.items))
        if self.word and self._name_of(self.word) is None:
            raise InputError(f"{self.word!r} is not in the item bank. Describe it with --items.")
        given = [str(self._name_of(self.word))] if self.word else []
        self._reader = PartReader([*self.items, *given])
        self._locator = folders.Locator()

    def settled(self, sources: Sequence[Path] | Table, classroom: str = "") -> list[Found]:
        """Everything in `sources`, with its class and any doubt about whose it is."""
        found = self.gather(sources)
        responses = with_classes(found, classroom, self.notes)
        # One recording, or a table with no children at all, needs nobody to belong to.
        if any(r.student for r in responses) or sum(bool(r.file) for r in responses) > 1:
            responses = [
                r if r.student or r.status or each.rivals else r.flagged(UNNAMED_CHILD)
                for r, each in zip(responses, found, strict=True)
            ]
        responses = [
            r.flagged(WHICH_CHILD.naming(" or ".join(each.rivals)))
            if each.rivals and not r.status
            else r
            for r, each in zip(responses, found, strict=True)
        ]
        pairs = zip(found, flag_duplicates(responses), strict=True)
        return [replace(each, response=response) for each, response in pairs]

    def read(self, path: Path | Table) -> Iterator[tuple[str, Response]]:
        """Each response in `path`, with the place that it came from. Any notes are logged."""
        found = self.gather(path if isinstance(path, Table) else [path])
        yield from ((each.place, each.response) for each in found)
        while self.notes:
            log.warning(self.notes.pop(0))

    def gather(self, paths: Sequence[Path] | Table) -> list[Found]:
        """Everything in `paths`, in their order, or in a table in memory."""
        if isinstance(paths, Table):
            entries = read_entries(paths, (), self.items, self._reader, self.notes)
            return self._entries(paths.path, entries)
        whole = [Path(os.path.abspath(path)) for path in paths]
        homes = [p if p.is_dir() or archives.is_zip(p) else p.parent for p in whole]
        top = _common_folder(homes)
        pieces = [
            piece
            for path, home in zip(paths, homes, strict=True)
            for piece in self._pieces(path, home, top)
        ]
        clips = [piece for piece in pieces if isinstance(piece, _Clip)]
        names = parse_paths(
            [folders.name_parts(_under(top, clip.path)) for clip in clips],
            self._reader,
            self.notes,
            top=top.stem if archives.is_zip(top) else top.name,
            word_is_known=bool(self.word),
        )
        named = iter(names)
        return [
            self._heard(piece, next(named), len(paths) == 1) if isinstance(piece, _Clip) else piece
            for piece in pieces
        ]

    def _pieces(self, path: Path, home: Path, top: Path) -> Sequence[Found | _Clip]:
        if path.is_dir() or archives.is_zip(path):
            return self._folder(home, top)
        if folders.is_recording(path):
            return [_Clip(home / path.name, folders.shown(Path(folders.true_name(path))))]
        return self._table(path, top)

    def _folder(self, root: Path, top: Path) -> list[Found | _Clip]:
        contents = folders.contents_of(root)
        if not contents.recordings and root.is_dir():
            for path in [path for path in contents.others if archives.is_zip(path)]:
                contents.others.remove(path)
                contents.add(folders.contents_of(path))
        listed = [each for path in contents.manifests for each in self._table(path, top)]
        if not contents.recordings and not listed:
            raise InputError(folders.why_empty(root, contents.others))
        taken = {a.path for each in listed if isinstance(a := each.response.audio, Recording)}
        clips = [
            _Clip(path, folders.shown(path.with_name(folders.true_name(path)).relative_to(root)))
            for path in contents.recordings
            if not taken or folders.absolute(path) not in taken
        ]
        unread = [path for path in contents.others if folders.absolute(path) not in taken]
        self.notes += folders.unread_notes(root, unread)
        return [*listed, *clips]

    def _heard(self, clip: _Clip, name: Name, alone: bool) -> Found:
        response = Response(file=clip.file, audio=Recording(folders.absolute(clip.path)))
        response = self._matched(response, name, from_file_name=True)
        if folders.in_cloud(clip.path):
            response = response.failed(_IN_CLOUD)
        return Found(clip.file, response, name.groups, name.rivals, in_folder=alone)

    def _table(self, path: Path, top: Path) -> list[Found]:
        above = _under(top, Path(os.path.abspath(path))).parent.parts
        context = (self._reader.read_top(top.name).classroom, *above)
        entries = read_entries(path, context, self.items, self._reader, self.notes)
        return self._entries(path, entries)

    def _entries(self, path: Path, entries: Sequence[Entry]) -> list[Found]:
        files = {e.file: Path(e.file.replace("\\", "/")) for e in entries if e.file}
        parts = [folders.name_parts(relative) for relative in files.values()]
        names = parse_paths(
            parts, self._reader, self.notes, word_is_known=any(e.name.words for e in entries)
        )
        named = dict(zip(files, names, strict=True))
        return [self._listed(path, e, files.get(e.file), named.get(e.file)) for e in entries]

    def _listed(self, table: Path, entry: Entry, file: Path | None, named: Name | None) -> Found:
        response, name = Response(transcript=entry.text, extra=dict(entry.extra)), entry.name
        if file and named:
            elsewhere = [Path(v) for k, v in entry.extra if key_of(k) == "folder" and v]
            path = self._locator.find([table.parent, *elsewhere], file)
            audio = Recording(path, entry.start, entry.end)
            response = replace(
                response, file=folders.shown(file), audio=audio, transcript=entry.text or None
            )
            name = name.filled_from(named)
        response = self._matched(response, name, from_file_name=not entry.name.words)
        if not entry.file and not entry.text:
            cause = "is empty. Type NR if the child said nothing"
            response = response.failed(f"The answer at {entry.place} {cause}.")
        elif len(entry.text or "") > MAX_ANSWER_CHARACTERS:
            cause = f"is over the limit of {MAX_ANSWER_CHARACTERS:,} characters"
            response = replace(response, transcript=(entry.text or "")[:MAX_ANSWER_CHARACTERS])
            response = response.failed(f"The answer at {entry.place} {cause}.")
        elif isinstance(response.audio, Recording) and folders.in_cloud(Path(response.audio.path)):
            response = response.failed(_IN_CLOUD)
        return Found(entry.place, response, name.groups, name.rivals, row=entry.row)

    def _matched(self, response: Response, name: Name, from_file_name: bool) -> Response:
        named_words = [self._name_of(word) or headword(word) for word in name.words]
        named_tasks = [parse_task(task) for task in name.tasks]
        word = str(self._name_of(self.word)) if self.word else _only(named_words)
        task = self.task or _only(named_tasks)
        only_named = from_file_name and word and not self.word and self._name_of(word)
        if only_named and not listed_name(self.items, word):  # it may be a surname, such as Bank
            response = response.flagged(NOT_LISTED.naming(repr(word)))
        response = replace(
            response,
            student=name.student,
            classroom=name.classroom,
            wave=self.wave or name.wave,
            date=name.date,
            word=word,
            task=task,
        )
        if (word and named_words and word not in named_words) or (
            task and named_tasks and task not in named_tasks
        ):
            return response.flagged(NAMES_OTHER_ITEM)
        return response


def flag_duplicates(responses: Sequence[Response]) -> list[Response]:
    """`responses`, with a doubt on each that shares its child, wave and item with another."""

    def key(r: Response) -> tuple[str, ...]:
        return r.classroom, child_key(r.student), r.wave, r.word, r.task

    counts = Counter(key(r) for r in responses if r.student and r.word and r.task)
    return [r.flagged(DUPLICATE) if counts[key(r)] > 1 else r for r in responses]


def _only(values: Sequence[str]) -> str:
    return values[0] if len(values) == 1 else ""


def _common_folder(paths: Sequence[Path]) -> Path:
    try:
        return Path(os.path.commonpath(paths))
    except ValueError:  # there are none, or they are on different drives
        return Path()


def _under(top: Path, path: Path) -> Path:
    return path.relative_to(top if path.is_relative_to(top) else path.anchor)
