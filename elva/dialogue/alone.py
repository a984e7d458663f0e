"""Find the answers in a recording that a child made with no examiner."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from elva.dialogue import cues
from elva.dialogue.lines import Line, Worth, worth
from elva.dialogue.mentions import WordList
from elva.dialogue.prompts import is_praise
from elva.dialogue.tasks import OTHER
from elva.dialogue.utterances import WAIT, Turn, Utterance
from elva.doubts import WHICH_TASK, WHICH_WORD, WHO_SPOKE
from elva.text import words

_NEW_ANSWER = 1.0  # seconds of pause
_TRAILING = re.compile(r"\b(means|like|when|and|because|significa|como|cuando|porque)$")
_LABEL = re.compile(
    r"^\W*(\w+\W+){0,3}?(sentences?|oraci[oó]n|frase)(\W+(with|for|con)\W+\w+)?(\W+(is|es))?\b\W*",
    re.I,
)


@dataclass
class _Answer:
    word: str
    task: str = ""
    firm: bool = False
    labels: list[Utterance] = field(default_factory=list)  # "The next word is habitat."
    said: list[Utterance] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def speech(self) -> list[Utterance]:
        return [*self.labels, *self.said]


def is_monologue(utterances: Sequence[Utterance], known: WordList) -> bool:
    """Whether it is the child who brings the words up, and not an examiner who asks them."""
    named: set[str] = set()
    asked = told = 0.0
    two_voices = any(utterance.sounds_like_examiner for utterance in utterances)
    for sentence in (part for utterance in utterances for part in utterance.sentences()):
        line = Line.of(sentence.text, known)
        if not two_voices:
            asked += 0.5 * (is_praise(sentence.text) and cues.praises(line.phrase))
        if not line.word or line.word in named or not (line.plain or line.task):
            continue
        if _defines(line) and not line.asks:
            told += 0.7 if two_voices else 2
            named.add(line.word)
        elif sentence.sounds_like_examiner or line.is_question or line.questions:
            asked += 1
            named.add(line.word)
        elif two_voices or cues.defines(line.phrase):
            told += 0.3
            named.add(line.word)
        elif not line.asks:
            told += 0.3
    return told > asked


def _defines(line: Line) -> bool:
    return bool(line.word) and cues.defines(line.phrase) and not line.only_patter


def _childs(utterances: Sequence[Utterance], known: WordList) -> list[Utterance]:
    """A teacher may start the child off. A second voice that defines words is the child's too."""
    second = [Line.of(u.text, known) for u in utterances if u.sounds_like_examiner]
    if sum(_defines(line) and not line.asks for line in second) > 1:
        return [replace(u, examiner=None, doubts=(*u.doubts, WHO_SPOKE)) for u in utterances]
    return [utterance for utterance in utterances if not utterance.sounds_like_examiner]


def monologue(utterances: Sequence[Utterance], known: WordList) -> list[Turn]:
    """One turn for each answer. A child names the word, and mostly defines it first."""
    answers: list[_Answer] = []
    end, unfinished = 0.0, False
    for sentence in (
        piece for each in _childs(utterances, known) for piece in _pieces(each, known)
    ):
        last = answers[-1] if answers else None
        prefer = {answer.word: -10.0 for answer in answers}
        open_ = last is not None and sum(answer.word == last.word for answer in answers) < 2
        if last:
            prefer[last.word] = 10 if open_ else -10
        line = Line.of(re.sub(r"(?i)\b(my sentence)s\b", r"\1 is", sentence.text), known, prefer)
        if not line.plain and open_ and line.word != answers[-1].word and not _announces(line):
            line = replace(line, word="")  # only a little like a list word
        if not line.word and not open_ and not line.firm:
            unasked = set(known.items) - set(prefer)
            line = replace(line, word=known.nearest(words(sentence.text), unasked))
        if line.word and not line.plain and len(words(sentence.text)) <= 3 and not open_:
            line = replace(line, phrase="@")  # the word alone, misheard
        if line.firm and line.task == "sentence" and not _labels(sentence, line):
            line = replace(line, task="", firm=False)  # "I use measure at home"
        paused = sentence.start - end >= (WAIT if unfinished else _NEW_ANSWER)
        if new := _begins(line, answers, paused, unfinished):
            answers.append(new)
        elif last and last.said and paused and worth([sentence], "") is Worth.SMALL_TALK:
            continue  # "Wait, wait." The pause before it still parts two answers
        if answers:
            _add(answers[-1], sentence, line, paused)
        end = sentence.end
        unfinished = cues.is_unfinished(line.phrase) or bool(_TRAILING.search(line.phrase))
    answers = [a for _, run in groupby(answers, lambda a: a.word) for a in _two_at_most([*run])]
    _give_tasks(answers)
    return [_as_turn(answer) for answer in answers]


def _pieces(utterance: Utterance, known: WordList) -> list[Utterance]:
    """Whole, unless a later sentence names a word, and so may begin the next answer."""
    sentences = utterance.sentences()
    lines = [Line.of(sentence.text, known) for sentence in sentences]
    names = any(line.plain and not cues.names_last(line.phrase) for line in lines[1:])
    return sentences if names else [utterance]


def _labels(sentence: Utterance, line: Line) -> bool:
    return (line.only_patter and not _goes_on(line)) or bool(_LABEL.match(sentence.text))


def _announces(line: Line) -> bool:
    return bool(line.word) and (line.only_patter or cues.defines(line.phrase))


def _begins(line: Line, answers: list[_Answer], paused: bool, unfinished: bool) -> _Answer | None:
    """The answer that `line` begins, if it does."""
    last = answers[-1] if answers else None
    announces = _announces(line)
    count = sum(answer.word == last.word for answer in answers) if last else 0
    if last and last.said and line.task == "sentence" and line.firm:
        due = last.task != "sentence" and not (line.only_patter and line.plain)
        if due or not line.word:
            return _Answer(last.word, doubts=[] if line.word in ("", last.word) else [WHICH_WORD])
        return _Answer(line.word)
    if last and (not last.said or (unfinished and not paused)):
        moves_on = announces and line.plain and line.word != last.word
        moves_on = moves_on and (paused or line.phrase != "@")
        return _Answer(line.word) if moves_on else None
    if line.word and (not last or line.word != last.word):
        if not last or announces or paused or count > 1:
            clear = line.plain and (announces or paused)
            return _Answer(line.word, doubts=[] if clear else [WHICH_WORD])
        last.doubts.append(WHICH_WORD)
    elif last and line.heard and not line.word and line.firm:
        return _Answer("", doubts=[WHICH_WORD])
    elif last and line.word and (paused or count < 2):
        return _Answer(last.word)
    elif (
        last
        and paused
        and count < 2
        and not (unfinished or cues.is_small_talk(line.phrase.split()))
    ):
        return _Answer(last.word, doubts=[WHICH_WORD])
    return None


def _add(answer: _Answer, sentence: Utterance, line: Line, paused: bool) -> None:
    if not answer.firm and not answer.said:
        answer.firm = line.firm
        if line.firm or (cues.defines(line.phrase) and line.phrase != "@"):
            answer.task = line.task if line.firm else "definition"
    # A label would put the word into a sentence that lacks it.
    if line.task == "sentence" and line.firm and worth([sentence], answer.word) > Worth.GIVING_UP:
        text = _LABEL.sub("", sentence.text)
        sentence = replace(sentence, heard=replace(sentence.heard, text=text or sentence.text))
        if not text:
            return answer.labels.append(sentence)
    announces = line.phrase.endswith("@") and line.only_patter and not cues.praises(line.phrase)
    asks = line.is_question and line.only_patter and not _goes_on(line)
    names = announces and cues.defines(line.phrase) and not cues.names_last(line.phrase)
    if not answer.said and (asks or names):
        answer.labels.append(sentence)
    else:
        answer.doubts += [WHICH_WORD] if answer.said and paused else []
        answer.said.append(sentence)


def _goes_on(line: Line) -> bool:
    """Whether an answer follows the word. It may be all common words, as a question is."""
    return cues.opens_with_word(line.phrase) and len(line.phrase.partition("@")[2].split()) > 3


def _two_at_most(run: list[_Answer]) -> list[_Answer]:
    """A word has two tasks, so the shortest pauses among more answers were hesitations."""
    while len(run) > len(OTHER) and run[0].word:
        _, index = min(
            ((two.firm, two.speech[0].start - one.speech[-1].end), index)
            for index, (one, two) in enumerate(pairwise(run))
        )
        run[index].said += run.pop(index + 1).said
        for answer in run:
            answer.doubts.append(WHICH_TASK)
    return run


def _give_tasks(answers: list[_Answer]) -> None:
    for word in {answer.word for answer in answers}:
        own = [answer for answer in answers if answer.word == word]
        if len(own) == 2 and not (own[0].firm and own[1].firm):
            first, second = own
            told = first.task if first.firm else OTHER[second.task] if second.firm else ""
            swapped = not first.task and second.task == "definition"
            if first.labels and not swapped:  # the word alone, and then what it means
                first.task = first.task or "definition"
            first.task, agreed = told or ("sentence" if swapped else "definition"), bool(first.task)
            second.task = OTHER[first.task]
            first.firm = second.firm = bool(told) or agreed
        for answer in own:
            answer.task = answer.task or "sentence"
            answer.doubts += [] if answer.firm else [WHICH_TASK]


def _as_turn(answer: _Answer) -> Turn:
    """A word that is only named is kept as what was said: the child did speak."""
    said = answer.said or answer.labels
    doubts = answer.doubts if answer.said else [*answer.doubts, WHICH_WORD]
    first = answer.speech[0]
    return Turn(answer.word, answer.task, first.start, said[0].start, first.text, said, doubts)
