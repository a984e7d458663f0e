"""Classes and children. A child has an id of our own, so answers and decisions outlast a name."""

from dataclasses import dataclass

from elva.errors import InputError
from elva.store.database import Database
from elva.store.duplicates import recheck_duplicates
from elva.store.identity import checked, same_name, tidy
from elva.store.rounds import IN_USE, Rounds, class_id, of_class, vacate


@dataclass(frozen=True)
class Child:
    """`name` is the `student` column."""

    id: int
    classroom: str
    name: str
    archived: bool = False

    def __str__(self) -> str:
        return f"{self.name} in {self.classroom}" if self.classroom else self.name


_CHILDREN = """
    SELECT c.id, k.name, c.name, c.archived FROM children c JOIN classes k ON k.id = c.class_id
"""
# A child who is known only from results that were replaced is not on the roster.
_PRESENT = (
    """(c.enrolled OR EXISTS (SELECT 1 FROM answers a WHERE a.child_id = c.id AND +a.shown))"""
)


class Roster:
    """A gradebook's classes and children. A class is known by its name, which may be empty."""

    def __init__(self, db: Database, rounds: Rounds) -> None:
        self._db, self._rounds = db, rounds

    def classes(self) -> list[str]:
        """The names of the classes, oldest first."""
        found = self._db.all(
            f"""SELECT name FROM classes k WHERE planned
            OR EXISTS (SELECT 1 FROM rounds r WHERE r.class_id = k.id AND {IN_USE})
            OR EXISTS (SELECT 1 FROM children c WHERE c.class_id = k.id AND c.enrolled)
            ORDER BY id"""
        )
        return [name for (name,) in found]

    def spelt(self, name: str) -> str:
        """The class that a person means by `name`, in any case, or else `name` for a new one."""
        alike = [known for known in self.classes() if same_name(known) == same_name(name)]
        return alike[0] if len(alike) == 1 else tidy(name)

    def find_class(self, name: str) -> str:
        """As `spelt`, but the class `name` must be there."""
        if (found := self.spelt(name)) in self.classes():
            return found
        known = ", ".join(map(repr, self.classes())) or "none"
        raise InputError(f"There is no class {name!r}. The classes are: {known}.")

    def add_class(self, name: str) -> str:
        """Make the class `name`, if it is new, and return its name as stored."""
        name = checked(name, "class")
        with self._db.writing():
            self._db.run("UPDATE classes SET planned = 1 WHERE id = ?", class_id(self._db, name))
        return name

    def rename_class(self, old: str, new: str) -> None:
        """Call the class `old` by the name `new`."""
        with self._db.writing():
            new = checked(new, "class")
            for other in self.classes():
                if other != old and same_name(other) == same_name(new):
                    raise InputError(
                        f"There is already a class {other!r}. Move the children to it."
                    )
            if unused := self._db.value(
                "SELECT id FROM classes WHERE name=? AND name!=?", new, old
            ):
                vacate(self._db, "classes", unused)
            self._db.run("UPDATE classes SET name = ? WHERE name = ?", new, old)

    def children(self, classroom: str | None = None, *, archived: bool = False) -> list[Child]:
        """The children of `classroom`, or of every class. With `archived`, those too."""
        where = f"{of_class(classroom)} AND (?2 OR NOT c.archived) AND {_PRESENT}"
        return self._select(where, classroom, archived)

    def child(self, child_id: int) -> Child:
        """The child with the id `child_id`."""
        if found := self._select("c.id = ?", child_id):
            return found[0]
        raise InputError("That child is no longer in the gradebook.")

    def named(self, name: str, classroom: str | None = None) -> list[Child]:
        """Every child of `classroom`, or of any class, who has or had exactly this `name`.

        It includes those whose files spell it so, and those known only from replaced results.
        """
        found = self._select(
            """c.name = ?1 OR c.id IN (SELECT child_id FROM aliases WHERE name = ?1) OR c.id IN (
                SELECT child_id FROM answers
                WHERE NOT reassigned AND json_extract(read_as, '$[2]') = ?1
            )""",
            tidy(name),
        )
        if classroom is None:
            return found
        return [child for child in found if same_name(child.classroom) == same_name(classroom)]

    def find(self, name: str, classroom: str | None = None) -> Child:
        """The one child whom a person means by `name`, in `classroom` if it is given."""
        present = [
            child
            for child in self.children(archived=True)
            if classroom is None or same_name(child.classroom) == same_name(classroom)
        ]
        found = [child for child in present if child.name == tidy(name)]
        found = found or [child for child in self.named(name, classroom) if child in present]
        found = found or [child for child in present if same_name(child.name) == same_name(name)]
        if not found:
            place = f" in {classroom}" if classroom else ""
            raise InputError(f"There is no child {name!r}{place}.")
        if len(found) > 1:
            if len({child.classroom for child in found}) == 1:
                names = " or ".join(repr(child.name) for child in found)
                raise InputError(f"{name!r} could be {names}. Say which.")
            classes = ", ".join(repr(child.classroom) for child in found)
            raise InputError(f"There is a child {name!r} in each of {classes}. Give --class.")
        return found[0]

    def add(self, classroom: str, name: str) -> Child:
        """Put the child `name` on the roster of `classroom`, unless she is there."""
        with self._db.writing():
            number = self.ensure(classroom, checked(name, "child"))
            self._db.run("UPDATE children SET enrolled = 1 WHERE id = ?", number)
            return self.child(number)

    def ensure(self, classroom: str, name: str) -> int:
        """The id of the child called exactly `name` in `classroom`, who is made if she is new."""
        with self._db.writing():
            place = class_id(self._db, classroom), tidy(name)
            found = self._db.value("SELECT id FROM children WHERE class_id=? AND name=?", *place)
            if found:
                return int(found)
            self._db.run("DELETE FROM aliases WHERE class_id = ? AND name = ?", *place)
            return self._db.run("INSERT INTO children (class_id, name) VALUES (?, ?)", *place)

    def archive(self, child_id: int, archived: bool = True) -> None:
        """Take the child `child_id` off the roster, or with `archived` false put her back."""
        self._db.run("UPDATE children SET archived = ? WHERE id = ?", archived, child_id)

    def rename(self, child_id: int, name: str) -> Child:
        """Give the child `child_id` another `name`. Files with the old one still reach her."""
        with self._db.writing():
            child = self.child(child_id)
            return self._relabel(child, child.classroom, checked(name, "child"))

    def move(self, child_id: int, classroom: str, name: str | None = None) -> Child:
        """Move the child `child_id` and her answers to `classroom`, under a new `name` if given."""
        with self._db.writing():
            child = self.child(child_id)
            name = child.name if name is None else checked(name, "child")
            moved = self._relabel(child, tidy(classroom), name)
            self._bring_answers(child_id, moved)
            return moved

    def merge(self, child_id: int, into: int) -> Child:
        """Give all that the child `child_id` has to the child `into`, who is the same person."""
        if child_id == into:
            raise InputError("Those are one child already.")
        with self._db.writing():
            child, target = self.child(child_id), self.child(into)
            self._bring_answers(child_id, target)
            self._db.run("UPDATE aliases SET child_id = ? WHERE child_id = ?", into, child_id)
            self._db.run(
                """UPDATE children SET enrolled = 1 WHERE id = ?
                AND (SELECT enrolled FROM children WHERE id = ?)""",
                *(into, child_id),
            )
            self._db.run("DELETE FROM children WHERE id = ?", child_id)
            recheck_duplicates(self._db, [into])
            self.remember(into, child.classroom, child.name)
            return target

    def remember(self, child_id: int, classroom: str, name: str) -> None:
        """Note that `name` in `classroom` means the child `child_id`."""
        with self._db.writing():
            number = class_id(self._db, classroom)
            self._db.run("REPLACE INTO aliases VALUES (?, ?, ?)", number, tidy(name), child_id)

    def _relabel(self, child: Child, classroom: str, name: str) -> Child:
        if (classroom, name) == (child.classroom, child.name):
            return child
        for other in self._select("k.name = ? AND c.name = ?", classroom, name):
            if self._select(f"c.id = ? AND {_PRESENT}", other.id):
                raise InputError(
                    f"There is already a child {other}. If they are one child, merge them; "
                    "if not, choose another name."
                )
            vacate(self._db, "children", other.id)
        place = class_id(self._db, classroom), name
        self._db.run("UPDATE children SET class_id = ?, name = ? WHERE id = ?", *place, child.id)
        self._db.run("DELETE FROM aliases WHERE class_id = ? AND name = ?", *place)
        self.remember(child.id, child.classroom, child.name)
        return self.child(child.id)

    def _bring_answers(self, child_id: int, target: Child) -> None:
        for table in ("answers", "kept", "absences"):
            hers = f"SELECT DISTINCT round_id FROM {table} WHERE child_id = ?"
            for (old,) in self._db.all(hers, child_id):
                new = self._rounds.counterpart(old, target.classroom)
                if new != old and table == "answers":
                    asked = "SELECT word FROM answers WHERE child_id = ? AND +round_id = ?"
                    words = {word for (word,) in self._db.all(asked, child_id, old)}
                    items = self._rounds.items(old)
                    self._rounds.add_items(new, {w: i for w, i in items.items() if w in words})
                self._db.run(
                    f"""UPDATE OR IGNORE {table} SET child_id = ?, round_id = ?
                    WHERE child_id = ? AND +round_id = ?""",
                    *(target.id, new, child_id, old),
                )

    def _select(self, where: str, *parameters: object) -> list[Child]:
        found = self._db.all(f"{_CHILDREN} WHERE {where} ORDER BY c.id", *parameters)
        return [Child(number, room, name, bool(gone)) for number, room, name, gone in found]
