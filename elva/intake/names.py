"""Read child, class, wave, date and item from the paths of recordings, all of them together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from elva.intake.children import Clip, find_children, is_id
from elva.intake.dates import YEAR, are_short_dates, settle_dates
from elva.intake.name_parts import Leftover, Part, PartReader
from elva.text import headword
from elva.words import bank

Parts = tuple[str, ...]  # a path's folders, and then its file's name without the extension
_SHORT_DATE = re.compile(r"\d\d?[-.]\d\d?|\d{6}")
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
        return Name(**filled | {"groups": self.groups + other.groups})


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
    above = reader.read(top, folder=True, calendar=True)
    read = _read_parts(paths, reader)
    dates = settle_dates((part.date for parts in (*read, [above]) for part in parts), notes)
    # `elva score 017/` names the child in the folder itself. `Ana/` could as well be `Desktop/`.
    number = [x for x in above.leftovers if len(above.leftovers) == 1 and _NUMBER.fullmatch(x.text)]
    number = [x for x in number if not re.fullmatch(YEAR, x.text)]
    names, clips = [], []
    for parts in read:
        chain = [leftover for part in parts for leftover in part.leftovers]
        nearest = [*reversed(parts), above]
        written = next((part.date for part in nearest if part.date), None)
        wave = next((part.wave for part in nearest if part.wave), "")
        year = next((x for x in chain if len(chain) > 1 and re.fullmatch(YEAR, x.text)), None)
        if year and (year.in_folder or any(len(x.text) > 2 for x in chain if x is not year)):
            chain.remove(year)
            wave = wave if year.text in wave or not wave else f"{wave} {year.text}"
        name = Name(
            wave=wave or dates[written] or (written.text.lower() if written else ""),
            words=next((part.words for part in nearest if part.words), ()),
            tasks=next((part.tasks for part in nearest if part.tasks), ()),
            date=dates[written],
            classroom=next((part.classroom for part in nearest if part.classroom), ""),
            groups=tuple(part.classroom for part in parts if part.classroom),
        )
        names.append(name)
        clips.append(Clip(chain, name.words + name.tasks, name.wave))
    names = _with_short_dates(names, clips)
    if not word_is_known:
        names = _with_unknown_words(names, clips)
    inside = [x for clip in clips for x in clip.chain]
    if number and all(map(_could_be_count, inside)) and (is_id(number[0].text) or not inside):
        for clip in clips:
            clip.chain.insert(0, number[0])
    find_children(clips)
    return [
        replace(name, student=clip.child, groups=name.groups + clip.groups, rivals=clip.rivals)
        for name, clip in zip(names, clips, strict=True)
    ]


def _could_be_count(leftover: Leftover) -> bool:
    return leftover.text.isdecimal() and len(leftover.text) < 3 and not leftover.in_folder


def _read_parts(paths: Sequence[Parts], reader: PartReader) -> list[list[Part]]:
    def read(path: Parts, depth: int, **how: bool | str) -> Part:
        folder = depth < len(path) - 1
        items = path[: depth + 1] not in childrens
        return reader.read(path[depth], folder=folder, items=items, **how)  # type: ignore[arg-type]

    # Hope's folder is not about the word `hope` if it holds answers about other words.
    childrens = {
        path[: depth + 1]
        for path in paths
        if (own := reader.read(path[-1]).words)
        for depth in range(len(path) - 1)
        if len(named := reader.read(path[depth], folder=True).words) == 1 and named != own
    }
    plain = [[read(path, depth) for depth in range(len(path))] for path in paths]
    dated = [[read(path, depth, calendar=True) for depth in range(len(path))] for path in paths]
    calendar = _calendar_slots(plain, dated)
    result = []
    for path, parts, others in zip(paths, plain, dated, strict=True):
        has_wave, chosen = any(part.wave for part in parts), []
        for depth, (part, other) in enumerate(zip(parts, others, strict=True)):
            elsewhere = [
                x for p in (*parts[:depth], other, *parts[depth + 1 :]) for x in p.leftovers
            ]
            beside_id = any(is_id(x.text) for x in other.leftovers)
            in_slot = (depth, depth == len(path) - 1) in calendar
            someone = any(x.leads or x.in_folder or len(x.text) > 1 for x in elsewhere)
            chosen.append(not has_wave and someone and (in_slot or beside_id) and part != other)
        parts = [others[d] if chosen[d] else part for d, part in enumerate(parts)]
        for depth in reversed(range(len(path))) if reader.double_duty else ():
            if not any(part.words for part in parts):
                readings = [
                    read(path, depth, calendar=chosen[depth], word=word)
                    for word in reader.double_duty_in(path[depth])
                ]
                if readings := _likeliest(readings, parts):
                    found = tuple(word for reading in readings for word in reading.words)
                    parts[depth] = replace(readings[0], words=found)
        result.append(parts)
    return result


def _likeliest(readings: list[Part], parts: Sequence[Part]) -> list[Part]:
    """In `017_final_sentence`, `sentence` has to be the task even if it is also a word."""
    had_task = [part for part in parts if part.tasks]
    return [r for r in readings if r.tasks or len(had_task) != 1] or (
        readings if not had_task or len(readings) > 1 or had_task[0] is not parts[-1] else []
    )


def _calendar_slots(plain: list[list[Part]], dated: list[list[Part]]) -> set[tuple[int, bool]]:
    """The depths at which `Autumn` and `May` are waves, because nearly every name there has one."""
    slots: dict[tuple[int, bool], dict[Part, Part]] = defaultdict(dict)
    for parts, others in zip(plain, dated, strict=True):
        for depth, (part, other) in enumerate(zip(parts, others, strict=True)):
            slots[depth, depth == len(parts) - 1][part] = other
    found = set()
    for slot, readings in slots.items():
        timed = [other for other in readings.values() if other.wave or other.date]
        rests = {(other.wave, x.text) for other in timed for x in other.leftovers}
        # `Autumn Smith` is a child, unless Smith is met in another season or others share autumn.
        full_names = len(rests) == len({w for w, _ in rests}) == len({x for _, x in rests}) and any(
            re.search(r"[^\W\d_] [^\W\d_]", x.text) and x not in other.leftovers
            for part, other in readings.items()
            for x in part.leftovers
        )
        if len(timed) >= 0.75 * len(readings) and not full_names:
            found.add(slot)
    return found


def _with_short_dates(names: Sequence[Name], clips: Sequence[Clip]) -> list[Name]:
    """`9-15` and `091524` are dates if all like them could be, and something else names a child."""
    found = [(clip, x) for clip in clips for x in clip.chain if _SHORT_DATE.fullmatch(x.text)]
    others = [
        {y.text for y in clip.chain if y is not x and not _could_be_count(y)} for clip, x in found
    ]
    alone = len(set().union(*others)) < 2 and any(x.leads or x.in_folder for _, x in found)
    dashed = not any(x.text.isdecimal() for _, x in found)
    if all(others) and (dashed or not alone) and are_short_dates({x.text for _, x in found}):
        for clip, date in found:
            clip.chain.remove(date)
            clip.wave = clip.wave or date.text
    return [replace(name, wave=clip.wave) for name, clip in zip(names, clips, strict=True)]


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
