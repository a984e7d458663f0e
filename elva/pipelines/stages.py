"""The stages that take a response from its transcript to an attempt, DK or NR."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from elva.dialogue.dont_know import Reply, classify
from elva.dialogue.notes import may_be_note
from elva.dialogue.prompts import (
    Prompt,
    find_prompts,
    is_praise,
    match_word,
    without_closing_praise,
)
from elva.doubts import (
    ASKS_OTHER_ITEM,
    FAINT,
    HEARD_AS,
    HEDGED,
    MIXED_LANGUAGES,
    NO_CHILD,
    NO_DEFINITION,
    NO_TASK,
    NO_WORD,
    NOT_LISTED,
    NOTE,
    ONLY_QUESTION,
    OTHER_READING,
    PLACEHOLDER,
    UNKNOWN_WORD,
    UNNAMED_CHILD,
    WHICH_CHILD,
    kind_of,
)
from elva.intake.name_parts import parse_task
from elva.pipelines.core import Stage
from elva.records import TASKS, Response, Status
from elva.text import answer_language, words
from elva.words.items import ItemBank
from elva.words.lookup import item_for, listed_name, name_of

_CHILD_IN_DOUBT = frozenset((UNNAMED_CHILD.kind, WHICH_CHILD.kind))


@dataclass
class SetAsideExaminer(Stage[Response]):
    """Keeps the examiner's question, which holds the target word, out of the judged text.

    A recording whose name gives no word or no task takes it from a plainly heard question.

    Args:
        items: The words that the examiner may ask about.
    """

    items: ItemBank

    def wants(self, record: Response) -> bool:
        """Whether `record` is unsettled, and has a transcript that may hold a question."""
        return not record.status and record.answer is None and bool(record.transcript)

    def process(self, records: Sequence[Response]) -> list[Response]:
        """`records`, each with the child's words as its `answer` if a question was found."""
        return [self._in_each_reading(self._named_by_question(record)) for record in records]

    def _in_each_reading(self, record: Response) -> Response:
        rivals = (self._set_aside(replace(record, transcript=text)).text for text in record.rivals)
        result = self._set_aside(record)
        return replace(result, rivals=tuple(r for r in rivals if words(r) != words(result.text)))

    def _named_by_question(self, record: Response) -> Response:
        if record.audio is None or (record.word and record.task):
            return record
        prompts = [prompt for prompt in find_prompts(record.text) if prompt.kind != "bare"]
        if not prompts:
            return record
        word = name_of(self.items, record.word) or record.word
        named = {match_word(p.heard, self._known(word)) for p in prompts if p.heard}
        heard = {name for name, _ in named} | ({word} if word else set())
        tasks = {p.kind for p in prompts if p.kind in TASKS} | {parse_task(record.task)} - {""}
        is_plain = bool(word) or any(plain for _, plain in named)
        if is_plain and len(heard) == len(tasks) == 1:
            return replace(record, word=str(heard.pop()), task=tasks.pop())
        return record.flagged(HEARD_AS.naming(_quoted(record.text, prompts)))

    def _known(self, word: str) -> list[str]:
        return [*self.items, word] if word and word not in self.items else [*self.items]

    def _set_aside(self, record: Response) -> Response:
        text = record.text
        word = name_of(self.items, record.word) or record.word
        spoken = record.audio is not None
        questions = [
            prompt
            for prompt in find_prompts(text)
            if not prompt.heard
            or (word and match_word(prompt.heard, [word])[0])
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
            pieces = [p for p in pieces[:-1] if words(p) != words(word)] + pieces[-1:]
        answer = " ".join(p for p in pieces if words(p) and not (spoken and is_praise(p)))
        named = {match_word(p.heard, self._known(word))[0] for p in questions if p.heard}
        asked = {p.kind for p in questions if p.kind in TASKS}
        if spoken and word and (named - {word} or asked - {parse_task(record.task)}):
            record = record.flagged(ASKS_OTHER_ITEM)
        if answer:
            return replace(record, answer=answer)
        if not record.machine_heard or all(prompt.kind == "bare" for prompt in questions):
            return record  # the child asking back, which counts as DK
        return replace(record, answer="").flagged(ONLY_QUESTION)


def _quoted(text: str, prompts: Sequence[Prompt]) -> str:
    return " ".join(text[prompt.start : prompt.end] for prompt in prompts[:3])


@dataclass
class MatchItems(Stage[Response]):
    """Marks a response `unmatched` when its task is unknown, or its word has no definition.

    A word that is not among `items` is looked up in the bank, unless only a file's name gave it.

    Args:
        items: The user's words.
    """

    items: ItemBank

    def process(self, records: Sequence[Response]) -> list[Response]:
        """`records`, with each word and task as results name them: `Inventor` is `inventor`."""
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
        if record.task not in TASKS:
            record = replace(record, task=parse_task(record.task) or record.task)
        if not record.word:
            cause = NO_WORD
        elif item is None:
            cause = UNKNOWN_WORD.naming(repr(record.word))
        elif not item.definitions:
            cause = NO_DEFINITION.naming(repr(record.word))
        elif record.task not in TASKS:
            cause = NO_TASK
        elif not record.student and _CHILD_IN_DOUBT.intersection(map(kind_of, record.reasons)):
            return replace(record, status=Status.UNMATCHED)
        elif record.file and not record.student:
            return record.flagged(NO_CHILD)
        else:
            return record
        return replace(record, status=Status.UNMATCHED).flagged(cause)


@dataclass
class DetectDontKnow(Stage[Response]):
    """Settles DK and NR, and names the language of a typed answer.

    Args:
        items: The words, so that one that is only repeated is not taken for an attempt.
        language: `en` or `es`, instead of detecting it.
    """

    items: ItemBank
    language: str = ""

    def wants(self, record: Response) -> bool:
        """Whether `record` is unsettled."""
        return not record.status

    def process(self, records: Sequence[Response]) -> list[Response]:
        """`records`, of which attempts stay unsettled, and a transcriber's notes fail."""
        return [self._in_each_reading(record) for record in records]

    def _in_each_reading(self, record: Response) -> Response:
        """An attempt's rivals are left for the scorer. Giving up must hold in all of them."""
        result = self._detect(record)
        if not result.status or not record.rivals:
            return result
        attempts = [r for r in record.rivals if not self._detect(replace(record, answer=r)).status]
        return replace(result, rivals=()).flagged(*map(OTHER_READING.naming, attempts[:1]))

    def _detect(self, record: Response) -> Response:
        if record.transcript is None:
            return record.failed("There is neither a transcript nor a recording.")
        tokens = words(record.text)
        item = item_for(self.items, record.word)
        marked = item.mentions(tokens) if item else []
        target = {token for token, hit in zip(tokens, marked, strict=False) if hit}
        reply = classify(record.text, target, item if record.task == "definition" else None)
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
