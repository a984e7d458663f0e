"""Decide which of the leftovers in each path is the child, from what varies and where.

The leftovers form a tree, outermost first. Each node is a child, whose inner leftovers are take
numbers or remarks, or a group of children, such as a class. Where both fit, nobody is named.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from elva.intake.name_parts import Leftover
from elva.text import fold

_MOST_TAKES = 3
_ID = re.compile(r"[^\W\d_]{0,3}[-_ ]?\d{2,}|.*\d{3}.*")
# Rooms and grades have numbers too, but not ones like these.
_CHILDS_ID = re.compile(r"(?:\D*0\d+|[^\W\d_]{1,3}[-_]?\d{2,}|\D*\d{5,})(?:[ _-]\D+)?")
_NUMBERED = re.compile(r"(\d{1,4})[ _.-]+(.+)|(.+?)[ _.-]+(\d{1,4})")
_K = TypeVar("_K", bound=Hashable)


@dataclass(eq=False)
class Clip:
    """One recording's evidence, and then what was concluded from it."""

    chain: list[Leftover]
    item: tuple[str, ...]  # its words and tasks
    wave: str = ""
    child: str = ""
    groups: tuple[str, ...] = ()  # the leftovers around the child, which may be classes
    rivals: tuple[str, ...] = ()  # names of which any could be the child


class _Role(Enum):
    CHILD = auto()
    GROUP = auto()
    UNSURE = auto()


def child_key(name: str) -> str:
    """What `name` shares with its spellings in another case or without leading zeros."""
    return re.sub(r"(?<![\d.])0+(?=\d)", "", " ".join(name.casefold().split()))


def is_id(text: str) -> bool:
    """Whether `text` looks like a child's number, and not like a room's."""
    return bool(_CHILDS_ID.fullmatch(text))


def find_children(clips: Sequence[Clip]) -> None:
    """Fill in the `child`, `groups` and `rivals` of each of `clips`."""
    _drop_topics(clips)
    _drop_leading_counts(clips)
    _drop_lone_takes(clips)
    _settle(clips, 0)
    _split_off_counts([clip for clip in clips if clip.child])
    _doubt_pairs([clip for clip in clips if clip.child])


def _by(clips: Iterable[Clip], key: Callable[[Clip], _K]) -> dict[_K, list[Clip]]:
    grouped = defaultdict(list)
    for clip in clips:
        grouped[key(clip)].append(clip)
    return grouped


def _at(clips: Iterable[Clip], depth: int) -> dict[str, list[Clip]]:
    deep = (clip for clip in clips if len(clip.chain) > depth)
    return _by(deep, lambda clip: clip.chain[depth].text)


def _share_an_item(branches: Iterable[Sequence[Clip]]) -> bool:
    """Whether two branches answer one item in one wave, as two children would."""
    asked = [pair for clips in branches for pair in {(c.item, c.wave) for c in clips}]
    return len(asked) > len(set(asked))


def _one_item_each(branches: Iterable[Sequence[Clip]]) -> bool:
    return all(len({clip.item[:1] for clip in clips}) == 1 for clips in branches)


def _drop_topics(clips: Sequence[Clip]) -> None:
    """A place or a topic ends the path of everyone who answers an item, so it is no child."""
    long = [clip for clip in clips if len(clip.chain) > 1]

    def topic(clip: Clip) -> str:
        last = clip.chain[-1]
        return last.text if last.leads or last.in_folder else re.sub(r" \d+$", "", last.text)

    topics = _by(long, topic)
    outer = {name: {clip.chain[-2].text for clip in found} for name, found in topics.items()}
    if _share_an_item(topics.values()) or any(
        len(names) < 2 or re.search(r"\d", name) for name, names in outer.items()
    ):
        return
    for name, found in topics.items():
        for clip in found:
            last, around = clip.chain.pop(), clip.chain[-1].text
            few = len(topics) == 1 and len(outer[name]) == 2
            if few and (last.leads or last.in_folder) and not is_id(around):
                clip.chain, clip.rivals = [], (around, name)  # or two classes, each with an Ana


def _drop_leading_counts(clips: Sequence[Clip]) -> None:
    """In `01_hero_def_Ana` and `02_erupt_def_Ana`, the number counts items or files."""
    counted = [
        clip
        for clip in clips
        if len(clip.chain) > 1 and clip.chain[-2].leads and clip.chain[-2].text.isdecimal()
        if not clip.chain[-1].text.isdecimal() or is_id(clip.chain[-1].text)
    ]
    numbers = _by(counted, lambda clip: clip.chain[-2].text)
    names = _by(counted, lambda clip: clip.chain[-1].text)
    if _one_item_each(numbers.values()) and not _one_item_each(names.values()):
        for clip in counted:
            del clip.chain[-2]


def _is_take(leftover: Leftover) -> bool:
    return not (leftover.in_folder or leftover.leads) and bool(re.fullmatch("[1-9]", leftover.text))


def _drop_lone_takes(clips: Sequence[Clip]) -> None:
    """`hero def 2` beside `hero def` is a second take, and not child 2."""
    ending = [c for c in clips if len(c.chain) == 1 and _is_take(c.chain[0]) and c.item]
    unnumbered = {clip.item for clip in clips if not clip.chain}
    numbers = {clip.chain[0].text for clip in ending}
    if "1" not in numbers and any(clip.item in unnumbered for clip in ending):
        for clip in ending:
            clip.chain.clear()


def _settle(clips: Sequence[Clip], depth: int) -> None:
    branches = _at(clips, depth)
    roles = {name: _role(name, branch, depth) for name, branch in branches.items()}
    among_groups = sum(role is _Role.GROUP for role in roles.values()) * 2 >= len(roles)
    for name, branch in branches.items():
        if roles[name] is _Role.GROUP:
            for clip in branch:
                clip.groups += (name,)
            _settle(branch, depth + 1)
            continue
        # A folder among classes' folders is likely a class whose files name nobody.
        like_a_class = among_groups and branch[0].chain[depth].in_folder and not is_id(name)
        for clip in branch:
            others = [x.text for x in clip.chain[depth + 1 :] if not _is_aside(x, clip, depth)]
            if roles[name] is _Role.UNSURE:
                clip.rivals = tuple(x.text for x in clip.chain[depth : depth + 2])
            elif others or like_a_class or any(x in branches for x in _ids_inside(clip, depth)):
                clip.rivals = (name, *(others or _ids_inside(clip, depth)))
            else:
                clip.child = name


def _agree(first: str, second: str) -> bool:
    """Whether one name is the other or a part of it: `017` and `17 Ana`."""
    these, those = (set(re.findall(r"[^\W_]+", child_key(fold(x)))) for x in (first, second))
    return these <= those or those <= these


def _ids_inside(clip: Clip, depth: int) -> list[str]:
    """Leftovers that would contradict the child, if another child is called that."""
    name = clip.chain[depth].text
    inner = (leftover.text for leftover in clip.chain[depth + 1 :])
    return [x for x in inner if not _agree(name, x) and not (x.isdecimal() and _is_small(x))]


def _is_small(number: str) -> bool:
    return len(number) < 3 or int(number) <= _MOST_TAKES


def _is_aside(inner: Leftover, clip: Clip, depth: int) -> bool:
    """Whether `inner` can be a count or a remark, given that the child is at `depth`."""
    child = clip.chain[depth]
    if inner.text.isdecimal() or _agree(child.text, inner.text):
        return True
    return not is_id(inner.text) and (bool(_ID.fullmatch(child.text)) or child.leads)


def _role(name: str, clips: Sequence[Clip], depth: int) -> _Role:
    inner = _at(clips, depth + 1)
    if not inner:
        return _Role.CHILD
    bare = [clip for clip in clips if len(clip.chain) == depth + 1]
    agreeing = [text for text in inner if _agree(name, text)]
    numbers = len(inner) > 1 and all(text.isdecimal() and _is_small(text) for text in inner)
    has_items = any(clip.item for clip in clips)
    if (
        numbers
        and has_items
        and _one_item_each(inner.values())
        and not _share_an_item(inner.values())
    ):
        agreeing = []  # child 1's first item
    if agreeing and not is_id(name) and len(inner) > 1 and (len(agreeing) > 1 or name.isdecimal()):
        return _Role.GROUP  # `Lee/Ana Lee` and `Lee/Bo Lee`, or child 1 of class 1
    if agreeing:
        others = [text for text in inner if text not in agreeing]
        return (
            _Role.UNSURE
            if sum(map(is_id, others)) > 1 and len(others) >= len(clips) / 2
            else _Role.CHILD
        )
    leftovers = [branch[0].chain[depth + 1] for branch in inner.values()]
    if all(x.text.isdecimal() and not x.in_folder for x in leftovers):
        return _role_over_numbers(name, inner, bare, leads=any(x.leads for x in leftovers))
    named = {x.text: inner[x.text] for x in leftovers if not _is_take(x)}
    placed = any(x.leads or x.in_folder for x in leftovers)
    own = clips[0].chain[depth]
    if _share_an_item(named.values()) and (placed or len(bare) < len(named)):
        if placed or not _ID.fullmatch(name):
            return _Role.GROUP
        return _Role.CHILD if is_id(name) else _Role.UNSURE
    if is_id(name) or (bare and has_items and len(bare) >= len(named)):
        return _Role.CHILD
    if placed or not has_items or any(map(is_id, named)):
        return _Role.GROUP
    if own.leads or _ID.fullmatch(name):
        return _Role.CHILD
    return _Role.UNSURE if _one_item_each(named.values()) else _Role.GROUP


def _role_over_numbers(
    name: str, inner: dict[str, list[Clip]], bare: Sequence[Clip], leads: bool
) -> _Role:
    """Numbers inside `name` are its takes, its items, a recorder's count, or its children."""
    numbers = sorted(int(text[:18]) for text in inner)
    padded = any(text.startswith("0") for text in inner)
    has_items = any(clip.item for clips in inner.values() for clip in clips)
    repeated = _share_an_item(inner.values())
    counts = len(inner) > 1 and has_items and not repeated and _one_item_each(inner.values())
    from_one = numbers[0] <= 1 and numbers[-1] <= 2 * len(numbers)
    takes = not leads and numbers[-1] <= (_MOST_TAKES if padded else 9)
    if is_id(name):
        if leads and repeated and not bare:
            a_study = not name.isdecimal() and all(map(is_id, inner)) and numbers[-1] > _MOST_TAKES
            return _Role.GROUP if len(name) < 3 or a_study else _Role.UNSURE
        alike = leads and any(len(text) == len(name) > 2 for text in inner)
        alike = alike or (leads and numbers[0] > _MOST_TAKES and not _one_item_each(inner.values()))
        return _Role.UNSURE if alike and not (counts and from_one) and not bare else _Role.CHILD
    if not has_items:
        return _Role.GROUP if padded and not name.isdecimal() or numbers[0] > 9 else _Role.UNSURE
    if counts and (from_one or (not leads and len(numbers) > 2)):
        return _Role.CHILD
    if counts and (not leads or numbers[-1] - numbers[0] == len(numbers) - 1):
        return _Role.UNSURE
    if takes and (bare or not repeated) and not (padded and not bare):
        return _Role.CHILD
    if takes and numbers[-1] <= _MOST_TAKES:
        evenly = len({len(clips) for clips in inner.values()}) == 1
        return _Role.UNSURE if evenly or padded else _Role.CHILD
    mostly_bare = len(bare) >= sum(map(len, inner.values()))
    return _Role.UNSURE if mostly_bare or (len(inner) == 1 and not leads) else _Role.GROUP


def _split_off_counts(clips: Sequence[Clip]) -> None:
    """`Ana_01` and `Ana_02` are one child if the numbers count her items."""
    plain = {(clip.groups, child_key(clip.child)) for clip in clips}
    stems: dict[tuple[tuple[str, ...], str], list[Clip]] = defaultdict(list)
    for clip in clips:
        if match := _NUMBERED.fullmatch(clip.child):
            first_is_id = match[1] and match[2].isdecimal() and len(match[1]) > len(match[2])
            stems[clip.groups, match[1] if first_is_id else match[2] or match[3]].append(clip)
    counted = {}
    for (groups, stem), numbered in stems.items():
        branches = _by(numbered, lambda clip: clip.child).values()
        if (groups, child_key(stem)) in plain:
            _doubt(numbered, stem)  # `Ana 2` beside `Ana`: a second take, or a second Ana
        elif len(branches) > 1 and _one_item_each(branches) and not _share_an_item(branches):
            counted[groups, stem] = numbered
    for (_, stem), numbered in counted.items():
        if len(counted) > 1 or is_id(stem):
            for clip in numbered:
                clip.child = stem
        elif len(stem) > 2:
            _doubt(numbered, stem)


def _doubt_pairs(clips: Sequence[Clip]) -> None:
    """`Ana and Luis` is two children, and so is `017-018` among ids of three digits."""
    lengths = {len(clip.child) for clip in clips if clip.child.isdecimal()}
    for clip in clips:
        names = re.split(r"(?i)[ _](?:and|y)[ _](?=\w\w)| ?[&+] ?", clip.child)
        ids = re.split(r"[ _,-]+", clip.child)
        if all(x.isdecimal() and len(x) in lengths and len(x) > 2 for x in ids):
            names = ids
        if len(names) > 1 and all(names):
            clip.child, clip.rivals = "", tuple(names)


def _doubt(clips: Iterable[Clip], rival: str) -> None:
    for clip in clips:
        clip.child, clip.rivals = "", (rival, clip.child)
