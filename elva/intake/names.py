"""Read child, class, wave, date and item from the paths of recordings, all of them together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from elva.intake.children import Clip, find_children, is_id
from elva.intake.dates import YEAR, settle_dates
from elva.intake.name_parts import Part, PartReader
from elva.intake.nobody import drop_plain_words, drop_running_numbers
from elva.intake.times import ids_among, take_times
from elva.text import headword
from elva.words import bank

Parts = tuple[str, ...]  # a path's folders, and then its file's name without the extension
_NUMBER = re.compile(r"(?:[^\W\d_]{1,3}|student|child|pupil)?[ _-]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Name:
    """What a path or a row says about its answer."""

    student: str = ""
    wave: str = ""
    words: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    date: str = ""
    classroom: str = ""
    groups: tuple[str, ...] = ()  # the names around the child, which may tell classes apart
    rivals: tuple[str, ...] = ()  # names of which any could be the child

    def filled_from(self, other: "Name") -> "Name":
        """This name, with what `other` says wherever it says nothing."""
        if self.student or self.rivals:
            other = replace(other, student="", groups=(), rivals=())
        filled = {key: value or getattr(other, key) for key, value in vars(self).items()}
        return replace(Name(**filled), groups=self.groups + other.groups)


def parse_paths(
    paths: Sequence[Parts],
    reader: PartReader,
    notes: list[str],
    *,
    top: str = "",
    word_is_known: bool = False,
) -> list[Name]:
    """A name for each path. For the item and the wave, a file's name wins over its folders'.

    Args:
        paths: The recordings.
        reader: Knows the words being assessed.
        notes: Gains a sentence about each thing that was left unread.
        top: The name of the folder that holds them all.
        word_is_known: Whether the word was given some other way.
    """
    above = reader.read_top(top)
    read = _without_ordinals(_read_parts(paths, reader))
    dates = settle_dates((part.date for parts in (*read, [above]) for part in parts), notes)
    # `elva score 017/` names the child in the folder itself. `Ana/` could as well be `Desktop/`.
    number = [x for x in above.leftovers if len(above.leftovers) == 1 and _NUMBER.fullmatch(x.text)]
    number = [x for x in number if not re.fullmatch(YEAR, x.text)]
    names, clips, days = [], [], []
    for parts in read:
        chain = [
            replace(x, place=place) for place, part in enumerate(parts) for x in part.leftovers
        ]
        nearest = [*reversed(parts), above]
        written = next((part.date for part in nearest if part.date), None)
        name = Name(
            words=next((part.words for part in nearest if part.words), ()),
            tasks=next((part.tasks for part in nearest if part.tasks), ()),
            date=dates[written],
            classroom=next((part.classroom for part in nearest if part.classroom), ""),
            groups=tuple(part.classroom for part in parts if part.classroom),
        )
        names.append(name)
        wave = next((part.wave for part in parts[::-1] if part.wave), "")
        clips.append(Clip(chain, name.words + name.tasks, wave))
        days.append(dates[written] or (written.text.lower() if written else ""))
    # A plain word beside a task may be the word that was asked, though it is not on the list.
    drop_plain_words(
        [c for n, c in zip(names, clips, strict=True) if word_is_known or n.words or not n.tasks]
    )
    take_times(clips)
    for clip, day in zip(clips, days, strict=True):
        clip.wave = clip.wave or above.wave or day
    if not word_is_known:
        names = _with_unknown_words(names, clips)
    inside = [x for clip in clips for x in clip.chain]
    if number and all(x.could_be_count for x in inside) and (is_id(number[0].text) or not inside):
        for clip in clips:
            clip.chain.insert(0, number[0])
    drop_plain_words(clips)
    drop_running_numbers(clips)
    find_children(clips)
    return [
        replace(name, student=c.child, wave=c.wave, groups=name.groups + c.groups, rivals=c.rivals)
        for name, c in zip(names, clips, strict=True)
    ]


def _read_parts(paths: Sequence[Parts], reader: PartReader) -> list[list[Part]]:
    ids = ids_among(paths, reader.read)

    def read(path: Parts, depth: int, word: str = "") -> Part:
        folder, items = depth < len(path) - 1, path[: depth + 1] not in childrens
        return reader.read(path[depth], folder=folder, items=items, word=word, ids=ids)

    # Hope's folder is not about the word `hope` if it holds answers about other words.
    childrens = {
        path[: depth + 1]
        for path in paths
        if (own := reader.read(path[-1]).words)
        for depth in range(len(path) - 1)
        if len(named := reader.read(path[depth], folder=True).words) == 1 and named != own
    }
    result = []
    for path in paths:
        parts = [read(path, depth) for depth in range(len(path))]
        for depth in reversed(range(len(path))) if reader.double_duty else ():
            if not any(part.words for part in parts):
                readings = [read(path, depth, word) for word in reader.double_duty_in(path[depth])]
                # In `017_final_sentence`, `sentence` has to be the task even if it is also a word.
                only_task = [d for d, part in enumerate(parts) if part.tasks] == [depth]
                if readings := [r for r in readings if r.tasks or not only_task]:
                    found = tuple(word for reading in readings for word in reading.words)
                    parts[depth] = replace(readings[0], words=found)
        result.append(parts)
    return result


def _without_ordinals(read: list[list[Part]]) -> list[list[Part]]:
    """The numbers in the folders `1. hero` and `2. erupt`, or `1 Pre` and `2 Post`, sort them."""
    result = [list(parts) for parts in read]
    for depth in range(max(map(len, read), default=1) - 1):
        numbered = {
            part: replace(part, leftovers=())
            for part in {parts[depth] for parts in read if len(parts) > depth + 1}
            if (part.words or part.tasks or part.wave) and len(part.leftovers) == 1
            if re.fullmatch(r"\d\d?", part.leftovers[0].text)
        }
        numbers = {part.leftovers for part in numbered}
        if 1 < len(numbered) == len(numbers) == len(set(numbered.values())):
            for parts in (parts for parts in result if len(parts) > depth + 1):
                parts[depth] = numbered.get(parts[depth], parts[depth])
    return result


def _with_unknown_words(names: Sequence[Name], clips: Sequence[Clip]) -> list[Name]:
    """In `017_gravity_def`, the word is merely missing from the bank. It is not the child."""
    known = {x.text for name, c in zip(names, clips, strict=True) if name.words for x in c.chain}
    result = []
    for name, clip in zip(names, clips, strict=True):
        last = next((x for x in reversed(clip.chain) if x.leads or x.in_folder), None)
        if last and name.tasks and not name.words and last.text not in known:
            place = clip.chain.index(last)
            cuts = [
                (last.text[: gap.start()], last.text[gap.end() :])
                for gap in re.finditer(r"[ _-]+", last.text)
            ]
            if place or (last is not clip.chain[-1] and is_id(clip.chain[-1].text)):
                others = [x.text for x in clip.chain if x is not last]
                whole = any(x in known or is_id(x) for x in others)
            else:
                whole = False
            child, word = next(
                (cut for cut in cuts if cut[0] in known or _NUMBER.fullmatch(cut[0])),
                ("", last.text) if whole else next((c for c in cuts if bank.find(c[1])), ("", "")),
            )
            if re.fullmatch(r"[^\W\d_]{3,}\D*", word):
                clip.chain[place : place + 1] = [replace(last, text=child)] if child else []
                name = replace(name, words=(headword(word),))
                clip.item = name.words + name.tasks
        result.append(name)
    return result
