"""What choosing words does to a class's rounds."""

from collections import Counter
from dataclasses import replace

from elva.errors import InputError
from elva.pipelines.learning import before_scoring
from elva.records import Status
from elva.reports.class_summary import rounds_of
from elva.store.gradebook import Gradebook
from elva.store.identity import same_name
from elva.store.rounds import Round
from elva.web.workspace import Workspace
from elva.words.items import Item, ItemBank


def missed(book: Gradebook, rounds: list[Round]) -> tuple[Round | None, list[tuple[Item, int]]]:
    """The last of `rounds` that has scores, and its words with how many children missed each."""
    for given in reversed(rounds):
        rows = [row for row in book.rows(round_id=given.id) if row.score is not None]
        if rows:
            children = (child for wave in rounds_of(rows)[0] for child in wave.children)
            counts = Counter(word for child in children for word in child.missed_words)
            items = book.rounds.items(given.id)
            return given, [(items[word], n) for word, n in counts.most_common() if word in items]
    return None, []


def next_name(rounds: list[Round]) -> str:
    """A name that none of `rounds` has."""
    taken = {same_name(given.name) for given in rounds}
    names = (f"Round {number}" for number in range(len(rounds) + 1, 2 * len(rounds) + 2))
    return next(name for name in names if same_name(name) not in taken)


def change(space: Workspace, round_id: int, name: str, date: str, items: ItemBank) -> int:
    """Give `round_id` this `name`, `date` and `items`. Returns how many answers it scores again.

    Those are the undecided answers to the words whose meaning has changed.
    """
    book = space.book
    with book.transaction():
        before, rows = book.rounds.items(round_id), book.rows(round_id=round_id)
        answered = {row.machine.word for row in rows}
        if lost := [word for word in before if word in answered and word not in items]:
            raise InputError(f"Children have answered “{lost[0]}”, so it stays in this round.")
        spare = book.rounds.items(round_id, spare=True)
        renamed = name if name != book.rounds.get(round_id).name else None
        book.rounds.change(round_id, name=renamed, date=date)
        book.rounds.set_items(
            round_id, items, {w: i for w, i in spare.items() if w not in items | before}
        )
        changed = {
            w for w, i in items.items() if w in before and _meaning(i) != _meaning(before[w])
        }
        stale = [
            row
            for row in rows
            if row.machine.word in changed and row.decision is None
            if row.machine.status in (Status.SCORED, Status.UNMATCHED) and row.machine.text
        ]
        book.answers.add_scores({r.id: before_scoring(r.machine) for r in stale})
    space.scoring.wake()
    return len(stale)


def _meaning(item: Item) -> Item:
    return replace(item, picture="")
