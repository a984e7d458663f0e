"""Work out who said what in a long recording, and which item each answer belongs to."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby

from elva.dialogue import cues
from elva.dialogue.alone import is_monologue, monologue
from elva.dialogue.exchanges import Exchange, exchanges
from elva.dialogue.lines import Line, Worth
from elva.dialogue.mentions import WordList
from elva.dialogue.prompts import is_praise
from elva.dialogue.roles import leaning, speakers
from elva.dialogue.tasks import give_tasks
from elva.dialogue.topics import by_word
from elva.dialogue.utterances import WAIT, Turn, Utterance
from elva.doubts import INTERRUPTED, MISHEARD, NO_PAUSE, WHICH_TASK, WHO_SPOKE

__all__ = ["Turn", "Utterance", "is_question", "turns"]


def is_question(utterance: Utterance) -> bool:
    """Whether `utterance` asks for a definition or a sentence."""
    return any(Line.of(part.text, WordList(())).is_question for part in utterance.sentences())


def turns(utterances: Sequence[Utterance], known: Collection[str]) -> list[Turn]:
    """The questions asked, in order. A question asked twice running is one turn.

    Args:
        utterances: A session's speech, in order.
        known: The words that may be asked about.
    """
    listed = WordList(known)
    found = (monologue if is_monologue(utterances, listed) else _dialogue)(utterances, listed)
    _doubt_lone_tasks(found)
    return found


def _dialogue(utterances: Sequence[Utterance], known: WordList) -> list[Turn]:
    topics = by_word(exchanges(speakers(utterances, known), known), known)
    give_tasks(topics, known)
    found = [
        _turn(list(run), known)
        for topic in topics
        for _, run in groupby(topic, key=lambda each: each.task)
    ]
    # Chatter can sound like a question. It was none if that item is plainly asked elsewhere.
    faint = [not t.said and not {MISHEARD, NO_PAUSE}.isdisjoint(t.doubts) for t in found]
    plain = {(t.word, t.task) for t, weak in zip(found, faint, strict=True) if not weak}
    kept = zip(found, faint, strict=True)
    return [turn for turn, weak in kept if not weak or (turn.word, turn.task) not in plain]


def _doubt_lone_tasks(found: list[Turn]) -> None:
    """Where nearly every word has both tasks, one that has a single answer may have lost a cut."""
    counts = Counter(turn.word for turn in found)
    lone = [turn for turn in found if counts[turn.word] == 1]
    if len(lone) <= 0.25 * len(counts):
        for turn in lone:
            turn.doubts.append(WHICH_TASK)


def _turn(run: list[Exchange], known: WordList) -> Turn:
    """One item's exchanges as a turn. Only the replies that are most of an answer are kept."""
    asking = [each for each in run if each.asks or each.heard] or run
    question = " ".join(sentence.text for sentence, _ in run[0].spoken)
    start, end = run[0].spoken[0][0].start, asking[-1].spoken[-1][0].end
    turn = Turn(run[0].word, run[0].task, start, end, question)
    turn.doubts = [doubt for each in run for doubt in each.doubts]
    best = max(each.worth for each in run)
    replies = [each for each in run if each.said and each.worth == best]
    if best is Worth.ATTEMPT and any(each.worth is Worth.GIVING_UP for each in run):
        turn.doubts.append(INTERRUPTED)
    for each in replies if best is Worth.ATTEMPT else replies[:1]:
        turn.doubts += [INTERRUPTED] if turn.said else []
        for utterance in each.said:
            if turn.said and is_praise(utterance.text):
                turn.doubts.append(WHO_SPOKE)
            else:
                turn.said.append(utterance)
    if any(WHO_SPOKE in utterance.doubts for utterance in turn.said):
        turn.doubts.append(WHO_SPOKE)
    _check_examiners_words(turn, run, best, known)
    turn.doubts = list(dict.fromkeys(turn.doubts))
    return turn


def _check_examiners_words(turn: Turn, run: list[Exchange], best: Worth, known: WordList) -> None:
    """Voices can mislead, and giving a child's only words to the examiner makes a false NR."""
    spoken = [pair for each in run for pair in each.spoken]
    first = next((n for n, (_, line) in enumerate(spoken) if line.heard or line.task), 0)
    after = list(zip(spoken[first:], spoken[first + 1 :], strict=False))
    strays = [
        (before, sentence, line)
        for (before, _), (sentence, line) in after
        if not line.asks and not cues.praises(line.phrase) and leaning(sentence, known) < 0
    ]
    if any(not sentence.sounds_like_examiner for _, sentence, _ in strays):
        turn.doubts.append(WHO_SPOKE)
    if best > Worth.SMALL_TALK:
        return
    unsure = any(WHO_SPOKE in sentence.doubts for sentence, _ in spoken)
    turn.doubts += [WHO_SPOKE] if strays or unsure else []
    if not turn.said:
        waited = any(WAIT <= each.wait < math.inf for each in run)
        turn.doubts += [] if waited or run[-1].wait >= WAIT else [NO_PAUSE]
        turn.said = [sentence for _, sentence, line in strays if not waited and not line.task]
