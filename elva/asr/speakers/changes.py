"""Cut speech where the speaker changes, and join what one speaker says across a short pause."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from elva.asr.audio import RATE
from elva.asr.speakers import pair
from elva.asr.speakers.encoder import Encoder
from elva.asr.vad import Span
from elva.records import Floats

_STEP = 0.01
_DIP = 8  # steps of quiet at which a speaker may have changed
_QUIET = 0.12  # of the loud part's amplitude
_SHORTEST = 0.4  # seconds that it takes to tell a voice
_CHANGE = 2.5  # the log odds against a new speaker without a pause
_SURE = 4.0
_BREATH, _LONGEST = 1.2, 12.0


def by_speaker(samples: Floats, spans: Sequence[Span], encoder: Encoder) -> list[Span]:
    """`spans` of speech in `samples`, cut and joined so that each is one person's."""
    pieces = [_between_dips(samples, span) for span in spans]
    flat = [piece for each in pieces for piece in each]
    seconds = np.array([end - start for start, end in flat])
    odds = pair.log_odds(encoder.prints(sounds(samples, flat)), seconds)
    if odds is None:
        return list(spans)
    shares = np.split(odds, np.cumsum([len(each) for each in pieces])[:-1])
    joined: list[Span] = []
    before = 0.0
    for (start, end), lean in (
        run for each, share in zip(pieces, shares, strict=True) for run in _runs(each, share)
    ):
        same = min(before, lean) > _SURE or max(before, lean) < -_SURE
        if same and start - joined[-1][1] < _BREATH and end - joined[-1][0] < _LONGEST:
            start = joined.pop()[0]
        joined.append((start, end))
        before = lean
    return joined


def sounds(samples: Floats, spans: Sequence[Span]) -> list[Floats]:
    """The `samples` of each of `spans`, unpadded."""
    return [samples[round(start * RATE) : round(end * RATE)] for start, end in spans]


def _between_dips(samples: Floats, span: Span) -> list[Span]:
    """`span` in pieces, cut at its longest quiet moments first."""
    (sound,), step = sounds(samples, [span]), round(_STEP * RATE)
    if len(sound) < 2 * _SHORTEST * RATE:
        return [span]
    level = sound[: len(sound) // step * step].reshape(-1, step).std(1)
    quiet = level < max(_QUIET * np.percentile(level, 90), 1.5 * np.percentile(level, 3))
    dips = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2).tolist()
    cuts = list(span)
    for first, last in sorted(dips, key=lambda dip: dip[0] - dip[1]):
        cut = span[0] + (first + last) / 2 * _STEP
        if last - first >= _DIP and all(abs(cut - other) >= _SHORTEST for other in cuts):
            cuts.append(cut)
    return list(pairwise(sorted(cuts)))


def _runs(pieces: list[Span], odds: Floats) -> list[tuple[Span, float]]:
    """The likeliest runs of one speaker, by Viterbi's method, each with its log odds."""
    paths: dict[int, tuple[float, list[int]]] = {1: (0.0, []), -1: (0.0, [])}
    for lean in odds.tolist():
        best = {s: max(paths[s], (paths[-s][0] - _CHANGE, paths[-s][1])) for s in paths}
        paths = {s: (score + s * lean / 2, [*path, s]) for s, (score, path) in best.items()}
    edges = [0, *(np.flatnonzero(np.diff(max(paths.values())[1])) + 1).tolist(), len(pieces)]
    return [((pieces[a][0], pieces[b - 1][1]), float(odds[a:b].sum())) for a, b in pairwise(edges)]
