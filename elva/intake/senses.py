"""Decide which of the bank's senses of a word a teacher means."""

import logging
import re
from collections.abc import Sequence

from elva import hub
from elva.errors import ModelError
from elva.text import answer_language, canonical, words
from elva.words.bank import PARTS, SUBJECTS, Sense
from elva.words.glosses import glossed

log = logging.getLogger(__name__)

Senses = tuple[Sense, ...]
Question = tuple[str, Senses]  # her definition, and the senses that it may mean

SAME_SENSE = 0.5  # a cosine, chosen on the bank's own senses: a wrong sense costs more than none
_ALSO_MEANT = 0.03  # a broad definition is about as near to two senses
_PART_NAMES = {
    **{part: part for part in PARTS},
    **dict.fromkeys(("n", "sustantivo", "nombre"), "noun"),
    **dict.fromkeys(("v", "vb", "verbo"), "verb"),
    **dict.fromkeys(("adj", "adjetivo"), "adjective"),
    **dict.fromkeys(("adv", "adverbio"), "adverb"),
    **dict.fromkeys(("prep", "preposicion"), "preposition"),
    **dict.fromkeys(("conj", "conjuncion"), "conjunction"),
}
_SUBJECT_NAMES = {subject: subject for subject in SUBJECTS} | dict.fromkeys(
    ("math", "maths"), "mathematics"
)
_EMPTY = frozenset(
    """a an the to of in on at for with by from into as and or but that which who what when where
    how is are be been being was it its they them their you your we our someone something somebody
    thing things person people one other another very can has have do does make makes made get gets
    like such not no so than this some any used way kind part""".split()
)


def parts_named(text: str) -> list[str]:
    """The parts of speech in `n.` or `noun/verb`. Empty if the text says anything else."""
    tokens = [token for token in words(text) if token not in ("or", "and")]
    return [_PART_NAMES[t] for t in tokens] if all(t in _PART_NAMES for t in tokens) else []


def hinted(senses: Senses, hint: str) -> Senses:
    """The senses with a hint's numbers, parts of speech, subject or words. Maybe none."""
    chosen: set[Sense] = set()
    for cue in re.split(r"[|,;]", hint):
        plain = " ".join(words(cue))
        if plain.isdecimal():
            chosen.update(s for number, s in enumerate(senses, 1) if str(number) == plain)
        elif parts := parts_named(cue):
            chosen.update(sense for sense in senses if sense.part in parts)
        elif plain in _SUBJECT_NAMES:
            chosen.update(sense for sense in senses if sense.subject == _SUBJECT_NAMES[plain])
        elif senses:
            shared = [len(stems(cue) & _described(sense)) for sense in senses]
            most = (s for s, count in zip(senses, shared, strict=True) if count == max(shared) > 0)
            chosen.update(translated(senses, cue) or most)
    return tuple(sense for sense in senses if sense in chosen)


def translated(senses: Senses, text: str) -> Senses:
    """The senses for which this text is only the Spanish word."""
    tokens = words(text)
    forms = (tokens, tokens[1:]) if tokens[:1] in (["el"], ["la"], ["un"], ["una"]) else (tokens,)
    return tuple(sense for sense in senses if any(words(form) in forms for form in sense.spanish))


def pick(questions: Sequence[Question]) -> list[Senses]:
    """The senses that each definition means: none, if it is of a sense that the bank lacks.

    The encoder is loaded only for definitions that shared words do not settle.
    """
    settled = [by_words(*question) for question in questions]
    unsettled = [q for q, senses in zip(questions, settled, strict=True) if senses is None]
    meant = iter(_by_meaning(unsettled))
    return [next(meant) if senses is None else senses for senses in settled]


def by_words(definition: str, senses: Senses) -> Senses | None:
    """The senses that a definition plainly means, or None if its words do not say."""
    if not senses:
        return ()
    tokens = words(definition)
    quoted = tuple(sense for sense in senses if tokens in map(words, sense.definitions))
    if found := quoted or translated(senses, definition):
        return found
    english = glossed(tokens) if answer_language(definition)[0] == "es" else tokens
    own = stems(" ".join(english)) - stems(senses[0].word)
    shared = [len(own & _described(sense)) for sense in senses]
    best, second, *_ = sorted([*shared, 0], reverse=True)
    if best >= max(2, len(own) / 2, second + 2):
        return (senses[shared.index(best)],)
    return None


def likeness(questions: Sequence[Question]) -> list[list[float]]:
    """For each definition, its cosine with each sense: the mean of that sense's definitions."""
    import numpy as np

    from elva.scoring.encoder import Encoder

    described = (text for _, senses in questions for s in senses for text in s.definitions)
    texts = list(dict.fromkeys([*(definition for definition, _ in questions), *described]))
    matrix = Encoder(hub.MINILM, device="cpu").embed([canonical(text) for text in texts])
    vectors = dict(zip(texts, matrix / np.linalg.norm(matrix, axis=1, keepdims=True), strict=True))

    def cosine(definition: str, sense: Sense) -> float:
        centre = np.sum([vectors[text] for text in sense.definitions], axis=0)
        return float(vectors[definition] @ centre / np.linalg.norm(centre))

    return [[cosine(definition, sense) for sense in senses] for definition, senses in questions]


def _by_meaning(questions: Sequence[Question]) -> list[Senses]:
    if not questions:
        return []
    try:
        cosines = likeness(questions)
    except ModelError as error:
        named = ", ".join(dict.fromkeys(senses[0].word for _, senses in questions))
        log.warning("The bank adds nothing to your definitions of %s. %s", named, error)
        return [()] * len(questions)
    return [
        tuple(
            sense
            for sense, cosine in zip(senses, row, strict=True)
            if cosine >= max(SAME_SENSE, max(row) - _ALSO_MEANT)
        )
        for (_, senses), row in zip(questions, cosines, strict=True)
    ]


def _described(sense: Sense) -> set[str]:
    return stems(" ".join((*sense.definitions, sense.example))) - stems(sense.word)


def stems(text: str) -> set[str]:
    """The English words of `text` that carry meaning, without their endings."""
    content = (token for token in words(text) if token not in _EMPTY)
    return {re.sub(r"(?<=\w{3})(ing|ed|es|ly|e|(?<!s)s)$", "", token) for token in content}
