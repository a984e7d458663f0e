"""Give each exchange its word, from what the whole recording shows."""

from collections.abc import Sequence

from elva.dialogue import cues
from elva.dialogue.exchanges import Exchange, Topic
from elva.dialogue.lines import Line, Worth
from elva.dialogue.mentions import LIKE, WordList, runs
from elva.dialogue.prompts import likeness
from elva.dialogue.tasks import DEFINITION, SENTENCE
from elva.doubts import INTERRUPTED, MISHEARD

# What else that points to a misheard word is worth, in points of likeness.
_USED, _BESIDE, _UNASKED = 25, 21, 12
_FEW_LEFT = 3
_QUITE_LIKE = 70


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
    unasked = sorted(set(known.items) - {each.word for each in exchanges if each.plain})
    for each in exchanges:
        if not each.task and each.worth >= Worth.GIVING_UP:  # it was answered, so it was no praise
            each.task, each.firm = each.spoken[-1][1].task, each.spoken[-1][1].firm
        if not each.left_room and not (each.firm or each.word and "?" in each.spoken[-1][0].text):
            each.word = each.heard = each.task = ""  # said in passing
        if not (topics and _follows_up(topics[-1], each, known)):
            _listen_harder(each, unasked)
        if topics and _continues(topics[-1], each, known):
            if not each.heard or not each.word:
                # What could not be made out may have been the next word's question.
                unclear = bool(each.said) and any(said.heard.unsure for said, _ in each.spoken)
                each.plain = any(earlier.plain for earlier in topics[-1]) and not unclear
            each.word = topics[-1][0].word
            topics[-1].append(each)
        elif each.heard or each.worth >= Worth.GIVING_UP or (topics and each.left_room):
            topics.append([each])
    return topics


def _follows_up(topic: Topic, each: Exchange, known: WordList) -> bool:
    """Whether `each` needs no word of its own."""
    due = each.task == SENTENCE and all(earlier.task != SENTENCE for earlier in topic)
    waiting = not any(earlier.said for earlier in topic[_last_question(topic) :])
    return due or (waiting and not each.task) or known.is_used(topic[0].word, each.reply)


def _listen_harder(each: Exchange, unasked: list[str]) -> None:
    """A question with no word may hold one that was misheard, and so is never heard plainly."""
    if not each.word and each.left_room and (each.task or each.worth >= Worth.GIVING_UP):
        # A word as common as `right` is only noticed here, unless it stands out.
        common = [t for t in each.spoken[-1][1].phrase.split()[-1:] if t in unasked]
        heard = _sounds([each]) + common
        alike = ((likeness(run, word), word, run) for run in heard for word in unasked)
        score, word, run = max(alike, default=(0, "", ""))
        if score >= _QUITE_LIKE:
            each.word, each.heard = word, run


def _continues(topic: Topic, each: Exchange, known: WordList) -> bool:
    """Whether `each` is about the word of `topic`, and not about one that was misheard or lost."""
    if each.word or (each.heard and each.task):
        return bool(each.word) and each.word == topic[0].word
    answered = [earlier for earlier in topic if earlier.worth >= Worth.GIVING_UP]
    if each.heard:
        return not answered
    if known.is_used(topic[0].word, each.reply) or (not each.left_room and not each.task):
        return True
    asked = [earlier.task for earlier in topic if earlier.task and earlier.left_room]
    # What is asked after a word's sentence, or asked a second time, is mostly about a new word.
    over = bool(answered) and answered[-1] in topic[_last_question(topic) :]
    if each.task:
        again = each.task in asked or (each.task == DEFINITION and bool(answered))
        if not (again and over):
            return True
        return not _has_a_subject(each) and (not each.firm or asked[-1:] == [each.task])
    if each.worth < Worth.GIVING_UP or cues.probes(each.phrase):
        return True
    return not over or not _has_a_subject(each)


def _last_question(topic: Topic) -> int:
    return max((index for index, each in enumerate(topic) if each.task), default=0)


def _has_a_subject(each: Exchange) -> bool:
    """Whether the examiner says anything that could be a misheard word."""
    return any(not line.only_patter for line in _candidates(each))


def _candidates(each: Exchange) -> list[Line]:
    lines = [line for _, line in each.spoken]
    praise = [x for x in lines if cues.praises(x.phrase) and len(x.phrase.split()) <= 5]
    return [line for line in lines if line.asks or line not in praise][-2:]


def _sounds(topic: Topic) -> list[str]:
    """Whatever may be the word of `topic`."""
    if heard := [each.heard for each in topic if each.heard]:
        return [part for run in heard for part in (run, *run.split())]
    lines = (line for line in _candidates(topic[0]) if not line.only_patter)
    return [run for line in lines for run in runs(line.phrase.split())]


def _name(topic: Topic, beside: list[Topic], topics: list[Topic], known: WordList) -> None:
    """Find a misheard word: the child may use it, or it may be asked again next."""
    heard = _sounds(topic)
    tasks = {each.task for each in topic} - {""}
    unanswered = all(each.worth < Worth.GIVING_UP for each in topic)
    unasked = set(known.items) - {other[0].word for other in topics}
    wanted = tasks or {DEFINITION}
    near = {
        other[0].word
        for other in beside
        if unanswered or wanted.isdisjoint(e.task or DEFINITION for e in other if e.said)
    }
    near |= {t[0].word for t in topics if heard and _lacks(t[0].word, wanted, topics)}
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
    own = [topic for topic in topics if topic[0].word == word]
    asked = {own[0][0].task or DEFINITION, *(each.task for each in own[0])}
    return len(own) == 1 and asked.isdisjoint(tasks)


def _is_an_item(topic: Topic, between: bool) -> bool:
    """Whether exchanges without a list word need a row, and are not greetings or goodbyes."""
    answered = any(each.worth >= Worth.GIVING_UP for each in topic)
    questioned = any(each.firm and each.left_room for each in topic)
    named = any(each.heard and each.asks for each in topic)
    return (answered and (between or questioned or named)) or (questioned and named)
