"""Putting what was brought into a round. No child is guessed, and no answer is replaced."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from elva import archives
from elva.asr.audio import digest
from elva.doubts import NOT_IN_CLASS, NOT_LISTED, kind_of
from elva.errors import AudioError, InputError
from elva.records import Recording, Response
from elva.store import removing
from elva.store.gradebook import Gradebook
from elva.store.identity import same_name
from elva.store.rounds import Round
from elva.web.bringing.reading import Brought, some
from elva.web.scoring_queue import SESSION
from elva.web.wording import class_name, count
from elva.words.lookup import item_for

NEW_CHILD = "new"
_Children = dict[str, int | None]  # for each name that was read, its child


@dataclass
class Filer:
    """Files `brought` in the round `given` of `book`. It adds to `brought.notes`.

    With `sessions`, each recording is one child's whole session.
    """

    book: Gradebook
    given: Round
    brought: Brought
    sessions: bool = False
    _rounds: dict[str, Round] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        self._responses = self._of_this_class()
        self._roster = self.book.roster.children(self.given.classroom, archived=True)

    def strangers(self) -> dict[str, int]:
        """The names that are nobody's in the class, each with its number of answers."""
        names = Counter(r.student for r in self._responses if r.student)
        return {name: answers for name, answers in names.items() if not self._child(name)}

    def file(self, who: Mapping[str, str]) -> int:
        """Store all of it or none, and return how many were new.

        `who` gives each stranger a child's id, or `NEW_CHILD`. Any other waits to be matched.
        """
        kept = [stored for response in self._responses if (stored := self._kept(response))]
        with self.book.transaction():
            children = self._children(who)
            by_round: dict[int, list[Response]] = {}
            for response in kept:
                by_round.setdefault(self._round_for(response).id, []).append(response)
            added = sum(self._add(number, its, children) for number, its in by_round.items())
        if again := len(kept) - added:
            self.brought.notes.append(
                f"Already here, and not added again: {count(again, 'answer')}."
            )
        return added

    def _of_this_class(self) -> list[Response]:
        responses, ours = self.brought.responses, same_name(self.given.classroom)
        named = {r.classroom for r in responses} - {""}
        others = sorted(name for name in named if same_name(name) != ours)
        known = set(map(same_name, self.book.roster.classes()))
        if not others or (len(named) == 1 and same_name(others[0]) not in known):
            return responses
        if len(others) == len(named):
            raise InputError(
                f"These are labelled {some(others)}, and this is {class_name(self.given.classroom)}"
                ". Bring one class at a time, with that class chosen at the top of the page."
            )
        self.brought.notes.append(f"Left out, as another class's: {some(others)}.")
        return [r for r in responses if r.classroom not in others]

    def _child(self, name: str) -> int | None:
        found = [child for child in self._roster if child.name == name]
        found = found or [c for c in self._roster if same_name(c.name) == same_name(name)]
        found = found or self.book.roster.named(name, self.given.classroom)
        return found[0].id if len(found) == 1 else None

    def _children(self, who: Mapping[str, str]) -> _Children:
        roster, classroom = self.book.roster, self.given.classroom
        by_id = {str(child.id): child.id for child in self._roster}
        children: _Children = {"": None}
        for name in dict.fromkeys(r.student for r in self._responses if r.student):
            children[name] = self._child(name)
            if children[name]:
                continue
            if who.get(name) == NEW_CHILD:
                self._roster.append(roster.add(classroom, name))
                children[name] = self._roster[-1].id
            elif child := by_id.get(who.get(name, "")):
                roster.remember(child, classroom, name)
                children[name] = child
        return children

    def _kept(self, response: Response) -> Response | None:
        """`response` with its recording copied into the gradebook's folder."""
        if not isinstance(source := response.audio, Recording):
            return response
        path = Path(source.path)
        try:
            digest(source)  # refuses an empty or overlong file
            with archives.open_file(path) as stream:
                suffix = path.suffix if re.fullmatch(r"\.[A-Za-z0-9]{1,8}", path.suffix) else ".bin"
                copy = self.book.answers.save_recording(stream.read(), suffix)
        except (AudioError, OSError) as error:
            self.brought.notes.append(f"Left out: {response.file}. {error}")
            return None
        response = replace(response, audio=replace(source, path=copy.path))
        response = replace(response, audio_digest=digest(copy))
        if self.sessions and response.transcript is None:
            return replace(response, word="", task=SESSION)
        return response

    def _round_for(self, response: Response) -> Round:
        """The chosen round, unless the files name another of the class's, or name several."""
        wave, rounds = response.wave, self.book.rounds
        if wave and wave not in self._rounds:
            alike = [
                r for r in rounds.all(self.given.classroom) if same_name(r.name) == same_name(wave)
            ]
            if not alike and len({r.wave for r in self._responses} - {""}) > 1:
                items = rounds.items(self.given.id)
                alike = [rounds.create(self.given.classroom, wave, items, response.date)]
            self._rounds[wave] = alike[0] if alike else self.given
            if self._rounds[wave].id != self.given.id:
                self.brought.notes.append(f"Those labelled {wave} are in the round of that name.")
        return self._rounds.get(wave, self.given)

    def _add(self, round_id: int, responses: list[Response], children: _Children) -> int:
        rows = self.book.rows(round_id=round_id)
        known = {_identity(row.child_id, row.original) for row in rows}
        # A long recording is there, whole, if any cut of it is.
        known |= {(row.original.audio_digest, None, None) for row in rows}
        added = 0
        for response in responses:
            child = children[response.student]
            if response.student and not child:
                response = response.flagged(NOT_IN_CLASS.naming(response.student))
            if _identity(child, response) not in known:
                removing.add_cuts(self.book.db, round_id, child, [response])
                added += 1
        self._add_words(round_id, responses)
        return added

    def _add_words(self, round_id: int, responses: list[Response]) -> None:
        """A table may ask about words that the round lacks. A file's name may only seem to."""
        asked = self.book.rounds.get(round_id).words
        known = self.book.rounds.items(round_id, spare=True)
        named = (r.word for r in responses if NOT_LISTED.kind not in map(kind_of, r.reasons))
        found = (item_for(known, word) for word in dict.fromkeys(named) if word)
        if items := {item.word: item for item in found if item and item.word not in asked}:
            self.book.rounds.add_items(round_id, items)
            self.brought.notes.append(f"Added to the round's words: {some(list(items))}.")


def _identity(child: int | None, response: Response) -> tuple[object, ...]:
    """A recording is known by its sound, wherever it is filed, and a text by whose it is."""
    if isinstance(audio := response.audio, Recording):
        return response.audio_digest, audio.start, audio.end
    label = tuple(reason for reason in response.reasons if kind_of(reason) == NOT_IN_CLASS.kind)
    return child or label, response.word, response.task, response.transcript
