"""Tell a time from a child where a name could be either: `April`, `T1`, `2024`, `9-15`.

Such a name is a time only if something else names the child. Beside nothing but one outer
folder, as in `Lee/April_hero_def`, either could be the child, and nobody is named.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from elva.intake.children import Clip, is_id
from elva.intake.dates import YEAR, are_short_dates, find_date
from elva.intake.name_parts import Leftover, Part
from elva.intake.patterns import WAVE_OR_CHILD

_SHORT_DATE = re.compile(r"\d\d?[-.]\d\d?|\d{6}")
_LOOKALIKE = re.compile(r"(?<![^\W_])(?:\d{8}|\d{10}|[Qq]\d\d)(?![^\W_])")
_DAY = r"(?:0?[1-9]|[12]\d|3[01])[.-]\d\d?|[0-3]\d[0-3]\d(?:(?:20)?2\d)?"
_NAME_AND_DAY = re.compile(rf"(?P<name>\D+?)[ _-]+(?P<day>{_DAY})")
_DAY_AND_NAME = re.compile(rf"(?P<day>{_DAY})[ _-]+(?P<name>\D+)")
_SEASONS = ("autumn", "winter")
_MOST_YEARS = 2

_Found = list[tuple[Clip, Leftover]]


def ids_among(paths: Sequence[tuple[str, ...]], read: Callable[[str], Part]) -> frozenset[str]:
    """The ids in `paths` that alone would pass for a date, a clock's count or a question's number.

    Args:
        paths: The folders and name of each file that is read.
        read: Takes one name apart.
    """
    lengths: dict[int, dict[str, set[tuple[str, ...]]]] = defaultdict(lambda: defaultdict(set))
    for path in paths:
        for token in _LOOKALIKE.findall("/".join(path)):
            parts = [read(name) for name in path]
            item = (*(w for p in parts for w in p.words), *(t for p in parts for t in p.tasks))
            lengths[len(token)][token].add(item)
    days, seconds, questions = lengths[8], lengths[10], lengths[3]
    undated = {token[:4] for token in days if not find_date(token)}
    ids = {token for token in days if token[:4] in undated}  # 20240101 beside 20240100
    # No two recordings start in one second, and a question is about one word.
    if any(len(items) > 1 or read(token).leftovers for token, items in seconds.items()):
        ids.update(seconds)
    if any(len({item[:1] for item in items}) > 1 for items in questions.values()):
        ids.update(questions)
    return frozenset(ids)


def take_times(clips: Sequence[Clip]) -> None:
    """Move each time from the chain of its clip to the clip's wave."""
    _take_calendar_words(clips)
    _take_shared_days(clips)
    years = _matching(clips, re.compile(YEAR))
    alike = _matching(clips, re.compile(r"20\d\d"))
    if len(alike) == len(years) and len({x.text for _, x in years}) <= _MOST_YEARS:
        for clip, year in _take_beside_a_child(years):
            if clip.wave and year.text not in clip.wave:
                clip.wave = f"{clip.wave} {year.text}"
    days = _matching(clips, _SHORT_DATE)
    if are_short_dates({x.text for _, x in days}):
        for clip, day in _take_beside_a_child(days):
            clip.wave = clip.wave or day.text


def _matching(clips: Sequence[Clip], pattern: re.Pattern[str]) -> _Found:
    return [(clip, x) for clip in clips for x in clip.chain if pattern.fullmatch(x.text)]


def _take_calendar_words(clips: Sequence[Clip]) -> None:
    """`Autumn` and `May` are waves where nearly every name in their place has one."""
    for place in sorted({x.place for clip in clips for x in clip.chain}):
        here = [(clip, x) for clip in clips for x in clip.chain if x.place == place]
        here = [(clip, x) for clip, x in here if not x.text.isdecimal()]
        cuts = {x.text: cut for _, x in here if (cut := _cut(x.text))}
        untimed = {x.text for clip, x in here if x.text not in cuts and not clip.wave}
        waves = {clip.wave for clip in clips} - {""}
        usual = len(cuts) + len(waves) > 3 * len(untimed - {rest for _, rest in cuts.values()})
        usual = usual and not _are_full_names(cuts)
        alone = []
        for clip, x in here:
            if x.text in cuts and not clip.wave:
                wave, rest = cuts[x.text]
                if rest and (usual or is_id(rest)):
                    clip.chain[clip.chain.index(x)], clip.wave = x.reading(rest), wave
                elif not rest and (usual or _follows_an_id(clip, x)):
                    alone.append((clip, x))
        for clip, x in _take_beside_a_child(alone):
            clip.wave = x.text.lower()


def _take_shared_days(clips: Sequence[Clip]) -> None:
    """The number in `Ana_0915` is a day if Luis has it too, as he would not have her id."""
    found = [
        (clip, x, match["name"], match["day"])
        for clip in clips
        for x in clip.chain
        if (match := _NAME_AND_DAY.fullmatch(x.text) or _DAY_AND_NAME.fullmatch(x.text))
    ]
    days = {day for *_, day in found}
    pairs = {(name, day) for *_, name, day in found}
    short = {re.sub(r"^(\d\d)(\d\d)\d*$", r"\1-\2", day) for day in days}
    # `Lee_1001`, `Lee_1002` and `Kim_1001` are the children of two classes.
    runs = any((name, f"{int(day) + 1:04}") in pairs for name, day in pairs if day.isdecimal())
    if len(days) < len(pairs) and not runs and are_short_dates(short):
        for clip, x, name, day in found:
            clip.chain[clip.chain.index(x)], clip.wave = x.reading(name), clip.wave or day


def _cut(text: str) -> tuple[str, str] | None:
    """The calendar word that starts or ends `text`, and the rest."""
    matches = [m for m in WAVE_OR_CHILD.finditer(text) if m.start() == 0 or m.end() == len(text)]
    if not matches:
        return None
    match = min(matches, key=lambda m: m[0].lower() not in _SEASONS)
    return match[0].lower(), (text[: match.start()] + text[match.end() :]).strip(" _-.,")


def _are_full_names(cuts: dict[str, tuple[str, str]]) -> bool:
    """`Autumn Smith` is a child, unless Smith is met in another season or others share autumn."""
    waves, rests = ({cut[side] for cut in cuts.values()} for side in (0, 1))
    joined = (
        re.search(rf"{wave},? [^\W\d_]|[^\W\d_],? {wave}", text, re.IGNORECASE)
        or (rest.isalpha() and wave not in _SEASONS and not wave[-1].isdecimal())
        for text, (wave, rest) in cuts.items()
    )
    return len(cuts) == len(waves) == len(rests) and any(joined)


def _follows_an_id(clip: Clip, time: Leftover) -> bool:
    return not (time.leads or time.in_folder) and any(is_id(x.text) for x in clip.chain)


def _take_beside_a_child(found: _Found) -> _Found:
    """Take each of `found` whose clip names a child without it. A doubtful clip gets rivals."""
    others = _others(found)
    pairs = [(x.text, *(y.text for y in rest)) for (_, x), rest in zip(found, others, strict=True)]
    shared = len(set(pairs)) > len({pair[0] for pair in pairs})  # one time is met with two names
    recurs = len(pairs) > len(set(pairs))  # unlike a recorder's count
    times = []
    for (clip, time), rest in zip(found, others, strict=True):
        if time not in clip.chain or not rest:
            continue
        placed = [y for y in rest if y.leads or y.in_folder]
        inside = any(y.place >= time.place for y in placed)
        trails = bool(placed) and not (time.leads or time.in_folder)
        sure = any(is_id(y.text) for y in placed) or time.text.lower() in _SEASONS
        if inside or trails or sure or (shared and (placed or recurs or time.in_folder)):
            clip.chain.remove(time)
            times.append((clip, time))
        elif placed or time.in_folder:
            clip.chain, clip.rivals = [], (rest[-1].text, time.text)
    return times


def _others(found: _Found) -> list[list[Leftover]]:
    """For each of `found`, what else in its clip may name the child."""
    numbers = {(y.text, clip.item) for clip, _ in found for y in clip.chain if y.could_be_count}
    count_items = len(numbers) == len(dict(numbers)) == len({item for _, item in numbers})

    def may_be_child(other: Leftover, time: Leftover) -> bool:
        if other.text == time.text or other.text.lower() in _SEASONS:
            return False
        sure = time.text.lower() in _SEASONS
        return not other.could_be_count or (other.leads and (sure or not count_items))

    return [[y for y in clip.chain if may_be_child(y, x)] for clip, x in found]
