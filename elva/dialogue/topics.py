"""Give each exchange its word, from what the whole recording shows."""

from collections.abc import Sequence

from elva.dialogue import cues
from elva.dialogue.exchanges import Exchange, Topic
from elva.dialogue.lines import Worth
from elva.dialogue.mentions import LIKE, WordList
from elva.dialogue.prompts import likeness
from elva.doubts import INTERRUPTED, MISHEARD
from elva.text import words

# What else that points to a misheard word is worth, in points of likeness.
_USED, _BESIDE, _UNASKED = 25, 21, 12
_FEW_LEFT = 3


def by_word(exchanges: Sequence[Exchange], known: WordList) -> list[Topic]:
    """The `exchanges` that belong to an item, in runs about one word."""
    topics = _topics(exchanges, known)
    for index, topic in enumerate(topics):
        if not topic[0].word:
            _name(topic, topics[max(index - 1, 0) : index + 2], topics, known)
    kept: list[Topic] = []
    for topic in topics:
        word = topic[0].word
        if kept and word and word == kept[-1][0].word:
            kept[-1] += topic
        elif word or _is_an_item(topic, between=bool(kept) and topic is not topics[-1]):
            if kept and not word and not kept[-1][-1].said:  # it may have been asked again
                kept[-1][-1].doubts.append(INTERRUPTED)
            kept.append(topic)
        elif kept and any(each.worth is Worth.ATTEMPT for each in topic):
            kept[-1][-1].doubts.append(INTERRUPTED)
    for each in (each for topic in kept for each in topic if each.word and not each.plain):
        each.doubts.append(MISHEARD)
    return kept


def _topics(exchanges: Sequence[Exchange], known: WordList) -> list[Topic]:
    topics: list[Topic] = []
    for each in exchanges:
        if not each.left_room and not (each.firm or each.word and "?" in each.spoken[-1][0].text):
            each.word = each.heard = each.task = ""  # said in passing
        if topics and _continues(topics[-1], each, known):
            if not each.heard or not each.word:
                each.plain = any(earlier.plain for earlier in topics[-1])
            each.word = topics[-1][0].word
            topics[-1].append(each)
        elif each.heard or each.worth >= Worth.GIVING_UP:
            topics.append([each])
    return topics


def _continues(topic: Topic, each: Exchange, known: WordList) -> bool:
    if each.word or (each.heard and each.task):
        return bool(each.word) and each.word == topic[0].word
    if each.worth < Worth.GIVING_UP and not each.heard:
        return True
    answered = sum(earlier.worth >= Worth.GIVING_UP for earlier in topic)
    if each.heard:
        return not answered
    if each.firm:  # a meaning that is asked for again, after a sentence, is that of a lost word
        earlier = [e.task for e in topic if e.task and e.worth >= Worth.GIVING_UP]
        return each.task not in earlier[:-1] or earlier[-1] == each.task
    waiting = max(e.worth for e in topic[_last_question(topic) :]) < Worth.GIVING_UP
    on_the_word = cues.probes(each.phrase) or cues.points_back(each.phrase) or bool(each.task)
    uses = known.is_used(topic[0].word, each.reply)
    return waiting or on_the_word or uses or not _has_a_subject(each)


def _last_question(topic: Topic) -> int:
    return max((index for index, each in enumerate(topic) if each.task), default=0)


def _has_a_subject(each: Exchange) -> bool:
    """Whether the examiner's last sentence could hold a word that was misheard."""
    line = each.spoken[-1][1]
    return not line.only_patter and (line.asks or not cues.praises(line.phrase))


def _name(topic: Topic, beside: list[Topic], topics: list[Topic], known: WordList) -> None:
    """Find a misheard word: the child may use it, or it may be asked again next."""
    rare = [t for t in words(topic[0].spoken[-1][0].text) if t not in cues.PATTER]
    runs = [each.heard for each in topic if each.heard] or [" ".join(rare)] * bool(rare)
    heard = [part for run in runs for part in (run, *run.split())]
    tasks = {each.task for each in topic if each.firm}
    unanswered = all(each.worth < Worth.GIVING_UP for each in topic)
    unasked = set(known.items) - {other[0].word for other in topics}
    near = {
        other[0].word
        for other in beside
        if unanswered or not any(e.firm and e.task in tasks and e.said for e in other)
    }
    near |= {t[0].word for t in topics if tasks and _lacks(t[0].word, tasks, topics)}
    repeated = beside[0][0].word if not any(each.said for each in beside[0]) else ""

    def evidence(word: str) -> float:
        used = any(known.is_used(word, each.reply) for each in topic)
        # Where only "it" was heard, there is nothing to contradict the other evidence.
        sound = max((likeness(h, word) for h in heard), default=LIKE - _BESIDE if tasks else 0)
        unheard = word == repeated or (word in unasked and len(unasked) <= _FEW_LEFT)
        return sound + _USED * used + _BESIDE * (word in near) + _UNASKED * unheard

    best = max(known.items, key=evidence, default="")
    if best and evidence(best) >= LIKE:
        for each in topic:
            each.word, each.plain = best, False


def _lacks(word: str, tasks: set[str], topics: list[Topic]) -> bool:
    """Whether `word` is asked in one place only, and there only for another task."""
    own = [{each.task for each in topic} - {""} for topic in topics if topic[0].word == word]
    return len(own) == 1 and own[0].isdisjoint(tasks)


def _is_an_item(topic: Topic, between: bool) -> bool:
    """Whether exchanges without a list word need a row, and are not greetings or goodbyes."""
    answered = any(each.worth >= Worth.GIVING_UP for each in topic)
    questioned = any(each.firm and each.left_room for each in topic)
    named = any(each.heard and each.asks for each in topic)
    return (answered and (between or questioned or named)) or (questioned and named)
