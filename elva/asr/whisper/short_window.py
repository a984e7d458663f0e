"""The engine for a CPU: it encodes only the speech and a short margin, in ONNX Runtime."""

import itertools
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from elva.asr.audio import RATE
from elva.asr.whisper import silence
from elva.asr.whisper.engine import STATES_A_SECOND, Hypothesis, Vocabulary, log_softmax
from elva.asr.whisper.network import Decoder, Encoder, Memory, Reading
from elva.asr.whisper.weights import Weights
from elva.records import Floats

Clip = Sequence[Sequence[Memory]]  # for each layer of the decoder

_MULTILINGUAL = 51_865  # tokens, or more
_SMALL_WIDTH = 768
_SAMPLES_A_STATE = RATE // STATES_A_SECOND


@dataclass(frozen=True)
class _Branch:
    """What has been written, which ends with `unread`, and its `total` log probability."""

    reading: Reading
    unread: list[int]
    written: list[int]
    total: float = 0.0
    logits: tuple[Floats, ...] = ()


@dataclass
class _Search:
    """One clip's beam."""

    budget: int
    open: list[_Branch]
    ended: list[Hypothesis] = field(default_factory=list)


class ShortWindow:
    """The converted model in `folder`, which loads on that many `threads`."""

    whole_window = False

    def __init__(self, folder: Path, threads: int) -> None:
        weights = Weights(folder)
        with ThreadPoolExecutor(threads) as pool:
            encoder, decoder = pool.submit(Encoder, weights), pool.submit(Decoder, weights)
            from faster_whisper.feature_extractor import FeatureExtractor

            self._extract = FeatureExtractor(weights.shape("encoder/conv1/weight")[1])
            size = weights.shape("decoder/embeddings/weight")[0]
            self.vocabulary = Vocabulary(folder, size >= _MULTILINGUAL)
        self._encoder, self._decoder = encoder.result(), decoder.result()
        self._silence = silence.Silence(self._encoder, folder, self._spectrum)
        # The margin was chosen on whisper-small. Smaller models mishear in it, and can afford more.
        self._extra_margin = 1.5 if weights.shape("encoder/conv1/weight")[0] < _SMALL_WIDTH else 0
        self._end = self.vocabulary.tokens.eot
        self._allowed = np.zeros(self._end + 1, np.float32)
        self._allowed[
            [token for token in self.vocabulary.suppressed if token < self._end]
        ] = -np.inf

    def encode(self, clip: Floats, margin: float) -> Clip:
        """`clip` with `margin` seconds of its own silence, and then the shared one."""
        wanted = math.ceil((len(clip) / RATE + margin + self._extra_margin) * STATES_A_SECOND)
        states = min(max(wanted, silence.BEGINS), silence.STATES)
        after = self._silence.after(states)
        layers = zip(self._encoder(self._spectrum(clip, states), after), after, strict=True)
        return list(itertools.islice(layers, self._encoder.depth, None))

    def part(self, states: Clip, start: int, end: int) -> Clip:
        """A stretch of a clip, and silence."""
        return [[own[start:end], rest] for own, rest in states]

    def detect(self, clips: Sequence[Clip]) -> list[dict[str, float]]:
        """How likely each of `clips` is to be in `en` and in `es`, among all languages."""
        tokens = self.vocabulary.tokens
        logits = self._decoder.read(list(map(Reading, clips)), [[tokens.sot]] * len(clips))
        chances = np.exp(log_softmax(logits[:, tokens.sot + 1 : tokens.translate]))
        columns = {n: t.language - tokens.sot - 1 for n, t in self.vocabulary.languages.items()}
        return [{name: float(row[column]) for name, column in columns.items()} for row in chances]

    def likelihoods(
        self, clips: Sequence[Clip], texts: Sequence[list[int]], language: str
    ) -> Floats:
        """The log probability that each of `clips` begins with its one of `texts`, in tokens."""
        start = self.vocabulary.start(language)
        read = [[*start, *text[:-1]] for text in texts]
        logits = self._decoder.read(list(map(Reading, clips)), read, last=list(map(len, texts)))
        chances = log_softmax(logits[:, : self._end])[range(len(logits)), np.concatenate(texts)]
        return np.asarray(np.add.reduceat(chances, np.cumsum([0, *map(len, texts[:-1])])))

    def generate(
        self,
        clips: Sequence[Clip],
        starts: Sequence[list[int]],
        budgets: Sequence[int],
        beam: int = 1,
        logits: bool = False,
    ) -> list[list[Hypothesis]]:
        """For each of `clips`, up to `beam` readings, the best first."""
        last = self.vocabulary.tokens.no_timestamps
        searches = [
            _Search(budget, [_Branch(Reading(clip), start, start[start.index(last) + 1 :])])
            for clip, start, budget in zip(clips, starts, budgets, strict=True)
        ]
        while branches := [branch for search in searches for branch in search.open]:
            rows = self._decoder.read([b.reading for b in branches], [b.unread for b in branches])
            for search in searches:
                own, rows = np.split(rows, [len(search.open)])
                if len(own):
                    self._advance(search, own[:, : self._end + 1] + self._allowed, beam, logits)
        return [sorted(s.ended, key=lambda h: -h.log_probability)[:beam] for s in searches]

    def _advance(self, search: _Search, logits: Floats, beam: int, keep: bool) -> None:
        """Keep the `beam` best ways to go on by one token."""
        if not search.open[0].written:
            logits[:, self._end] = -np.inf
        totals = (log_softmax(logits) + [[np.float32(b.total)] for b in search.open]).ravel()
        best = [totals.argmax()] if beam == 1 else np.argpartition(-totals, 2 * beam)[: 2 * beam]
        following: list[_Branch] = []
        for rank, place in enumerate(sorted(map(int, best), key=lambda place: -totals[place])):
            row, token = divmod(place, logits.shape[1])
            branch, total = search.open[row], float(totals[place])
            written, steps = branch.written, (*branch.logits, logits[row]) if keep else ()
            if token == self._end or len(written) >= search.budget:
                if rank < beam:
                    search.ended.append(Hypothesis(written, total / len(written), steps))
            elif len(following) < beam:
                reading = branch.reading.copy()
                following.append(_Branch(reading, [token], [*written, token], total, steps))
        search.open = following if len(search.ended) < beam else []

    def _spectrum(self, clip: Floats, states: int) -> Floats:
        padded = np.pad(clip, (0, states * _SAMPLES_A_STATE - len(clip)))
        return np.asarray(self._extract(padded, padding=0), np.float32)
