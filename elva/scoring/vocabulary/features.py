"""The features that ridge weights apply to. A change here needs a new bundle format."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elva import hub
from elva.records import Floats
from elva.scoring.encoder import Encoder
from elva.scoring.int8_encoder import Int8Encoder
from elva.scoring.vocabulary.answers import Answer, unit
from elva.scoring.vocabulary.cloze import BLANK, NO_BLANK, Cloze, Int8Cloze, MaskedEncoder
from elva.scoring.vocabulary.int8_reader import Int8Reader
from elva.scoring.vocabulary.pairs import Pair, pair_of
from elva.scoring.vocabulary.reader import Adapter, Reader, Reading
from elva.text import canonical

Blocks = dict[str, Floats]

SPELLING_BUCKETS = 8192
_LINKS = frozenset("because when so to and porque cuando para y".split())


@dataclass(frozen=True)
class Features:
    """Three encoders: multilingual meaning, entailment, and English usage."""

    meaning: str = hub.MINILM
    entailment: str = hub.NLI
    usage: str = hub.BERT
    device: str = "auto"
    int8: bool = False  # on the CPU and without torch. Only a tuned entailment model can be

    def meanings(self, texts: Sequence[str]) -> Floats:
        plain = [canonical(text) for text in texts]
        encoder = Int8Encoder if self.int8 else Encoder
        return unit(encoder(self.meaning, device=self.device).embed(plain))

    def closest(self, texts: Sequence[str], choices: Sequence[Sequence[str]]) -> list[str]:
        """For each text, the one of its choices that is nearest in meaning."""
        return [ranked[0] for ranked in self.ranked(texts, choices)]

    def ranked(self, texts: Sequence[str], choices: Sequence[Sequence[str]]) -> list[list[str]]:
        """For each text, its choices from the nearest in meaning to the farthest."""
        distinct = list(dict.fromkeys(choice for options in choices for choice in options))
        vectors = dict(zip(distinct, self.meanings(distinct), strict=True))
        return [
            sorted(options, key=lambda choice: -float(vectors[choice] @ vector))
            for vector, options in zip(self.meanings(texts), choices, strict=True)
        ]

    def extract(self, answers: Sequence[Answer]) -> Blocks:
        """Named blocks of features, one row an answer. The answers share one task."""
        middle, last, logits = self._entailment(answers)
        in_english = [self._in_english(answer) for answer in answers]
        meaning, overlap, likeness = self._against_item(answers)
        encoder = Int8Encoder if self.int8 else MaskedEncoder
        usage = encoder(self.usage, ("mean:8",), device=self.device)
        return {
            "meaning": meaning,
            "overlap": overlap,
            "usage": usage.embed([answer.plain for answer in in_english]),
            "entailment_middle": middle,
            "entailment_last": last,
            "likeness": np.hstack([likeness, logits]),
            "surface": np.array([*map(_surface, in_english, answers)], np.float32),
            "cloze": self._cloze(in_english),
            "spelling": np.array([_spelling(answer.plain) for answer in in_english]),
        }

    def _in_english(self, answer: Answer) -> Answer:
        """The answer as the English-only features read it."""
        return answer

    def _entailment(self, answers: Sequence[Answer]) -> tuple[Floats, Floats, Floats]:
        """The entailment model's middle layer, last layer and verdict."""
        texts = [answer.plain for answer in answers]
        references = self.closest(texts, [a.item.references(a.task) for a in answers])
        pairs = [
            (f"{a.item.word} means {a.plain}", f"{a.item.word} means {canonical(reference)}")
            if a.task == "definition"
            else (a.plain, canonical(reference))
            for a, reference in zip(answers, references, strict=True)
        ]
        nli = Encoder(self.entailment, ("mean:4", "mean:-1", "logits"), device=self.device)
        middle, last, logits = nli.embed_each(pairs)
        return middle, last, logits

    def _against_item(self, answers: Sequence[Answer]) -> tuple[Floats, Floats, Floats]:
        whole = self.meanings([answer.plain for answer in answers])
        context = self.meanings([_blanked(answer, "") for answer in answers])
        anchors = {
            item: (
                self.meanings(item.definitions),
                self.meanings(item.references("sentence")),
                self.meanings([item.word])[0],
            )
            for item in {answer.item for answer in answers}
        }
        overlap, likeness = [], []
        for answer, said, around in zip(answers, whole, context, strict=True):
            definitions, examples, word = anchors[answer.item]
            centre = unit(definitions.sum(0))
            overlap.append(said * centre)
            row = []
            for vector in (said, around):
                row += [(definitions @ vector).max(), centre @ vector]
                row += [(examples @ vector).max(), word @ vector]
            likeness.append([*row, row[1] - centre @ word, row[2] - (examples @ word).max()])
        return whole, np.array(overlap), np.array(likeness, np.float32)

    def _cloze(self, answers: Sequence[Answer]) -> Floats:
        """NaN where the English model has nothing to say: definitions and Spanish."""
        values = np.full((len(answers), len(NO_BLANK)), np.nan, np.float32)
        blanked = {
            row: (_blanked(answer, BLANK), canonical(answer.item.word))
            for row, answer in enumerate(answers)
            if answer.task == "sentence" and answer.language == "en"
        }
        values[list(blanked)] = NO_BLANK
        if asked := {row: pair for row, pair in blanked.items() if BLANK in pair[0]}:
            cloze = (Int8Cloze if self.int8 else Cloze)(self.usage, device=self.device)
            values[list(asked)] = cloze.embed(list(asked.values()))
        return values


@dataclass(frozen=True, kw_only=True)
class TunedFeatures(Features):
    """The same with a fine-tuned entailment model, and with Spanish glossed into English."""

    adapters: tuple[Adapter, ...]
    keep_states: bool = False

    @property
    def reader(self) -> Reader:
        reader = Int8Reader if self.int8 else Reader
        return reader(self.entailment, self.adapters, self.device, self.keep_states)

    def pairs(self, answers: Sequence[Answer]) -> list[Pair]:
        ranked = self.ranked([a.plain for a in answers], [a.item.definitions for a in answers])
        return list(map(pair_of, answers, ranked))

    def extract(self, answers: Sequence[Answer]) -> Blocks:
        reading = self._read(answers)
        scores = {"written_score": reading.written_score, "tuned_score": reading.tuned_score}
        return super().extract(answers) | scores

    def _in_english(self, answer: Answer) -> Answer:
        return _Glossed(answer.english, answer.item, answer.task)

    def _entailment(self, answers: Sequence[Answer]) -> tuple[Floats, Floats, Floats]:
        reading = self._read(answers)
        return reading.middle, reading.last, reading.written_score[:, None]

    def _read(self, answers: Sequence[Answer]) -> Reading:
        # The second adapter is for definitions. On sentences it only lowers agreement.
        adapters = self.adapters if answers[0].task == "definition" else self.adapters[:1]
        return replace(self.reader, adapters=adapters).read(self.pairs(answers))


class _Glossed(Answer):
    language = "en"


def _blanked(answer: Answer, blank: str) -> str:
    tokens = answer.plain.split()
    marked = zip(tokens, answer.item.mentions(tokens), strict=True)
    return " ".join(" ".join(blank if is_target else t for t, is_target in marked).split())


def _surface(answer: Answer, as_said: Answer) -> list[float]:
    tokens = answer.plain.split()
    length = float(np.log1p(min(len(tokens), 40)))
    has_word = any(answer.item.mentions(tokens))
    linked = not _LINKS.isdisjoint(tokens)
    return [
        length,
        min(len(tokens), 15),
        has_word,
        any(answer.item.mentions(tokens, exact=True)),
        has_word * length,
        as_said.language == "es",
        linked,
        linked and has_word,
    ]


def _spelling(text: str) -> Floats:
    """Character n-grams, hashed so that a bundle needs no list of what children said."""
    vector = np.zeros(SPELLING_BUCKETS, np.float32)
    for word in text.split():
        padded = f" {word} ".encode()
        for size in range(2, 6):
            for start in range(len(padded) - size + 1):
                vector[zlib.crc32(padded[start : start + size]) % SPELLING_BUCKETS] = 1
    return unit(vector)
