"""Read texts labelled by reading level, from tables or from a tree of folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from elva.errors import InputError
from elva.files import find_files
from elva.intake.passages import (
    ID_COLUMNS,
    SUFFIXES,
    TEXT_COLUMNS,
    has_text_column,
    read_document,
)
from elva.pipelines.grading import MAX_CHARACTERS
from elva.records import Ints
from elva.scoring.readability.prose import tidy
from elva.tables import key_of, parse_number, read_tables
from elva.training.splits import three_way_split

MIN_PER_LEVEL = 3
_LEVELS = ("grade", "level", "sinif", "reader", "label")
_GROUPS = ("group", "article", "story")
_CATEGORIES = ("info|bilgi|nonfiction|expository", "narrat|oyku|lit(erature|erary)?$|fiction")


@dataclass(frozen=True)
class Text:
    id: str
    text: str
    level: int
    category: int  # 0 informative, 1 narrative, -1 not given
    group: str = ""  # versions of one article share this, and so share a split


@dataclass(frozen=True)
class Corpus:
    texts: list[Text]
    parts: Ints  # 0 training, 1 validation, 2 test
    left_out: dict[str, int]
    conflicts: list[str]

    @property
    def levels(self) -> list[int]:
        return sorted({text.level for text in self.texts})


def read_levelled(paths: Sequence[Path], seed: int = 0) -> Corpus:
    read = [text for path in paths for text in (_tree(path) if path.is_dir() else _table(path))]
    copies = defaultdict(list)
    for text in read:
        if len(text.text) > MAX_CHARACTERS:
            raise InputError(f"{text.id} is over the limit of {MAX_CHARACTERS:,} characters.")
        copies[tidy(text.text).casefold()].append(text)
    empty = copies.pop("", [])
    clashing = [same for same in copies.values() if len({t.level for t in same}) > 1]
    kept = [same[0] for same in copies.values() if len({t.level for t in same}) == 1]
    clashes = sum(map(len, clashing))
    left_out = {
        "empty": len(empty),
        "duplicates with conflicting levels": clashes,
        "repeats": len(read) - len(empty) - clashes - len(kept),
    }
    counts = Counter(text.level for text in kept)
    if len(counts) < 2:
        raise InputError("Training needs texts of at least two levels.")
    if (rarest := counts.most_common()[-1])[1] < MIN_PER_LEVEL:
        raise InputError(
            f"Level {rarest[0]} has {rarest[1]} texts, and each needs {MIN_PER_LEVEL}."
        )
    conflicts = [" = ".join(f"{t.id} (level {t.level})" for t in same) for same in clashing]
    return Corpus(kept, _split(kept, seed), {k: n for k, n in left_out.items() if n}, conflicts)


def _split(texts: Sequence[Text], seed: int) -> Ints:
    groups = defaultdict(list)
    for row, text in enumerate(texts):
        groups[text.group or row].append(row)
    strata = [
        tuple(sorted({(texts[r].level, texts[r].category) for r in rows}))
        for rows in groups.values()
    ]
    parts = np.zeros(len(texts), int)
    for rows, part in zip(groups.values(), three_way_split(strata, seed), strict=True):
        parts[rows] = part
    if len(set(parts)) < 3:
        raise InputError(
            "There are too few separate texts for a training, validation and test split."
        )
    return parts


def _category(name: str) -> int:
    return next((i for i, start in enumerate(_CATEGORIES) if re.match(start, key_of(name))), -1)


def _table(path: Path) -> Iterator[Text]:
    for table in read_tables(path, has_text_column, "`text` and `level` columns"):
        roles = (ID_COLUMNS, TEXT_COLUMNS, _LEVELS, ("category", "kategori", "tur"), _GROUPS)
        columns = [table.column(names) for names in roles]
        if columns[2] is None:
            raise InputError(f"{table.name} has no `level` or `grade` column.")
        for row in table:
            name, text, level, category, group = map(row.at, columns)
            number = parse_number(level)
            if number is None or number != int(number):
                raise InputError(f"{row.place}: the level {level!r} is not a whole number.")
            if category and _category(category) < 0:
                raise InputError(
                    f"{row.place}: the category {category!r} is not informative or narrative."
                )
            yield Text(name or row.place, text, int(number), _category(category), group)


def _tree(folder: Path) -> Iterator[Text]:
    for path in find_files(folder, SUFFIXES):
        relative = path.relative_to(folder)
        above = relative.parts[:-1][::-1]
        if not above:
            continue  # a README beside the level folders
        number = next((m for part in above if (m := re.search(r"\d+", part))), None)
        passage = read_document(path, relative.as_posix())
        if number is None or passage.reasons:
            cause = (
                passage.reasons[0]
                if passage.reasons
                else "No folder above it has a level's number."
            )
            raise InputError(f"{relative}: {cause}")
        named = (_category(word) for part in above for word in re.split(r"[\d_ ]+", part))
        yield Text(passage.id, passage.text, int(number[0]), max(named))
