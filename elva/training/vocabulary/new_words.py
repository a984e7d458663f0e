"""Rehearse scoring new words, on training words held out in turn, to set cuts and confidence."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from elva.records import Floats, Ints
from elva.scoring.vocabulary.entailment import (
    margin_evidence,
    new_word_confidence,
    new_word_evidence,
)
from elva.scoring.vocabulary.lessons import Prior, infer
from elva.scoring.vocabulary.ridge import cut
from elva.training.calibration import fit_calibration, matching_cuts
from elva.training.vocabulary.fit_ridge import by_language

_SHARES = (0, 0.25, 0.5)  # of a new word's score, that each of the readers may have
_WRITTEN_NOISE = (0.1, 0.3, 1.0)
# How many people's scores a word has had, and whether it has written answers.
_SCENES = ((0, True), (0, True), (0, False), (3, True), (3, False), (10, True), (25, True))
_FLAGGED = 0.27  # of a new word's English answers, before any decision


@dataclass(frozen=True)
class HeldOut:
    """Training rows, with the `opinions` of models that had not seen each one's word."""

    rows: Floats
    opinions: Floats
    scores: Ints
    words: Ints
    written: Floats
    spanish: Floats


@dataclass(frozen=True)
class _Rehearsal:
    """An entry for each real answer in each scene in which its own score was not shown."""

    rows: Ints
    raw: Floats
    settled: Floats
    taught: Ints


def fit_new_words(held: HeldOut, prior: Prior) -> dict[str, Floats]:
    real = np.flatnonzero(held.written == 0)
    mix = np.array([_mix(held, real[rows]) for rows in by_language(held.spanish[real])])
    mixed = (held.opinions * mix[held.spanish.astype(int)]).sum(1)
    start = np.where(held.written, held.opinions[:, 0], mixed)
    noises = [np.array([prior.noise[0], noise], np.float32) for noise in _WRITTEN_NOISE]
    noise, played = min(
        ((noise, _rehearse(held, start, replace(prior, noise=noise))) for noise in noises),
        key=lambda tried: np.mean((tried[1].raw - held.scores[tried[1].rows]) ** 2),
    )
    scores, spanish = held.scores[played.rows], held.spanish[played.rows]
    cuts = np.array([matching_cuts(played.raw[m], scores[m]) for m in by_language(spanish)])
    raw, settled, reading = played.raw, played.settled, held.opinions[played.rows, 2]
    agreed = (cut(raw, spanish, cuts) == scores).astype(int)
    tensors = {
        "mix": mix.astype(np.float32),
        "noise": noise,
        "new_cuts": cuts,
        "new_calibration": fit_calibration(
            new_word_evidence(raw, spanish, settled, reading), scores
        ),
        "margin_calibration": fit_calibration(margin_evidence(raw, spanish, settled, cuts), agreed),
    }
    fresh = played.taught == 0
    confidence = new_word_confidence(tensors, raw, spanish, settled, reading)[fresh]
    english = confidence[by_language(spanish[fresh])[0]]
    return tensors | {"review_below": np.quantile(english, [_FLAGGED]).astype(np.float32)}


def _mix(held: HeldOut, rows: Ints) -> Floats:
    """The mix with the least error. A free regression would copy a few words' habits."""
    mixes = np.array([(1 - a - b, a, b, 0) for a, b in itertools.product(_SHARES, _SHARES)])
    errors = held.scores[rows, None] - held.opinions[rows] @ mixes.T
    mixes[:, -1] = errors.mean(0)
    return np.asarray(mixes[errors.var(0).argmin()])


def _rehearse(held: HeldOut, start: Floats, prior: Prior) -> _Rehearsal:
    generator, parts = np.random.default_rng(0), []
    for word in np.unique(held.words):
        members = np.flatnonzero(held.words == word)
        rows, written = held.rows[members], held.written[members]
        between, among = prior.between(rows, rows), prior.among(rows, written)
        errors = (held.scores - start)[members]
        for count, with_written in _SCENES:
            taught, asked = np.split(generator.permutation(np.flatnonzero(written == 0)), [count])
            shown = np.r_[taught, np.flatnonzero(written * with_written)]
            shift, settled = infer(
                between.diagonal()[asked],
                between[np.ix_(asked, shown)],
                among[np.ix_(shown, shown)],
                errors[shown],
            )
            raw = start[members[asked]] + shift
            parts.append((members[asked], raw, settled, np.full(len(asked), count)))
    return _Rehearsal(*map(np.concatenate, zip(*parts, strict=True)))
