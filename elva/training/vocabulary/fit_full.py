"""The recipe of the built-in scorer. Every choice is made with children or words held out."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elva import hub
from elva.errors import InputError
from elva.intake.word_lists import load_items
from elva.records import Floats
from elva.scoring.encoder import device_for
from elva.scoring.vocabulary.answers import Answer
from elva.scoring.vocabulary.entailment import EntailmentScorer, opinions, prior_of
from elva.scoring.vocabulary.features import SPELLING_BUCKETS, TunedFeatures
from elva.scoring.vocabulary.reader import Adapter
from elva.scoring.vocabulary.ridge import DENSE, FeatureMap, RidgeHead
from elva.storage import private_folder
from elva.training.splits import fold_numbers
from elva.training.vocabulary import fit_ridge, hollow, written
from elva.training.vocabulary.fine_tune import Example, Tuning, fine_tune
from elva.training.vocabulary.new_words import HeldOut, fit_new_words
from elva.training.vocabulary.ratings import Rating, trained_languages
from elva.training.vocabulary.variances import SHARED, WORD, WORD_WRITTEN, WRITTEN, Design, invert

log = logging.getLogger(__name__)

MAX_RATINGS_PER_TASK = 6_000  # the solver holds a square matrix of this side for each block
MIN_WORDS = 4
_LEARNING_RATE = 5e-4
_TUNING_FOLDS = 2


@dataclass(frozen=True)
class FullRecipe:
    """`finish` tunes the reader on the ratings too, which only matters to words not among them."""

    device: str = "auto"
    seed: int = 0
    finish: bool = True

    def fit(self, ratings: Sequence[Rating]) -> EntailmentScorer:
        tasks = fit_ridge.within_limit(ratings, MAX_RATINGS_PER_TASK)
        for task, rated in tasks.items():
            if len({rating.answer.item.word for rating in rated}) < MIN_WORDS:
                raise InputError(
                    f"The full recipe needs {task} ratings of {MIN_WORDS} words or more, so that "
                    "it can hold some out. Use --adapt for fewer."
                )
        first = self._first_adapter()
        features = TunedFeatures(entailment=hub.NLI_BASE, device=self.device, adapters=(first,))
        adapters, heads = [first], {}
        for task, rated in tasks.items():
            reading, tuned = features, None
            if task == "definition" and self.finish:
                reading = replace(features, keep_states=True)
                tuned = self._held_out_readings(reading, rated)
                adapters.append(self._second_adapter(reading, rated))
            log.info("Fitting the %s scorer", task)
            heads[task] = _fit_head(reading, rated, tuned)
        finished = replace(features, adapters=tuple(adapters), int8=True)
        return EntailmentScorer(finished, heads, trained_languages(ratings))

    def _first_adapter(self) -> Adapter:
        # The study's words are left out, so that each can stand in for a word that is new.
        examples = written.written_examples(load_items(), self.seed)
        folder = private_folder("training")
        return Adapter(
            device_for(self.device).run(
                lambda on: written.tune_on_written(hub.NLI_BASE, examples, folder, on, self.seed)
            )
        )

    def _second_adapter(self, features: TunedFeatures, rated: Sequence[Rating]) -> Adapter:
        pairs, reader = features.pairs([rating.answer for rating in rated]), features.reader
        examples = [Example(pair, r.score) for pair, r in zip(pairs, rated, strict=True)]
        reader.read(pairs)  # in large batches, which fills the cache of states
        tuning = Tuning("Ratings", reader.adapters[0].digest, examples, _LEARNING_RATE, self.seed)
        folder = private_folder("training")
        return Adapter(
            device_for(self.device).run(
                lambda on: fine_tune(tuning, lambda: reader.top(on), reader.states, folder)
            )
        )

    def _held_out_readings(self, features: TunedFeatures, rated: Sequence[Rating]) -> Floats:
        """Each answer's score by a reader that was finished on other words' ratings."""
        folds = fold_numbers([r.answer.item.word for r in rated], _TUNING_FOLDS, self.seed)
        readings = np.zeros(len(rated), np.float32)
        for fold in range(_TUNING_FOLDS):
            others, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            second = self._second_adapter(features, [rated[row] for row in others.tolist()])
            reader = replace(features.reader, adapters=(*features.adapters, second))
            pairs = features.pairs([rated[row].answer for row in held.tolist()])
            readings[held] = reader.read(pairs).tuned_score
        return readings


def _fit_head(features: TunedFeatures, rated: Sequence[Rating], tuned: Floats | None) -> RidgeHead:
    """The rows are the ratings, and then the bank's written answers to the same words."""
    task, real = rated[0].answer.task, slice(len(rated))
    items = {rating.answer.item.word: rating.answer.item for rating in rated}
    samples = [(item, s) for item in items.values() for s in item.written if s.task == task]
    answers = [r.answer for r in rated] + [Answer(s.text, item, task) for item, s in samples]
    scores = np.array([r.score for r in rated] + [sample.score for _, sample in samples])
    words = np.array([answer.item.word for answer in answers])
    spanish = np.array([answer.language == "es" for answer in answers], np.float32)
    is_written = (np.arange(len(answers)) >= len(rated)).astype(np.float32)

    blocks = features.extract(answers)
    tensors = fit_ridge.fit_feature_map(blocks)
    rows = FeatureMap(tensors)(blocks)
    prototypes = [len(tensors[f"{view}_prototypes"]) for view in ("whole", "cues")]
    widths = np.array([*(blocks[n].shape[1] for n in DENSE), SPELLING_BUCKETS, *prototypes, 1, 1])
    design, targets = Design(rows, widths, words, is_written), scores - scores[real].mean()
    variances, noise = design.fit_variances(targets)
    inverse = invert(design.kernel(variances, noise))
    priors = np.repeat(variances, widths, axis=1)
    tensors |= {
        "shared_prior": priors[SHARED],
        "word_prior": priors[WORD],
        "written_prior": priors[WORD_WRITTEN],
        "noise": noise,
    }

    children = np.array([rating.child for rating in rated] + [""] * len(samples))
    unseen_child = scores - fit_ridge.held_out_errors(inverse, targets, children)
    tensors |= fit_ridge.thresholds("known", unseen_child[real], scores[real], spanish[real])
    if tuned is not None:
        blocks["tuned_score"][real] = tuned
    unseen_word = opinions(scores - fit_ridge.held_out_errors(inverse, targets, words), blocks)
    held_out = HeldOut(rows, unseen_word, scores, words, is_written, spanish)
    tensors |= fit_new_words(held_out, prior_of(tensors))

    credited, checks = np.flatnonzero(scores[real] > 0), []
    for examples, alarms in (
        (hollow.hollow_examples(task), hollow.HOLLOW_ALARMS),
        (hollow.jumbled_examples(task), hollow.JUMBLED_ALARMS),
    ):
        shown, is_hollow = zip(*examples, strict=True)
        shown_rows = FeatureMap(tensors)(replace(features, keep_states=False).extract(shown))
        checks.append(
            hollow.fit_hollow(
                rows[credited], words[credited], shown_rows, np.array(is_hollow), alarms
            )
        )

    kernel = design.kernel(variances, np.zeros(2))
    reasons, duals = fit_ridge.with_reasons(inverse @ targets, rated, kernel, noise[0])
    shared, per_word = fit_ridge.weights_from(duals, rows, words, items, tensors)
    tensors |= {
        "shared": shared,
        "per_word": per_word.astype(np.float16),
        "intercept": np.r_[scores[real].mean(), np.zeros(len(reasons))].astype(np.float32),
        "written": rows.T @ (duals[:, 0] * is_written) * priors[WRITTEN],
        "hollow": np.column_stack(checks),
    }
    return RidgeHead(tensors, items, reasons)
