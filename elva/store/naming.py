"""Which child each id in a run means. `Ana` is `ana` and `01` is `1`, unless their items clash."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from elva.store.database import Database
from elva.store.identity import same_name, similar_name, tidy
from elva.store.roster import Child, Roster

Slot = tuple[int, str, str]  # a round, a word and a task


@dataclass
class Namer:
    """Finds or makes the children of one run, and notes what a person should check."""

    db: Database
    roster: Roster
    add: bool
    notes: list[str] = field(default_factory=list)

    def children(
        self, classroom: str, slots: dict[str, set[Slot]], familiar: bool
    ) -> dict[str, Child]:
        """The child that each id means.

        Args:
            classroom: The class that the ids were read in.
            slots: For each id, what it answered.
            familiar: Whether the class's former names apply, as they do not to an unrelated input.
        """
        everyone = self.roster.children(classroom, archived=True)
        present = {child.name: child for child in everyone} if self.add else {}
        found: dict[str, Child] = {}
        for name in slots:
            if child := present.get(tidy(name)) or (familiar and self._formerly(classroom, name)):
                found[name] = child
        known = _Spellings([*present.values(), *found.values()])
        filled = {child.id: set(slots[name]) for name, child in found.items()}
        for name in (name for name in slots if name not in found):
            alike = known.same(name)
            if len(alike) == 1 and not slots[name] & filled.get(alike[0].id, set()):
                child = alike[0]
                self.notes.append(f"{name!r} is taken to be the child {child.name!r}.")
            else:
                child = self.roster.child(self.roster.ensure(classroom, name))
                self._ask(child, known.similar(name))
                known.add(child)
            found[name] = child
            filled.setdefault(child.id, set()).update(slots[name])
        return found

    def _formerly(self, classroom: str, name: str) -> Child | None:
        number = self.db.value(
            """SELECT child_id FROM aliases a JOIN classes k ON k.id = a.class_id
            WHERE k.name = ? AND a.name = ?""",
            *(classroom, tidy(name)),
        )
        if not number:
            return None
        child = self.roster.child(number)
        self.notes.append(f"{name!r} is now {child}, and is filed so.")
        return child

    def _ask(self, child: Child, others: Sequence[Child]) -> None:
        self.notes += [_question(child, other) for other in others]


def questions_about(children: Sequence[Child]) -> list[str]:
    """A question for each two of one class's `children` whose names are alike."""
    known, questions = _Spellings([]), []
    for child in children:
        questions += [_question(child, other) for other in known.similar(child.name)]
        known.add(child)
    return questions


def _question(child: Child, other: Child) -> str:
    return (
        f"Are {child.name!r} and {other.name!r} the same child? They are kept apart. "
        "If they are one, use `elva child merge`."
    )


class _Spellings:
    def __init__(self, children: Sequence[Child]) -> None:
        self._children: dict[str, dict[int, Child]] = {}
        for child in children:
            self.add(child)

    def add(self, child: Child) -> None:
        self._children.setdefault(similar_name(child.name) or child.name, {})[child.id] = child

    def similar(self, name: str) -> list[Child]:
        return list(self._children.get(similar_name(name) or name, {}).values())

    def same(self, name: str) -> list[Child]:
        return [child for child in self.similar(name) if same_name(child.name) == same_name(name)]
