"""The stages that take a response from its transcript to an attempt, DK or NR."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from elva.dialogue.dont_know import Reply, classify
from elva.dialogue.notes import may_be_note
from elva.dialogue.prompts import (
    find_prompts,
    is_praise,
    match_word,
    without_closing_praise,
)
from elva.doubts import (
    ASKS_OTHER_ITEM,
    FAINT,
    HEDGED,
    MIXED_LANGUAGES,
    NO_CHILD,
    NO_DEFINITION,
    NO_TASK,
    NO_WORD,
    NOT_LISTED,
    NOTE,
    ONLY_QUESTION,
    PLACEHOLDER,
    UNKNOWN_WORD,
    kind_of,
)
from elva.pipelines.core import Stage
from elva.records import TASKS, Response, Status
from elva.text import answer_language, words
from elva.words.items import ItemBank
from elva.words.lookup import item_for, listed_name


@dataclass
class SetAsideExaminer(Stage[Response]):
    """Keeps the examiner's question, which holds the target word, out of the judged text."""

    items: ItemBank

    def wants(self, record: Response) -> bool:
        return not record.status and record.answer is None and bool(record.transcript)

    def process(self, records: Sequence[Response]) -> list[Response]:
        return [self._set_aside(record) for record in records]

    def _set_aside(self, record: Response) -> Response:
        text = record.text
        spoken = record.audio is not None
        questions = [
            prompt
            for prompt in find_prompts(text)
            if not prompt.heard
            or match_word(prompt.heard, [record.word])[0]
            or (spoken and prompt.kind in TASKS and prompt.start == 0)
        ]
        if not questions:
            return record
        pieces, position = [], 0
        for prompt in questions:
            pieces.append(text[position : prompt.start].strip())
            position = prompt.end
        pieces.append(without_closing_praise(text[position:].strip()))
        if spoken:  # an examiner may say the word alone before asking
            pieces = [p for p in pieces[:-1] if words(p) != words(record.word)] + pieces[-1:]
        answer = " ".join(p for p in pieces if words(p) and not (spoken and is_praise(p)))
        named = {match_word(p.heard, self.items)[0] for p in questions if p.heard}
        asked = {p.kind for p in questions if p.kind in TASKS}
        if spoken and record.word and (named - {record.word} or asked - {record.task}):
            record = record.flagged(ASKS_OTHER_ITEM)
        if answer:
            return replace(record, answer=answer)
        if not record.machine_heard or all(prompt.kind == "bare" for prompt in questions):
            return record  # the child asking back, which counts as DK
        return replace(record, answer="").flagged(ONLY_QUESTION)


@dataclass
class MatchItems(Stage[Response]):
    """Marks a response `unmatched` when its task is unknown, or its word has no definition.

    A word that is not among `items` is looked up in the bank, unless only a file's name gave it.
    """

    items: ItemBank

    def process(self, records: Sequence[Response]) -> list[Response]:
        return [self._match(record) for record in records]

    def _match(self, record: Response) -> Response:
        unlisted = [reason for reason in record.reasons if kind_of(reason) == NOT_LISTED.kind]
        if unlisted:
            if not listed_name(self.items, record.word):
                return replace(record, status=Status.UNMATCHED)
            record = replace(record, reasons=tuple(r for r in record.reasons if r not in unlisted))
        item = item_for(self.items, record.word)
        if item and record.word not in self.items:
            record = replace(record, word=item.word)
        if not record.word:
            cause = NO_WORD
        elif item is None:
            cause = UNKNOWN_WORD.naming(repr(record.word))
        elif not item.definitions:
            cause = NO_DEFINITION.naming(repr(record.word))
        elif record.task not in TASKS:
            cause = NO_TASK
        elif record.file and not record.student:
            return record.flagged(NO_CHILD)
        else:
            return record
        return replace(record, status=Status.UNMATCHED).flagged(cause)


@dataclass
class DetectDontKnow(Stage[Response]):
    """Settles DK and NR, and names the language of a typed answer."""

    items: ItemBank
    language: str = ""

    def wants(self, record: Response) -> bool:
        return not record.status

    def process(self, records: Sequence[Response]) -> list[Response]:
        return [self._detect(record) for record in records]

    def _detect(self, record: Response) -> Response:
        if record.transcript is None:
            return record.failed("There is neither a transcript nor a recording.")
        tokens = words(record.text)
        item = item_for(self.items, record.word)
        marked = item.mentions(tokens) if item else []
        target = {token for token, hit in zip(tokens, marked, strict=False) if hit}
        reply = classify(record.text, target)
        if reply is Reply.NOTE:
            return record.failed(NOTE.naming(record.text))
        if reply in (Reply.NR, Reply.NOISE):
            record = replace(record, status=Status.NR, language="")
            return record.flagged(FAINT) if reply is Reply.NOISE else record
        written, mixed = answer_language(record.text)
        if tokens != ["dk"]:
            record = replace(record, language=record.language or self.language or written)
        if reply in (Reply.DK, Reply.HEDGED_DK):
            record = replace(record, status=Status.DK)
            could_be_sentence = record.task == "sentence" and bool(target)
            return record.flagged(HEDGED) if could_be_sentence or reply is not Reply.DK else record
        doubts = {
            HEDGED: reply is Reply.HEDGED_ATTEMPT,
            PLACEHOLDER: may_be_note(record.text, target),
            MIXED_LANGUAGES: mixed or (written != record.language and len(tokens) > 2),
        }
        return record.flagged(*(doubt for doubt, applies in doubts.items() if applies))
