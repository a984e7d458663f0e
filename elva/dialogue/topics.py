"""Give each exchange its word and its task, from what the whole recording shows."""

from collections import defaultdict
from collections.abc import Sequence

from elva.dialogue import cues
from elva.dialogue.exchanges import Exchange
from elva.dialogue.lines import Worth
from elva.dialogue.mentions import LIKE, WordList
from elva.dialogue.prompts import likeness
from elva.doubts import INTERRUPTED, MISHEARD, WHICH_TASK
from elva.records import TASKS
from elva.text import words

Topic = list[Exchange]  # a run of exchanges about one word
OTHER = dict(zip(TASKS, reversed(TASKS), strict=True))
# What else that points to a misheard word is worth, in points of likeness.
_USED, _BESIDE, _UNASKED = 25, 21, 10


def settled(exchanges: Sequence[Exchange], known: WordList) -> list[Topic]:
    """The `exchanges` that belong to an item, by word, each with its `word` and `task`."""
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
            kept.append(topic)
        elif kept and any(each.worth is Worth.ATTEMPT for each in topic):
            kept[-1][-1].doubts.append(INTERRUPTED)
    _give_tasks(kept, known)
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
    uses = known.is_used(topic[0].word, _reply(each))
    return waiting or on_the_word or uses or not _has_a_subject(each)


def _last_question(topic: Topic) -> int:
    return max((index for index, each in enumerate(topic) if each.task), default=0)


def _has_a_subject(each: Exchange) -> bool:
    """Whether the examiner's last sentence could hold a word that was misheard."""
    line = each.spoken[-1][1]
    return not line.only_patter and (line.asks or not cues.praises(line.phrase))


def _reply(each: Exchange) -> str:
    return " ".join(utterance.text for utterance in each.said)


def _name(topic: Topic, beside: list[Topic], topics: list[Topic], known: WordList) -> None:
    """Find a misheard word: the child may use it, or it may be asked again next."""
    rare = [t for t in words(topic[0].spoken[-1][0].text) if t not in cues.PATTER]
    heard = [each.heard for each in topic if each.heard] or [*rare, " ".join(rare)] * bool(rare)
    tasks = {each.task for each in topic if each.firm}
    unanswered = all(each.worth < Worth.GIVING_UP for each in topic)
    asked = {other[0].word for other in topics}
    near = {
        other[0].word
        for other in beside
        if unanswered or not any(e.firm and e.task in tasks and e.said for e in other)
    }

    def evidence(word: str) -> float:
        used = any(known.is_used(word, _reply(each)) for each in topic)
        # Where only "it" was heard, there is nothing to contradict the other evidence.
        sound = max((likeness(h, word) for h in heard), default=LIKE - _BESIDE if tasks else 0)
        return sound + _USED * used + _BESIDE * (word in near) + _UNASKED * (word not in asked)

    best = max(known.items, key=evidence, default="")
    if best and evidence(best) >= LIKE:
        for each in topic:
            each.word, each.plain = best, False


def _is_an_item(topic: Topic, between: bool) -> bool:
    """Whether exchanges without a list word need a row, and are not greetings or goodbyes."""
    answered = any(each.worth >= Worth.GIVING_UP for each in topic)
    questioned = any(each.firm and each.left_room for each in topic)
    named = any(each.heard and each.asks for each in topic)
    return (answered and (between or questioned or named)) or (questioned and named)


def _give_tasks(topics: list[Topic], known: WordList) -> None:
    firm: dict[str, set[str]] = defaultdict(set)
    for each in (each for topic in topics for each in topic if each.firm and each.word):
        firm[each.word].add(each.task)
    done: dict[str, set[str]] = defaultdict(set)
    opening: list[str] = []
    for topic in topics:
        word = topic[0].word
        had = done[word] if word else set()
        _open(topic, firm[word] | had, opening)
        opening.append(topic[0].task)
        had.add(topic[0].task)
        for index, each in enumerate(topic[1:], 1):
            _follow(topic[:index], each, had, firm[word] | had, known)
            had.add(each.task)
        if word and not any(each.plain for each in topic):
            for each in topic:
                each.doubts.append(MISHEARD)
        for each in topic:
            each.doubts += [MISHEARD] if word and not each.plain and each.left_room else []


def _open(topic: Topic, taken: set[str], opening: list[str]) -> None:
    """A question that does not say its task asks the one that nothing else does."""
    first = topic[0]
    if first.firm:
        return
    taken = taken | {each.task for each in topic if each.firm}
    if len(taken) == 1 and not (first.task in taken and first.worth < Worth.GIVING_UP):
        task = OTHER[taken.pop()]
        doubtful = first.task not in ("", task)
    else:
        repeated = next((each.task for each in topic if each.firm and len(taken) > 1), "")
        task = first.task or (repeated if not first.said else "") or [TASKS[0], *opening][-1]
        doubtful = not first.task and (task != TASKS[0] or bool(taken))
    first.task = task
    first.doubts += [WHICH_TASK] if doubtful else []


def _follow(before: Topic, each: Exchange, had: set[str], taken: set[str], known: WordList) -> None:
    """A later exchange goes on with the same answer, or turns to the word's other task."""
    task, other = before[-1].task, OTHER[before[-1].task]
    so_far = max(earlier.worth for earlier in before if earlier.task == task)
    if each.firm and each.task in had and (so_far < Worth.GIVING_UP or not each.said):
        each.task = task  # "Think about what it means", said of a sentence
    if each.firm:
        return
    if other in taken or not each.left_room:
        each.task = task
    elif each.task == other == "sentence":
        each.doubts += [] if known.is_used(each.word, _reply(each)) else [WHICH_TASK]
    elif so_far >= Worth.GIVING_UP and each.asks and not cues.probes(each.phrase):
        retried = so_far is Worth.GIVING_UP and not known.is_used(each.word, _reply(each))
        each.task = task if each.worth < Worth.GIVING_UP or retried else other
        each.doubts += [WHICH_TASK] if each.worth is Worth.ATTEMPT else []
    else:
        each.task = task
