"""Sort what a folder or a zip holds into recordings, manifests and the rest."""

import functools
import mimetypes
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from elva import archives, files
from elva.asr.audio import has_sound
from elva.errors import InputError
from elva.tables import TABLE_SUFFIXES

AUDIO_SUFFIXES = frozenset(
    """.wav .wave .mp3 .m4a .aac .ogg .oga .opus .flac .webm .weba .3gp .3gpp .amr .wma .aif .aiff
    .aifc .caf .mp4 .mov .mka .mkv .au .m4v .m4b .m4r .3ga .3g2 .qta .wmv .asf .ogv .w64 .bwf
    .avi""".split()
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "icon\r")
_NAMED = 8


@dataclass
class Contents:
    """The files of a folder or a zip, by what elva can do with them."""

    recordings: list[Path] = field(default_factory=list)
    manifests: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)

    def add(self, more: "Contents") -> None:
        """Take in the files of `more`."""
        self.recordings += more.recordings
        self.manifests += more.manifests
        self.others += more.others


def contents_of(root: Path) -> Contents:
    """Everything in the folder or zip `root`, but for the system's own files."""
    if archives.is_zip(root):
        inside = (path.relative_to(root) for path in archives.members(root))
        paths = sorted(root / path for path in inside if not any(map(files.is_litter, path.parts)))
    else:
        paths = files.find_files(root)
    contents = Contents()
    for path in paths:
        if is_manifest(path):
            if twin := next((m for m in contents.manifests if m.parent == path.parent), None):
                raise InputError(f"{path.parent} has {twin.name} and {path.name}. Keep one.")
            contents.manifests.append(path)
        elif is_recording(path):
            contents.recordings.append(path)
        elif path.name.lower() not in _SYSTEM_FILES:
            contents.others.append(path)
    return contents


def is_table(path: Path) -> bool:
    """Whether `path` is named as a table."""
    return path.suffix.lower() in TABLE_SUFFIXES


def is_manifest(path: Path) -> bool:
    """Whether `path` has the name under which a folder lists its recordings."""
    return bool(re.fullmatch(r"manifest(\.\w+)+", path.name.lower())) and is_table(path)


def is_recording(path: Path) -> bool:
    """Whether `path` is a recording: by its extension, or else by what is in it."""
    name = Path(true_name(path))
    if name.suffix.lower() in AUDIO_SUFFIXES:
        return True
    kind = mimetypes.guess_type(f"file{name.suffix}")[0] or ""
    plainly_not = is_table(path) or archives.is_zip(path) or kind.startswith(("image/", "text/"))
    return not plainly_not and has_sound(str(path))


def true_name(path: Path) -> str:
    """The name of `path`, or of the file in iCloud that it stands for."""
    return path.name.removeprefix(".").removesuffix(".icloud") if in_cloud(path) else path.name


def in_cloud(path: Path) -> bool:
    """Whether `path` is what iCloud leaves in the place of a file that it has not downloaded."""
    return path.suffix == ".icloud"


def name_parts(relative: Path) -> tuple[str, ...]:
    """The folders and name of `relative`, without the extension. `017.hero.def` has none."""
    name = Path(true_name(relative))
    ending = name.suffix.lower()
    known = ending in AUDIO_SUFFIXES or ending in (*TABLE_SUFFIXES, ".dat", ".bin", ".tmp", ".txt")
    folders = (re.sub(r"(?i)\.zip$", "", part) for part in relative.parent.parts)
    return (*folders, name.stem if known else name.name)


def shown(path: Path) -> str:
    """`path` as results give it, the same on every system."""
    return unicodedata.normalize("NFC", path.as_posix().encode(errors="replace").decode())


def absolute(path: Path) -> str:
    """Where `path` is. A link keeps its own name."""
    return str(path.parent.resolve() / path.name)


def unread_notes(root: Path, paths: Sequence[Path]) -> list[str]:
    """Sentences that name the `paths` under `root` that were not read, a kind of file in each."""
    kinds = defaultdict(list)
    for path in paths:
        kinds[path.suffix.lower()].append(shown(path.relative_to(root)))
    notes = []
    for suffix, names in kinds.items():
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        why = "no sound that elva can read"
        if suffix in (".zip", *TABLE_SUFFIXES):
            why = "to score one, name it in the command"
        listed = ", ".join(names[:_NAMED])
        notes.append(f"Not read from “{root.resolve().name}” ({why}): {listed}{more}.")
    return notes


def why_empty(root: Path, others: Sequence[Path]) -> str:
    """The message for a `root` that holds only the files `others`."""
    table = next(filter(is_table, others), None)
    if table and root.is_dir():
        return f"{root} holds no recordings. To score a table, name it: elva score {table}"
    advice = ["Unpack it to score its tables."] if table else unread_notes(root, others)
    return " ".join([f"{root} holds no recordings.", *advice])


class Locator:
    """Finds a manifest's files, which may differ in case, accents or extension from the disk's."""

    def __init__(self) -> None:
        self._listing = functools.cache(self._list)
        self._zipped = functools.cache(self._list_zip)

    def find(self, folders: Sequence[Path], relative: Path) -> str:
        """The file `relative` in the first of `folders` that has it, or else in the first."""
        for folder in folders:
            if archives.exists(folder / relative):
                return absolute(folder / relative)
            found = folder
            for part in relative.parts:
                matches = self._listing(found).get(shown(Path(part)).casefold(), [])
                if len(matches) > 1:  # `a` beside `a.wav`, or a recording beside its transcript
                    exact = [path for path in matches if path.name == part]
                    matches = exact or [p for p in matches if p.suffix.lower() in AUDIO_SUFFIXES]
                if part == ".." or Path(part).is_absolute():
                    matches = [found / part]
                if len(matches) != 1:
                    break
                found = matches[0]
            else:
                return absolute(found)
        return str(folders[0].resolve() / relative)

    def _list(self, folder: Path) -> dict[str, list[Path]]:
        listing = defaultdict(list)
        try:
            outer = next(filter(archives.is_zip, (folder, *folder.parents)), None)
            for path in self._zipped(outer)[folder] if outer else folder.iterdir():
                name = Path(true_name(path))
                for key in {shown(Path(text)).casefold() for text in (name.name, name.stem)}:
                    listing[key].append(path)
        except (OSError, ValueError):
            return {}
        return listing

    def _list_zip(self, outer: Path) -> dict[Path, set[Path]]:
        folders = defaultdict(set)
        for member in archives.members(outer):
            for path in (member, *member.parents):
                folders[path.parent].add(path)
        return folders
