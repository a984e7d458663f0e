"""Work out who said what in a session, and which item each answer belongs to."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from elva.asr.recognizer import Transcript
from elva.dialogue.prompts import (
    Prompt,
    find_prompts,
    is_praise,
    likeness,
    match_word,
    without_closing_praise,
)
from elva.doubts import INTERRUPTED, MISHEARD, NO_PAUSE, WHO_SPOKE
from elva.records import TASKS
from elva.text import fold, is_form_of, words

SURELY_CHILD, SURELY_EXAMINER = 0.35, 0.65
_SOMEWHAT = 45  # the likeness that is enough when something else points to the same word


@dataclass(frozen=True)
class Utterance:
    """Speech between two pauses: what was `heard` from `start` to `end` seconds."""

    start: float
    end: float
    heard: Transcript
    examiner: float | None = None  # by voice: 0 is the child's, 1 the examiner's
    doubts: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Its words."""
        return self.heard.text

    def part(self, start: int, end: int) -> "Utterance":
        """Characters `start` to `end`, at the times that an even pace would give them."""
        pace = (self.end - self.start) / max(len(self.text), 1)
        return Utterance(
            self.start + start * pace,
            self.start + end * pace,
            replace(self.heard, text=self.text[start:end].strip(), rivals=()),
            doubts=(*self.doubts, NO_PAUSE),
        )


@dataclass
class Turn:
    """One question and what the child said to it. `word` is empty if it is not in the bank."""

    word: str
    task: str
    start: float
    end: float
    asked: str = ""
    said: list[Utterance] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def is_question(utterance: Utterance) -> bool:
    """Whether `utterance` asks for a definition or a sentence."""
    return any(prompt.kind in TASKS for prompt in find_prompts(utterance.text))


def turns(utterances: Sequence[Utterance], known: Collection[str]) -> list[Turn]:
    """The questions asked, in order. A question asked twice running is one turn.

    Args:
        utterances: A session's speech, in order.
        known: The words that may be asked about.
    """
    dialogue = _Dialogue(known)
    for index, utterance in enumerate(utterances):
        following = utterances[index + 1] if index + 1 < len(utterances) else None
        for piece, prompt in dialogue.pieces(utterance):
            if prompt:
                dialogue.ask(piece, prompt)
            else:
                dialogue.hear(piece, following)
    for turn in dialogue.turns:
        turn.word = turn.word or _word_from_answer(turn, known)
    for index, turn in enumerate(dialogue.turns):
        beside = dialogue.turns[max(index - 1, 0) : index + 2]
        turn.word = turn.word or _word_from_pair(turn, beside, dialogue.turns)
    return dialogue.turns


def _word_from_pair(turn: Turn, beside: Sequence[Turn], session: Sequence[Turn]) -> str:
    """A misheard word, if the question next to it asks the other task of one that sounds like it.

    A word's two tasks are asked together, so each gives the word a second hearing.
    """
    asked = {(other.word, other.task) for other in session}
    lacking = {o.word for o in beside if o.word and o.task and (o.word, turn.task) not in asked}
    heard = [prompt.heard for prompt in find_prompts(turn.asked)]
    # Where only "it" was heard, there is nothing to contradict the pair.
    fitting = [w for w in lacking if any(not h or likeness(h, w) >= _SOMEWHAT for h in heard)]
    return fitting[0] if len(fitting) == 1 else ""


def _word_from_answer(turn: Turn, known: Collection[str]) -> str:
    """A misheard word, if the child used a known one that sounds somewhat like it."""
    heard = [prompt.heard for prompt in find_prompts(turn.asked)]
    said = [token for utterance in turn.said for token in words(utterance.text)]
    used = (word for word in known if any(is_form_of(token, fold(word)) for token in said))
    return next((word for word in used if any(likeness(h, word) >= _SOMEWHAT for h in heard)), "")


class _Dialogue:
    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self.turns: list[Turn] = []
        self.announced: tuple[str, bool] | None = None  # a word named before its question

    def pieces(self, utterance: Utterance) -> Iterator[tuple[Utterance, Prompt | None]]:
        """An utterance split into questions and the speech around them."""
        position = 0
        prompts = find_prompts(utterance.text)
        for prompt in prompts:
            if len(prompts) > 1 or self._is_examiners(prompt, utterance):
                if words(utterance.text[position : prompt.start]):
                    yield self._around(utterance, position, prompt.start), None
                asked = utterance.part(prompt.start, prompt.end)
                yield replace(asked, doubts=()), prompt
                position = prompt.end
        if not position:
            yield utterance, None
        elif words(utterance.text[position:]):
            yield self._around(utterance, position, len(utterance.text)), None

    def _around(self, utterance: Utterance, start: int, end: int) -> Utterance:
        piece = utterance.part(start, end)
        # The voice is that of the whole utterance, so it speaks for a piece only when it is pure.
        pure = utterance.examiner is not None and utterance.examiner > 0.85 and start == 0
        return replace(piece, examiner=utterance.examiner) if pure else piece

    def _is_examiners(self, prompt: Prompt, utterance: Utterance) -> bool:
        word = match_word(prompt.heard, self.known)[0] if prompt.heard else None
        current = self.turns[-1].word if self.turns else None
        voice = utterance.examiner
        if self.announced and prompt.kind in TASKS:
            return True
        echo = word == current or not prompt.heard
        if voice is not None and voice < SURELY_CHILD and (echo or prompt.kind not in TASKS):
            return False
        if prompt.kind in TASKS or (voice is not None and voice > SURELY_EXAMINER):
            return True
        return word is not None and (prompt.kind == "word" or not echo)

    def ask(self, utterance: Utterance, prompt: Prompt) -> None:
        if prompt.heard:
            word, plain = match_word(prompt.heard, self.known)
            if not plain and self.announced and self.announced[0] == (word or self.announced[0]):
                word, plain = self.announced[0], self.announced[1] and word is not None
        elif self.announced:
            word, plain = self.announced
        else:
            last = self.turns[-1] if self.turns else None
            word, plain = (last.word, MISHEARD not in last.doubts) if last else (None, False)
        if prompt.kind == "word":
            self.announced = (word or "", plain)
        else:
            self._open(utterance, word or "", prompt.kind.replace("bare", "definition"), plain)

    def _open(self, utterance: Utterance, word: str, task: str, plain: bool) -> None:
        self.announced = None
        last = self.turns[-1] if self.turns else None
        same = last and word and (last.word, last.task) == (word, task)
        # An unanswered question may have been repeated, with its word lost in one of the two.
        if last and not same and last.task == task and not last.said and not (word and last.word):
            same = not last.word
            last.word = last.word or word
            last.doubts.append(MISHEARD)
        if last and same:
            last.end = utterance.end
            last.doubts += [] if plain else [WHO_SPOKE]
        else:
            doubts: list[str] = [] if plain else [MISHEARD]
            self.turns.append(
                Turn(word, task, utterance.start, utterance.end, utterance.text, [], doubts)
            )

    def hear(self, utterance: Utterance, following: Utterance | None) -> None:
        voice, tokens = utterance.examiner, words(utterance.text)
        is_child = voice is not None and voice < SURELY_CHILD
        is_examiner = voice is not None and voice > SURELY_EXAMINER
        if is_praise(utterance.text) and not is_child:
            return
        word, plain = (
            match_word(" ".join(tokens), self.known) if 0 < len(tokens) < 3 else (None, False)
        )
        current = self.turns[-1] if self.turns else None
        before_question = following is not None and is_question(following)
        is_new = current is None or word != current.word
        if word and (is_examiner or (plain and is_new and before_question and not is_child)):
            self.announced = (word, plain)
        elif is_examiner:
            self._examiner_aside(utterance, tokens)
        elif current:
            if self.announced and self.announced[0] != current.word:
                # A word was named and the child answered at once, so the task is a guess.
                self._open(utterance, self.announced[0], current.task, plain=False)
                current = self.turns[-1]
            unclear = not is_child and (voice is not None or bool(current.said))
            current.doubts += [WHO_SPOKE] if unclear else []
            text = without_closing_praise(utterance.text)
            current.said.append(replace(utterance, heard=replace(utterance.heard, text=text)))

    def _examiner_aside(self, utterance: Utterance, tokens: list[str]) -> None:
        """The examiner's voice, in words that fit no known question."""
        runs = (" ".join(tokens[i : i + n]) for n in (1, 2) for i in range(len(tokens)))
        matches = [m for m in (match_word(run, self.known) for run in runs if len(run) > 3) if m[0]]
        word, plain = max(matches, key=lambda match: match[1], default=(None, False))
        task = "sentence" if any(t.startswith("senten") or t == "use" for t in tokens) else ""
        if not task and {"mean", "means", "meaning", "define", "definition"} & set(tokens):
            task = "definition"
        current = self.turns[-1] if self.turns else None
        about_current = current is not None and (not plain or word == current.word)
        if current and about_current and not task and not current.said:
            # Voices can mislead, and dropping a child's only words would make a false NR.
            current.said.append(utterance)
            current.doubts.append(WHO_SPOKE)
        elif task or plain:
            named = word or (self.announced[0] if self.announced else "")
            self._open(utterance, named, task or (current.task if current else ""), False)
        elif current:
            current.doubts.append(INTERRUPTED)
