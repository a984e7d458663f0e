"""Decide which of a word's exchanges are its definition, and which its sentence.

No one clue is safe: "How about fragile?" names no task, and "sentence" can be misheard. So every
way to share the exchanges out is weighed. The weights are rough log odds, set by judgement.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mode

from elva.dialogue import cues
from elva.dialogue.exchanges import Exchange, Topic
from elva.dialogue.lines import Line, Worth
from elva.dialogue.mentions import WordList
from elva.doubts import WHICH_TASK
from elva.records import TASKS

DEFINITION, SENTENCE = TASKS
OTHER = {DEFINITION: SENTENCE, SENTENCE: DEFINITION}
_FIRM, _HINTED = 4.5, 1.5  # the examiner's words
_USED, _UNUSED = 1.5, 0.7  # a reply that has the word, and one that lacks it
_TWICE = 3.0  # against an item that is also asked elsewhere
_BACKWARDS = 2.0  # against the sentence coming first
_AS_BEFORE = 1.5  # for opening a word as the last few were opened
_PAIRED = 1.2  # for both tasks together, in a recording that mostly asks them so
_CLEAR = 1.4  # a smaller lead goes to a person


def give_tasks(topics: Sequence[Topic], known: WordList) -> None:
    """Set the `task` of each exchange of `topics`."""
    firm = [{each.task for each in topic if each.firm} for topic in topics]
    has_sentences = any(each.task == SENTENCE for topic in topics for each in topic)
    done: dict[str, set[str]] = defaultdict(set)
    paired = sum(_seems_paired(topic) for topic in topics) >= max(3, 0.6 * len(topics))
    openings, both = [DEFINITION] * 2, _PAIRED * paired
    for index, topic in enumerate(topics):
        word = topic[0].word
        later = zip(topics[index + 1 :], firm[index + 1 :], strict=True)
        taken = done[word].union(*(tasks for other, tasks in later if other[0].word == word))
        prior = {task: -_TWICE * bool(word and task in taken) for task in TASKS}
        prior[SENTENCE] -= 0 if has_sentences else _BACKWARDS
        ways = sorted(
            _ways(topic, prior, mode(openings[-3:]), both, known), key=lambda way: -way[0]
        )
        best, tasks = ways[0]
        rival = next(s for s, other in ways if _outcome(topic, other) != _outcome(topic, tasks))
        for each, task in zip(topic, tasks, strict=True):
            each.task = task
            each.doubts += [WHICH_TASK] if best - rival < _CLEAR else []
        done[word].update(tasks)
        openings.append(tasks[0])


def _seems_paired(topic: Topic) -> bool:
    return topic[0].task != SENTENCE and any(each.task == SENTENCE for each in topic[1:])


def _ways(
    topic: Topic, prior: Mapping[str, float], opening: str, both: float, known: WordList
) -> Iterator[tuple[float, list[str]]]:
    """One task throughout, or one change of task, each with its weight."""
    leanings = [_for_sentence(each, known) for each in topic]
    for first, second in OTHER.items():
        for change in range(1, len(topic) + 1):
            tasks = [first] * change + [second] * (len(topic) - change)
            weight = sum(x for x, task in zip(leanings, tasks, strict=True) if task == SENTENCE)
            weight += sum(prior[task] for task in set(tasks)) + _AS_BEFORE * (first == opening)
            if change < len(topic):
                weight += both + _for_change(topic[:change], topic[change:])
                weight -= _BACKWARDS * (first == SENTENCE)
            yield weight, tasks


def _for_sentence(each: Exchange, known: WordList) -> float:
    weight = (_FIRM if each.firm else _HINTED) * {SENTENCE: 1, DEFINITION: -1}.get(each.task, 0)
    if each.worth is Worth.ATTEMPT and each.word:
        if not known.is_used(each.word, each.reply):
            weight -= _UNUSED
        elif not cues.defines(Line.of(each.reply, known, {each.word: 100}).phrase):
            weight += _USED
    return weight


def _for_change(before: Topic, after: Topic) -> float:
    """How much the first of the exchanges `after` looks like a new question, and not a nudge."""
    each = after[0]
    if not each.firm and not any(later.left_room for later in after):
        return -2 * _FIRM
    if not each.firm and cues.probes(each.phrase):
        return -3
    opens = cues.moves_on(each.phrase)
    if max(earlier.worth for earlier in before) < Worth.GIVING_UP:
        return -0.5 if opens or each.firm else -2
    if not (each.asks or each.heard or each.task):
        return -2
    return 2.0 if opens or each.task else 1.0


def _outcome(topic: Topic, tasks: list[str]) -> tuple[set[str], list[str]]:
    replies = [
        task for each, task in zip(topic, tasks, strict=True) if each.worth > Worth.SMALL_TALK
    ]
    return set(tasks), replies
