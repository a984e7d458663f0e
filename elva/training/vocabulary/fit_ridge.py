"""Fit or adapt a ridge scorer. Every choice is made on children left out of the training rows."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd

from elva.errors import InputError
from elva.records import Floats, Ints
from elva.scoring.vocabulary.entailment import EntailmentScorer
from elva.scoring.vocabulary.features import SPELLING_BUCKETS, Blocks, Features
from elva.scoring.vocabulary.ridge import (
    CUES,
    DENSE,
    FeatureMap,
    RidgeHead,
    RidgeScorer,
    evidence,
    nearness,
)
from elva.training.calibration import fit_calibration, matching_cuts
from elva.training.vocabulary.ratings import Rating, by_task, reason_labels, trained_languages

MAX_RATINGS_PER_TASK = 15_000  # the solver holds a square matrix of this side
SMALLEST_PROTOTYPE = 3  # so that no prototype is one child's answer

_BLOCK_WEIGHTS = {"usage": 1.5, "entailment_last": 0.7, "cloze": 0.5}
_PROTOTYPES = {"whole": 700, "cues": 300}
_WHOLE_GAMMA, _CUE_GAMMA = 0.7, 0.25
_AXES = 128
# Prior variance of the weights on dense features, spelling, whole-answer and cue prototypes.
_SHARED_PRIOR = (0.18, 0.07, 0.5, 0.4)
_WORD_PRIOR = (0.31, 0.14, 0.5, 0.0)
_PENALTIES = (0.45, 0.7, 1.1)
_ADAPTING_PENALTIES = np.array([1, 3, 9])  # times the noise
_CUTS_WORTH = 100  # ratings, when new cut points are weighed against those of the adapted model


def fit_ridge(
    ratings: Sequence[Rating], base: RidgeScorer | None = None, device: str = "auto"
) -> RidgeScorer:
    """Train from nothing, or learn what `base` gets wrong on these ratings."""
    features = base.features if base else Features(device=device)
    heads = dict(base.heads) if base else {}
    for task, rated in within_limit(ratings, MAX_RATINGS_PER_TASK).items():
        if isinstance(base, EntailmentScorer) and task not in heads:
            raise InputError(
                f"The model was not trained on the {task} task, so cannot adapt to it."
            )
        blocks = features.extract([rating.answer for rating in rated])
        heads[task] = _fit_head(blocks, rated, heads.get(task))
    languages = {*trained_languages(ratings), *(base.languages if base else ())}
    return (type(base) if base else RidgeScorer)(features, heads, sorted(languages))


def within_limit(ratings: Sequence[Rating], limit: int) -> dict[str, list[Rating]]:
    grouped = by_task(ratings)
    for task, rated in grouped.items():
        if len(rated) > limit:
            raise InputError(f"Over the limit of {limit:,} {task} ratings.")
    return grouped


def _fit_head(blocks: Blocks, rated: Sequence[Rating], base: RidgeHead | None) -> RidgeHead:
    tensors = dict(base.tensors) if base else fit_feature_map(blocks)
    rows = FeatureMap(tensors)(blocks)
    scores = np.array([rating.score for rating in rated])
    words = np.array([rating.answer.item.word for rating in rated])
    start = base.outputs(rows, list(words))[:, 0] if base else np.full(len(rated), scores.mean())
    kernel = _kernel(rows, words, tensors)
    children = np.array([rating.child for rating in rated])

    def attempt(penalty: float) -> tuple[float, Floats, Floats]:
        inverse = _inverse(kernel, penalty)
        return penalty, inverse, scores - held_out_errors(inverse, scores - start, children)

    noise = tensors["noise"][0] if "noise" in tensors else _PENALTIES[1]
    penalty, inverse, unseen_child = min(
        map(attempt, _ADAPTING_PENALTIES * noise if base else _PENALTIES),
        key=lambda tried: float(np.mean((tried[2] - scores) ** 2)),
    )
    spanish = np.array([rating.answer.language == "es" for rating in rated], np.float32)
    tensors |= thresholds("known", unseen_child, scores, spanish)
    if base:
        old, new = base.tensors["known_cuts"], tensors["known_cuts"]
        # A score that these ratings lack keeps its old cut.
        moved = np.where(np.abs(new - old) < 3, new - old, 0)
        tensors["known_cuts"] = old + moved * len(rated) / (len(rated) + _CUTS_WORTH)
    else:
        groups = words if len(set(words)) > 1 else children
        unseen_word = scores - held_out_errors(inverse, scores - start, groups)
        tensors |= thresholds("new", unseen_word, scores, spanish)

    reasons, duals = with_reasons(inverse @ (scores - start), rated, kernel, penalty)
    items = (base.items if base else {}) | {r.answer.item.word: r.answer.item for r in rated}
    shared, per_word = weights_from(duals, rows, words, items, tensors)
    intercept = duals.sum(0)
    if base:
        shared[:, 0] += base.tensors["shared"][:, 0]
        per_word[: len(base.items), :, 0] += base.tensors["per_word"][:, :, 0]
    intercept[0] += base.tensors["intercept"][0] if base else scores.mean()
    tensors |= {"shared": shared, "per_word": per_word.astype(np.float16), "intercept": intercept}
    return RidgeHead(tensors, items, reasons)


def with_reasons(
    score_duals: Floats, rated: Sequence[Rating], kernel: Floats, penalty: float
) -> tuple[list[tuple[int, str]], Floats]:
    """The rubric reasons, and dual weights for the score and each of them. `rated` come first."""
    reasons, labels = reason_labels(rated)
    duals = np.zeros((len(score_duals), 1 + len(reasons)), np.float32)
    duals[:, 0] = score_duals
    if reasons:
        given = np.flatnonzero(labels >= 0)
        targets = np.eye(len(reasons))[labels[given]]
        duals[given, 1:] = _inverse(kernel[np.ix_(given, given)], penalty) @ targets
    return reasons, duals


def weights_from(
    duals: Floats, rows: Floats, words: Ints, trained: Iterable[str], tensors: dict[str, Floats]
) -> tuple[Floats, Floats]:
    """The shared weights, and those of each trained word."""
    per_word = np.stack([rows[words == word].T @ duals[words == word] for word in trained])
    shared = rows.T @ duals
    return shared * tensors["shared_prior"][:, None], per_word * tensors["word_prior"][:, None]


def fit_feature_map(blocks: Blocks) -> dict[str, Floats]:
    dense = np.ma.masked_invalid(np.hstack([blocks[name] for name in DENSE]))
    spread = dense.std(0).filled(0)
    tensors: dict[str, Floats] = {
        "mean": dense.mean(0).filled(0).astype(np.float32),
        "spread": np.where(spread > 1e-6, spread, 1).astype(np.float32),
        "gain": _gains(blocks, DENSE),
    }
    cue_gain = _gains(blocks, CUES)
    tensors["cue_gain"] = cue_gain / tensors["gain"][-len(cue_gain) :] * _CUE_GAMMA**0.5
    standardised = FeatureMap(tensors).standardised(blocks)
    axes = randomized_svd(standardised, min(_AXES, len(standardised) // 4), random_state=0)[2]
    tensors["axes"] = (axes.T * _WHOLE_GAMMA**0.5).astype(np.float16)
    widths = [standardised.shape[1], SPELLING_BUCKETS]
    for view, points in FeatureMap(tensors).views(standardised).items():
        count = max(1, min(_PROTOTYPES[view], len(np.unique(points, axis=0)) // 3))
        clusters = KMeans(count, n_init=1, random_state=0).fit(points)
        large = np.bincount(clusters.labels_, minlength=count) >= SMALLEST_PROTOTYPE
        prototypes = clusters.cluster_centers_[large].astype(np.float16)
        values, vectors = np.linalg.eigh(nearness(prototypes.astype(np.float32), prototypes))
        tensors[f"{view}_prototypes"] = prototypes
        tensors[f"{view}_whitening"] = (vectors / np.sqrt(values + 1e-3)).astype(np.float16)
        widths.append(len(prototypes))
    tensors["shared_prior"] = np.repeat(_SHARED_PRIOR, widths).astype(np.float32)
    tensors["word_prior"] = np.repeat(_WORD_PRIOR, widths).astype(np.float32)
    return tensors


def _gains(blocks: Blocks, names: Sequence[str]) -> Floats:
    """Scale each block so that its say follows its weight, not its width."""
    weights = np.array([_BLOCK_WEIGHTS.get(name, 1.0) for name in names])
    widths = [blocks[name].shape[1] for name in names]
    return np.repeat(np.sqrt(weights / weights.sum() / widths), widths).astype(np.float32)


def _kernel(rows: Floats, words: Ints, tensors: dict[str, Floats]) -> Floats:
    shared = rows * np.sqrt(tensors["shared_prior"])
    kernel = shared @ shared.T + 1  # the constant stands for the intercept
    for word in np.unique(words):
        members = np.flatnonzero(words == word)
        own = rows[members] * np.sqrt(tensors["word_prior"])
        kernel[np.ix_(members, members)] += own @ own.T
    return np.asarray(kernel)


def _inverse(kernel: Floats, penalty: float) -> Floats:
    ridged = kernel + np.float32(penalty) * np.eye(len(kernel), dtype=np.float32)
    return np.asarray(scipy.linalg.inv(ridged, overwrite_a=True))


def held_out_errors(inverse: Floats, targets: Floats, groups: Ints) -> Floats:
    """Each row's error had its whole group been left out, without refitting."""
    duals = inverse @ targets
    errors = np.zeros(len(targets))
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        errors[members] = np.linalg.solve(inverse[np.ix_(members, members)], duals[members])
    return errors


def thresholds(kind: str, raw: Floats, scores: Ints, spanish: Floats) -> dict[str, Floats]:
    return {
        f"{kind}_cuts": np.array([matching_cuts(raw[m], scores[m]) for m in by_language(spanish)]),
        f"{kind}_calibration": fit_calibration(evidence(raw, spanish), scores),
    }


def by_language(spanish: Floats) -> list[Ints]:
    """The English rows and the Spanish ones, or all the rows for a language that has too few."""
    groups = (np.flatnonzero(spanish == language) for language in (0, 1))
    return [rows if len(rows) >= 100 else np.arange(len(spanish)) for rows in groups]
