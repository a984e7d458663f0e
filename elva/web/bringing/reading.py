"""What a teacher has dropped in, read as responses."""

from dataclasses import dataclass, field
from pathlib import Path

from elva import archives
from elva.errors import InputError
from elva.intake import folders
from elva.intake.responses import read_responses
from elva.records import Recording, Response
from elva.web import uploads
from elva.words.items import ItemBank


@dataclass
class Brought:
    """The `responses` in an upload, and `notes` on whatever else was in it."""

    responses: list[Response] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_upload(folder: Path, items: ItemBank) -> Brought:
    """All the recordings, zips and tables under `folder`, matched against `items`."""
    brought = Brought()
    try:
        contents = folders.contents_of(folder)
    except InputError as error:
        raise InputError(uploads.without(folder, str(error))) from error
    tables = [path for path in contents.others if folders.is_table(path)]
    zips = [path for path in contents.others if archives.is_zip(path)]
    for path in (*contents.manifests, *tables, *zips):
        _read(brought, folder, [path], items)
    listed = {r.audio.path for r in brought.responses if isinstance(r.audio, Recording)}
    if loose := [path for path in contents.recordings if folders.absolute(path) not in listed]:
        # A folder is read whole where it can be, since its layout tells the children apart.
        is_plain = not (listed or contents.manifests)
        _read(brought, folder, [_top(folder)] if is_plain else loose, items)
    others = [p for p in contents.others if p not in (*tables, *zips) and str(p) not in listed]
    if names := [folders.shown(path.relative_to(folder)) for path in others]:
        brought.notes.append(f"Left out, as neither recordings nor tables: {some(names)}.")
    brought.notes = [uploads.without(folder, note) for note in dict.fromkeys(brought.notes)]
    if not brought.responses:
        raise InputError(" ".join(["No recordings or answers were found.", *brought.notes]))
    return brought


def some(names: list[str]) -> str:
    """The first few of `names`, and how many more there are."""
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if names[8:] else "")


def _top(folder: Path) -> Path:
    """The folder that was dropped in, if it was just one."""
    only, *others = folder.iterdir()
    return only if only.is_dir() and not others else folder


def _read(brought: Brought, folder: Path, paths: list[Path], items: ItemBank) -> None:
    notes: list[str] = []
    try:
        responses = read_responses(*paths, items=items, notes=notes)
    except InputError as error:
        brought.notes.append(f"Left out: {error}")
        return
    # `read_upload` itself accounts for a folder's other files.
    accounted = f"Not read in {paths[0].name} " if paths[0].is_dir() else None
    brought.notes += [note for note in notes if not (accounted and note.startswith(accounted))]
    missing = []
    for response in responses:
        if isinstance(response.audio, Recording) and not _is_in(folder, response.audio):
            missing.append(response.file)
        else:
            brought.responses.append(response)
    if missing:
        brought.notes.append(f"Listed in a table, and not brought with it: {some(missing)}.")


def _is_in(folder: Path, recording: Recording) -> bool:
    """A table from the browser must not point at this computer's other files."""
    path = Path(recording.path).resolve()
    return path.is_relative_to(folder.resolve()) and archives.exists(path)
