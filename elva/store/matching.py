"""Which of a run's answers the gradebook has already, whatever they are labelled now.

A recording is known by its sound. Typed text is weaker evidence, since two children can say the
same thing, so it is recognised only in a table that is itself recognised. In doubt nothing is
matched: a decision that is listed as left behind does less harm than one on the wrong child.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from elva.records import Recording, Response
from elva.store.identity import content_of, same_name, slot_of

T = TypeVar("T")
Paths = tuple[Path, ...]

_RELABELLED = 2 / 3  # the share of its answers that a relabelled table has in common with itself
_COPIED, _COPIED_TEXTS = 0.9, 5  # for a file beside the first, and how many distinct attempts


class Labels(NamedTuple):
    """What an input called an answer."""

    classroom: str
    wave: str
    student: str
    word: str
    task: str


@dataclass(frozen=True, eq=False)
class Entry:
    """An answer, new or stored. `number` is its place in the run, or its id in the table."""

    number: int
    labels: Labels
    content: str
    recorded: bool
    span: tuple[float | None, float | None]
    attempt: bool  # not DK or NR, which many children have in common
    sources: Paths = ()  # empty if they are not known
    shown: bool = True
    slot: str = ""  # for a format-1 decision that had lost its answer, all that is known of it

    @classmethod
    def of(cls, number: int, response: Response) -> "Entry":
        """The entry for `response`, the run's answer `number`."""
        audio = response.audio if isinstance(response.audio, Recording) else Recording("")
        return cls(
            number,
            Labels(*(getattr(response, name) for name in Labels._fields)),
            content_of(response),
            bool(response.audio_digest),
            (audio.start, audio.end),
            response.status not in ("DK", "NR"),
            slot=slot_of(response),
        )

    @functools.cached_property
    def given(self) -> tuple[str, str]:
        """The class and the round, in whatever case the round was written."""
        return self.labels.classroom, same_name(self.labels.wave)

    @property
    def said(self) -> tuple[str, str, str]:
        """The item and the answer to it."""
        return self.labels.word, self.labels.task, self.content


def overlap(first: Paths, second: Paths) -> bool:
    """Whether a path among `first` is, holds or is inside one among `second`."""
    return any(
        not set(these).isdisjoint(place for path in those for place in (path, *path.parents))
        for these, those in ((first, second), (second, first))
    )


def is_gone(sources: Paths) -> bool:
    """Whether `sources` may have been renamed or moved."""
    return not sources or not all(path.exists() for path in sources)


def grouped(entries: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    """`entries` by their `key`."""
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


def match(
    new: Sequence[Entry], old: Sequence[Entry], sources: Paths, add: bool
) -> dict[int, Entry]:
    """The stored answer that each new one is, by the new one's number.

    Args:
        new: The run's answers.
        old: The stored answers that might be among them.
        sources: What the run was given.
        add: Whether the run adds to what is shown. It then takes nothing from another round.
    """
    return _Matcher(sources, add).run(new, sorted(old, key=lambda entry: not entry.shown))


class _Matcher:
    def __init__(self, sources: Paths, add: bool) -> None:
        self._sources, self._add = sources, add
        self._found: dict[int, Entry] = {}
        self._taken: set[int] = set()

    def run(self, new: Sequence[Entry], old: Sequence[Entry]) -> dict[int, Entry]:
        # Like labels go first, so that only what they leave is compared with every other round.
        for alike in (True, False):
            ours, theirs = self._free(new, [entry for entry in old if not entry.slot])
            known = grouped(theirs, lambda e: (e.sources, e.given))
            pairs = [
                (rank, incoming, stored)
                for labels, incoming in grouped(ours, lambda e: e.given).items()
                for stored in known.values()
                if (stored[0].given == labels) == alike
                if (rank := self._likeness(incoming, stored))
            ]
            for _, incoming, stored in sorted(pairs, key=lambda pair: pair[0], reverse=True):
                self._recordings(incoming, stored)
                if self._same_table(incoming, stored):
                    self._typed(incoming, stored)
        lost = [entry for entry in old if entry.slot]
        self._pair(new, lost, lambda e: (e.slot, e.content))
        return self._found

    def _likeness(self, new: list[Entry], old: list[Entry]) -> tuple[bool, bool, bool, int] | None:
        """How well a round of the run fits a stored one, or None if it cannot be that one."""
        same_file = overlap(self._sources, old[0].sources)
        same_labels = new[0].given == old[0].given
        renamed = same_file or is_gone(old[0].sources)
        if self._add and old[0].shown and not (same_labels and renamed):
            return None
        classes = {new[0].labels.classroom, old[0].labels.classroom} - {""}
        if len(classes) > 1 and not renamed:
            return None
        shared = (Counter(e.content for e in new) & Counter(e.content for e in old)).total()
        return (same_file and same_labels, same_labels, old[0].shown, shared) if shared else None

    def _same_table(self, new: list[Entry], old: list[Entry]) -> bool:
        same_file = overlap(self._sources, old[0].sources)
        same_labels = new[0].given == old[0].given
        if same_file and same_labels:
            return True
        new, old = self._free(new, old)
        if not any(entry.attempt for entry in (*new, *old)):
            same = Counter((e.labels.student, e.said) for e in new) == Counter(
                (e.labels.student, e.said) for e in old
            )
            return same and (same_file or is_gone(old[0].sources if old else ()))
        ours, theirs = (Counter(e.said for e in side if e.attempt) for side in (new, old))
        shared, fewer = ours & theirs, min(ours.total(), theirs.total())
        if not shared:
            return False
        if same_file or is_gone(old[0].sources):
            return shared.total() >= _RELABELLED * fewer
        beside = {path.parent for path in self._sources} & {p.parent for p in old[0].sources}
        return bool(beside) and len(shared) >= _COPIED_TEXTS and shared.total() >= _COPIED * fewer

    def _recordings(self, new: list[Entry], old: list[Entry]) -> None:
        new, old = ([entry for entry in side if entry.recorded] for side in (new, old))
        self._pair(new, old, lambda e: (e.labels.student, e.said, e.span))
        self._pair(new, old, lambda e: (e.labels.student, e.said))  # a session that was cut anew
        self._pair(new, old, lambda e: (e.said, e.span), unique=True)
        self._pair(new, old, lambda e: (e.content, e.span), unique=True)

    def _typed(self, new: list[Entry], old: list[Entry]) -> None:
        new, old = self._free(*([e for e in side if not e.recorded] for side in (new, old)))
        ours, theirs = (grouped(side, lambda e: e.labels.student) for side in (new, old))
        for name, former in _corrected_ids(ours, theirs).items():
            self._pair(ours[name], theirs[former], lambda e: e.said)
        self._pair(new, old, lambda e: (e.labels.student, e.said))
        # An id that was corrected in one row: the child who had that answer has it no longer.
        answered = {entry.labels[2:] for entry in new}
        strays = [entry for entry in old if entry.attempt and entry.labels[2:] not in answered]
        self._pair(new, [e for e in strays if e.shown], lambda e: e.said, unique=True)

    def _free(self, new: Sequence[Entry], old: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
        return (
            [entry for entry in new if entry.number not in self._found],
            [entry for entry in old if entry.number not in self._taken],
        )

    def _pair(
        self,
        new: Sequence[Entry],
        old: Sequence[Entry],
        key: Callable[[Entry], Hashable],
        unique: bool = False,
    ) -> None:
        ours, theirs = (grouped(side, key) for side in self._free(new, old))
        for value, entries in ours.items():
            stored = theirs.get(value, [])
            if not unique or len(entries) == len(stored) == 1:
                for entry, known in zip(entries, stored, strict=False):
                    self._found[entry.number] = known
                    self._taken.add(known.number)


def _corrected_ids(
    new: dict[Hashable, list[Entry]], old: dict[Hashable, list[Entry]]
) -> dict[Hashable, Hashable]:
    """For each new id, the one other id that had most of its answers, where there is no doubt."""
    ours, theirs = ({k: {e.said for e in v} for k, v in side.items()} for side in (new, old))
    sayers = grouped(((said, name) for name in theirs for said in theirs[name]), lambda x: x[0])
    former = {}
    for name, said in ours.items():
        if said == theirs.get(name):
            continue
        shared = Counter(other for each in said for _, other in sayers.get(each, ()))
        # Another child who still has her answers is not this one.
        rivals = [
            (count, other)
            for other, count in shared.most_common()
            if other == name or len(theirs[other] & ours.get(other, set())) < count
        ]
        if not rivals or (len(rivals) > 1 and rivals[0][0] == rivals[1][0]):
            continue
        count, other = rivals[0]
        if other != name and 2 * count > max(len(said), len(theirs[other])):
            former[name] = other
    claims = Counter(former.values())
    return {name: other for name, other in former.items() if claims[other] == 1}
