"""A class's rounds, each with its date, its own words and who was absent, and named word lists."""

import datetime
import json
from collections.abc import Collection
from dataclasses import dataclass

from elva.errors import InputError
from elva.store.database import AMONG, Database, listed
from elva.store.identity import checked, same_name, tidy
from elva.store.round_order import order_rounds
from elva.words.items import Item, ItemBank


@dataclass(frozen=True)
class Round:
    """One giving of the test to one class. Its name is the `wave` column."""

    id: int
    classroom: str
    name: str
    date: str  # YYYY-MM-DD, or empty
    position: int  # the order in which it was given to elva
    words: tuple[str, ...]


_ROUNDS = "SELECT r.*, k.name AS classroom FROM rounds r JOIN classes k ON k.id = r.class_id"
IN_USE = "(r.planned OR EXISTS (SELECT 1 FROM answers a WHERE a.round_id = r.id AND +a.shown))"


def of_class(classroom: str | None) -> str:
    """The SQL condition for the parameter `classroom`. With an OR, SQLite would use no index."""
    return "?1 IS NULL" if classroom is None else "k.name = ?1"


def class_id(db: Database, name: str) -> int:
    """The number in `db` of the class `name`, which is made if it is new."""
    found = db.value("SELECT id FROM classes WHERE name = ?", tidy(name))
    return int(found or db.run("INSERT INTO classes (name) VALUES (?)", tidy(name)))


def vacate(db: Database, table: str, number: int) -> None:
    """Free the name of the row `number` of `table` in `db`, which only replaced results use."""
    db.run(f"UPDATE {table} SET name = name || ' (replaced ' || id || ')' WHERE id = ?", number)


def checked_date(date: str) -> str:
    """`date` as YYYY-MM-DD. It may be empty."""
    try:
        return date and datetime.date.fromisoformat(date).isoformat()
    except ValueError as error:
        raise InputError(f"{date!r} is not a date. Write it as 2025-09-21.") from error


class Rounds:
    """A gradebook's rounds and word lists."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, classroom: str | None = None) -> list[Round]:
        """The rounds of `classroom`, or of each class in turn, earliest first."""
        classes: dict[str, list[Round]] = {}
        for found in self._select(f"{of_class(classroom)} AND {IN_USE}", classroom):
            classes.setdefault(found.classroom, []).append(found)
        return [
            given[index]
            for given in classes.values()
            for index in order_rounds([r.name for r in given], [r.date for r in given]).indices
        ]

    def get(self, round_id: int) -> Round:
        """The round with the id `round_id`."""
        if found := self._select("r.id = ?", round_id):
            return found[0]
        raise InputError("That round is no longer in the gradebook.")

    def find(self, name: str, classroom: str | None = None) -> list[Round]:
        """The rounds that a person means by `name`, in `classroom` or in any class."""
        rounds = self.all(classroom)
        found = [each for each in rounds if each.name == tidy(name)]
        if found := found or [each for each in rounds if same_name(each.name) == same_name(name)]:
            return found
        known = ", ".join(dict.fromkeys(repr(each.name) for each in rounds)) or "none"
        raise InputError(f"There is no round {name!r}. The rounds are: {known}.")

    def create(self, classroom: str, name: str, items: ItemBank, date: str = "") -> Round:
        """Plan a round of `classroom` called `name`, on the words `items`, for the day `date`."""
        name, date = checked(name, "round"), checked_date(date)
        with self._db.writing():
            if any(same_name(other.name) == same_name(name) for other in self.all(classroom)):
                raise InputError(f"That class already has a round called {name!r}.")
            number = self.ensure(classroom, name)
            self._db.run("UPDATE rounds SET planned = 1, date = ? WHERE id = ?", date, number)
            self.set_items(number, items)
            return self.get(number)

    def ensure(self, classroom: str, name: str) -> int:
        """The id of the round `name` of `classroom`, which is made if it is new."""
        with self._db.writing():
            number, name = class_id(self._db, classroom), tidy(name)
            found = self._db.value(
                "SELECT id FROM rounds WHERE class_id=? AND name=?", number, name
            )
            return int(found or 0) or self._db.run(
                """INSERT INTO rounds (class_id, name, position)
                SELECT ?, ?, coalesce(max(position), 0) + 1 FROM rounds""",
                *(number, name),
            )

    def counterpart(self, round_id: int, classroom: str) -> int:
        """The id of the round of `classroom` that is named like `round_id`, copied if need be."""
        with self._db.writing():
            given = self.get(round_id)
            if given.classroom == classroom:
                return round_id
            number = self.ensure(classroom, given.name)
            self._db.run(
                """UPDATE rounds SET (date, position, words, spare_words) =
                (SELECT date, position, words, spare_words FROM rounds WHERE id = ?)
                WHERE id = ? AND words = '{}'""",
                *(round_id, number),
            )
            return number

    def change(self, round_id: int, *, name: str | None = None, date: str | None = None) -> Round:
        """Give the round `round_id` another `name` or `date`."""
        with self._db.writing():
            given = self.get(round_id)
            name = given.name if name is None else checked(name, "round")
            others = [other for other in self.all(given.classroom) if other.id != round_id]
            if name != given.name and any(same_name(o.name) == same_name(name) for o in others):
                raise InputError(f"That class already has a round called {name!r}.")
            for old in self._select("k.name = ? AND r.name = ?", given.classroom, name):
                if old.id != round_id:
                    vacate(self._db, "rounds", old.id)
            date = given.date if date is None else checked_date(date)
            self._db.run("UPDATE rounds SET name = ?, date = ? WHERE id = ?", name, date, round_id)
            return self.get(round_id)

    def items(self, round_id: int, *, spare: bool = False) -> ItemBank:
        """The words of `round_id`. With `spare`, also the unasked ones of its word list."""
        with self._db.reading():
            asked, others = self._words(round_id)
            return self._load(others | asked if spare else asked)

    def item_in_each(self, round_ids: Collection[int], word: str) -> dict[int, Item]:
        """How each of `round_ids` that has `word` defines it."""
        with self._db.reading():
            found = self._db.all(
                f"""SELECT r.id, w.value FROM rounds r, json_each(r.words) w
                WHERE r.id {AMONG} AND w.key = ?""",
                *(listed(round_ids), word),
            )
            items = self._load({str(number): number for _, number in found})
        return {round_id: items[str(number)] for round_id, number in found}

    def set_items(self, round_id: int, items: ItemBank, spare: ItemBank | None = None) -> None:
        """Make `items` the words of `round_id`. `spare` is the rest of their list."""
        with self._db.writing():
            self._db.run(
                "UPDATE rounds SET words = ?, spare_words = ? WHERE id = ?",
                *(self._save(items), self._save(spare or {}), round_id),
            )

    def add_items(self, round_id: int, items: ItemBank) -> None:
        """Add `items` to the words of `round_id`, unless it has them."""
        with self._db.writing():
            asked = self._words(round_id)[0]
            asked |= json.loads(self._save({w: i for w, i in items.items() if w not in asked}))
            self._db.run("UPDATE rounds SET words = ? WHERE id = ?", json.dumps(asked), round_id)

    def absent(self, round_id: int) -> set[int]:
        """The ids of the children who are marked absent from `round_id`."""
        found = self._db.all("SELECT child_id FROM absences WHERE round_id = ?", round_id)
        return {child for (child,) in found}

    def set_absent(self, round_id: int, child_id: int, absent: bool = True) -> None:
        """Mark the child `child_id` as `absent` from `round_id`, or as not."""
        self._db.run(
            """INSERT OR IGNORE INTO absences SELECT r.id, c.id FROM rounds r
            JOIN children c USING (class_id) WHERE r.id = ? AND c.id = ?"""
            if absent
            else "DELETE FROM absences WHERE round_id = ? AND child_id = ?",
            *(round_id, child_id),
        )

    def word_lists(self) -> dict[str, ItemBank]:
        """The saved word lists, by name."""
        with self._db.reading():
            found = self._db.all("SELECT name, words FROM word_lists ORDER BY name")
            return {name: self._load(json.loads(words)) for name, words in found}

    def save_word_list(self, name: str, items: ItemBank) -> None:
        """Save `items` as the list `name`. Rounds that were made from it keep their own words."""
        with self._db.writing():
            words = self._save(items)
            self._db.run("REPLACE INTO word_lists VALUES (?, ?)", checked(name, "list"), words)

    def delete_word_list(self, name: str) -> None:
        """Delete the list `name`."""
        self._db.run("DELETE FROM word_lists WHERE name = ?", tidy(name))

    def _select(self, where: str, *parameters: object) -> list[Round]:
        found = self._db.all(f"{_ROUNDS} WHERE {where} ORDER BY r.position, r.id", *parameters)
        return [
            Round(
                *(r["id"], r["classroom"], r["name"], r["date"], r["position"]),
                tuple(json.loads(r["words"])),
            )
            for r in found
        ]

    def _words(self, round_id: int) -> tuple[dict[str, int], dict[str, int]]:
        found = self._db.all("SELECT words, spare_words FROM rounds WHERE id = ?", round_id)
        if not found:
            raise InputError("That round is no longer in the gradebook.")
        return json.loads(found[0][0]), json.loads(found[0][1])

    def _save(self, items: ItemBank) -> str:
        numbers = {}
        for word, item in items.items():
            text = self._db.codec.encode_item(item)
            known = self._db.value("SELECT id FROM items WHERE item = ?", text)
            numbers[word] = known or self._db.run("INSERT INTO items (item) VALUES (?)", text)
        return json.dumps(numbers)

    def _load(self, numbers: dict[str, int]) -> ItemBank:
        found = self._db.all(
            f"SELECT id, item FROM items WHERE id {AMONG}", listed(numbers.values())
        )
        items = {number: self._db.codec.decode_item(text) for number, text in found}
        return {word: items[number] for word, number in numbers.items()}
