"""Decide who said each utterance: by its voice above all, then by its words and its place."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from elva.dialogue import cues
from elva.dialogue.lines import Line, Worth, worth
from elva.dialogue.mentions import WordList
from elva.dialogue.prompts import is_praise
from elva.dialogue.utterances import Utterance
from elva.doubts import WHO_SPOKE

EXAMINERS = 2.0  # a leaning from which words are plainly an examiner's
_SURE = 2.5
_ANNOUNCING = frozenset("word next one lets try now palabra siguiente ahora".split())


def leaning(utterance: Utterance, known: WordList) -> float:
    """Rough log odds, from its words alone, that `utterance` is the examiner's."""
    each = [_leaning(sentence, known) for sentence in utterance.sentences()]
    return max(each) if max(each) >= EXAMINERS else sum(each) / len(each)


def _leaning(sentence: Utterance, known: WordList) -> float:
    line = Line.of(sentence.text, known)
    tokens = line.phrase.split()
    if is_praise(sentence.text):
        return EXAMINERS
    if tokens in ([], ["@"]):
        return 0
    if not line.questions and worth([sentence], line.heard) is Worth.GIVING_UP:
        return -3
    if line.is_question:
        return 3
    announces = tokens[-1] == "@" and not _ANNOUNCING.isdisjoint(tokens)
    if line.only_patter and (announces or (line.questions and len(tokens) > 1)):
        return EXAMINERS
    if line.only_patter and (line.asks or len(tokens) > 2):
        return 1.5 if line.asks else 0.8
    return 1 if cues.is_patter(tokens) or (line.word and line.questions) else -1.5


def speakers(utterances: Sequence[Utterance], known: WordList) -> list[tuple[Utterance, bool]]:
    """`utterances`, each with whether it is the examiner's. One that holds both is cut in two."""
    pieces = [piece for utterance in utterances for piece in _unmixed(utterance, known)]
    lines = [Line.of(piece.text, known) for piece in pieces]
    found: list[tuple[Utterance, bool]] = []
    word, awaited = "", False
    for index, (piece, line) in enumerate(zip(pieces, lines, strict=True)):
        lean = leaning(piece, known)
        odds = _by_voice(piece) + lean
        after_examiner = bool(found) and found[-1][1]
        if after_examiner and cues.is_unfinished(lines[index - 1].phrase) and line.word:
            odds += 3  # the rest of a question
        elif line.phrase == "@" and line.word != word:
            unnamed = any(n.is_question and not n.heard for n in lines[index + 1 : index + 2])
            odds += -1 if awaited and not unnamed else 2
        elif line.plain and line.word != word:
            odds += 1 if awaited else 3
        elif awaited:
            odds -= 1.2
        elif after_examiner or (found and found[-1][0].text.endswith(".")):
            odds += 1.2  # the answer is over
        if odds > 0:
            word = line.word or word
            awaited = line.asks or bool(line.word) or (awaited and not cues.praises(line.phrase))
        else:
            awaited = awaited and worth([piece], word) < Worth.GIVING_UP
        if piece.examiner is None or abs(odds) < _SURE or (odds < 0 and lean >= EXAMINERS):
            piece = replace(piece, doubts=(*piece.doubts, WHO_SPOKE))
        found.append((piece, odds > 0))
    return found


def _by_voice(utterance: Utterance) -> float:
    chance = 0.5 if utterance.examiner is None else min(max(utterance.examiner, 0.001), 0.999)
    return math.log(chance / (1 - chance))


def _unmixed(utterance: Utterance, known: WordList) -> Iterator[Utterance]:
    """A second speaker who came in without a pause shows only in the words."""
    sentences = utterance.sentences()
    leanings = [_leaning(sentence, known) for sentence in sentences]
    mixed = max(leanings) >= EXAMINERS and min(leanings) < 0
    # A child may say the question over before answering it.
    echoes = utterance.sounds_like_child and leanings[-1] < EXAMINERS
    if not mixed or echoes or utterance.sounds_like_examiner:
        yield utterance
    else:
        for sentence, lean in zip(sentences, leanings, strict=True):
            kept = not utterance.sounds_like_child or lean < EXAMINERS
            yield sentence if kept else replace(sentence, examiner=None)
