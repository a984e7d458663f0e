import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HEADER, scores, write_table

from elva import Response, hub, metrics, scoring_pipeline
from elva.scoring.vocabulary.entailment import margin_evidence, new_word_confidence
from elva.scoring.vocabulary.lessons import Prior
from elva.scoring.vocabulary.reader import Adapter, Reader
from elva.training.calibration import fit_calibration
from elva.training.vocabulary import fine_tune, hollow, written
from elva.training.vocabulary.fine_tune import Example, Tuning
from elva.training.vocabulary.variances import SHARED, WORD, Design
from elva.training.vocabulary.verdict import Gain, is_better
from elva.words import bank

WORDS = ("habitat", "gravity", "predator", "magnet", "orbit")


def rated_table(words):
    """The bank's own model-labelled definitions, dealt to sample children."""
    samples = [
        (word, sample)
        for word in words
        for sample in bank.senses_of(word)[0].samples
        if sample.task == "definition"
    ]
    rows = ((n % 6, word, "def", s.text, s.score) for n, (word, s) in enumerate(samples))
    return write_table("ratings.csv", (*HEADER, "score"), *rows)


def test_the_full_recipe_trains_a_model_for_new_words_and_resumes(elva, monkeypatch):
    everything, every_hollow = written.written_examples, hollow.hollow_examples
    monkeypatch.setattr(written, "written_examples", lambda *a: everything(*a)[:48])
    monkeypatch.setattr(hollow, "hollow_examples", lambda task: list(every_hollow(task))[:16])
    train = ("train", rated_table(WORDS), "--recipe", "full", "--folds", 2, "--out")
    elva(*train, "model")
    manifest = json.loads(Path("model/manifest.json").read_text())
    assert (manifest["format"], manifest["recipe"], manifest["adapters"]) == (2, "full", 2)
    said = bank.senses_of("habitat")[0].samples[0].text.encode()
    assert not any(said in path.read_bytes() for path in Path("model").iterdir())
    answers = ("it is easy to break", "a kind of sandwich")
    write_table("new.csv", HEADER, *((n, "fragile", "def", a) for n, a in enumerate(answers)))
    elva("score", "new.csv", "--model", "model")
    right, wrong = scores("new-results")
    assert right["score"] > wrong["score"]

    monkeypatch.setattr(fine_tune, "_train", None)  # all is saved, so nothing is tuned twice
    elva(*train, "again")
    assert json.loads(Path("again/manifest.json").read_text())["sha256"] == manifest["sha256"]


def test_the_full_recipe_needs_words_to_hold_out(elva):
    arguments = ("train", rated_table(WORDS[:2]), "--recipe", "full", "--out", "model")
    assert "4 words or more" in elva(*arguments, status=2).stderr


def test_an_interrupted_tuning_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    from elva.scoring.vocabulary.cross_encoder import split

    trunk, top = split(hub.NLI_BASE, 1 / 12)
    examples = [Example((f"tall means {n} feet", "tall means high"), n % 3) for n in range(6)]
    tuning = Tuning("Test", "start", examples, 1e-3)
    monkeypatch.setattr(fine_tune, "_BATCH", 2)
    monkeypatch.setattr(fine_tune, "_SAVE_EVERY_SECONDS", -1)
    batches = []

    def failing(pairs):
        batches.append(pairs)
        if len(batches) == 2:
            raise KeyboardInterrupt
        return trunk.states(pairs)

    with pytest.raises(KeyboardInterrupt):
        fine_tune.fine_tune(tuning, lambda: top, failing, tmp_path / "broken")
    resumed = fine_tune.fine_tune(tuning, lambda: top, failing, tmp_path / "broken")
    whole = fine_tune.fine_tune(tuning, lambda: top, trunk.states, tmp_path / "whole")
    assert len(batches) == 4
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)
    assert any(whole[name].any() for name in whole if name.endswith(".up"))


def test_the_split_network_reads_as_the_whole_one_does():
    from elva.scoring.encoder import Encoder

    pairs = [("a dog runs", "an animal moves"), ("it never rains in that dry place", "it is wet")]
    encoder = Encoder(hub.NLI_BASE, ("logits",))
    labels, logits = encoder.network("cpu").config.label2id, encoder.embed(pairs)
    lean = logits[:, labels["entailment"]] - logits[:, labels["contradiction"]]
    read = Reader(hub.NLI_BASE, (Adapter({}),)).read(pairs).written_score
    assert read == pytest.approx(1 + lean / 12, abs=0.02)


def test_the_studys_words_are_never_tuned_on_as_written_answers():
    pairs = [example.pair for example in written.written_examples({"hero"}, 0)]
    assert not any(hypothesis.startswith("hero means") for _, hypothesis in pairs)
    assert any(hypothesis.startswith("habitat means") for _, hypothesis in pairs)


@given(st.integers(0, 1000), st.integers(1, 8))
def test_a_lesson_is_ridge_regression_on_the_errors(seed, count):
    generator = np.random.default_rng(seed)
    rows, shown = generator.normal(size=(3, 5)), generator.normal(size=(count, 5))
    prior = Prior(generator.uniform(0.1, 1, 5), np.ones(5), np.array([0.2, 1]))
    errors = generator.normal(size=count)
    shift, settled = prior.learn(rows, shown, errors, np.zeros(count))
    weights = np.linalg.solve(shown.T @ shown + 0.2 * np.diag(1 / prior.word), shown.T @ errors)
    assert shift == pytest.approx(rows @ weights)
    assert (prior.learn(rows, shown, errors, np.ones(count))[1] < settled).all()
    assert ((settled > 0) & (settled < 1)).all()
    assert not replace(prior, word=np.zeros(5)).learn(rows, shown, errors, np.zeros(count))[0].any()


def test_confidence_grows_with_the_margin_and_an_earlier_bundle_keeps_its_own():
    generator, cuts, none = np.random.default_rng(0), np.array([[0.5, 1.5]] * 2), np.zeros(4000)
    raw = generator.uniform(0, 2, 4000)
    agreed = np.digitize(raw, cuts[0]) == np.digitize(raw + generator.normal(0, 0.3, 4000), cuts[0])
    earlier = {"new_cuts": cuts, "new_calibration": np.zeros((9, 3))}  # a third for every score
    margins = fit_calibration(margin_evidence(raw, none, none, cuts), agreed.astype(int))
    alone = new_word_confidence(earlier, raw, none, none, raw)
    both = new_word_confidence(earlier | {"margin_calibration": margins}, raw, none, none, raw)
    assert alone == pytest.approx(1 / 3)
    assert metrics.calibration_error(2 * both - alone, agreed) < 0.03
    assert both[np.abs(raw - 1.5) < 0.05].max() < both[np.abs(raw - 1) < 0.05].min()


def test_variances_find_what_is_shared_what_is_a_words_own_and_the_noise():
    generator = np.random.default_rng(0)
    rows, words = generator.normal(size=(400, 10)).astype(np.float32), np.arange(400) % 8
    own = (rows[:, 5:] * generator.normal(size=(8, 5))[words]).sum(1)
    targets = rows[:, :5] @ np.ones(5) + own + generator.normal(0, 0.5, 400)
    design = Design(rows, np.array([5, 5]), words, np.zeros(400))
    variances, noise = design.fit_variances(targets)
    assert variances[SHARED, 0] > 3 * variances[SHARED, 1]
    assert variances[WORD, 1] > 20 * variances[WORD, 0]
    assert noise[0] == pytest.approx(0.25, rel=0.25)


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=12))
def test_a_gains_interval_turns_over_with_the_models(rows):
    human, before, after = np.array([(0, 0, 0), (2, 2, 2), *rows]).T
    children = [str(row % 4) for row in range(len(human))]
    low, high = metrics.qwk_gain_interval(human, before, after, children)
    assert metrics.qwk_gain_interval(human, after, before, children) == pytest.approx((-high, -low))
    assert metrics.qwk_gain_interval(human, after, after, children) == (0, 0)


@pytest.mark.parametrize(
    ("gains", "better"),
    [
        ([(0.1, 0.02, 0.2)], True),
        ([(0.1, -0.02, 0.2)], False),
        ([(0.1, 0.02, 0.2), (0.01, -0.1, 0.1)], True),
        ([(0.1, 0.02, 0.2), (-0.05, -0.2, 0.1)], False),
        ([(np.nan, np.nan, np.nan)], False),
    ],
)
def test_only_a_sure_gain_is_recommended(gains, better):
    assert is_better([Gain("definition", *gain) for gain in gains]) is better


def test_adapting_to_ratings_that_teach_nothing_is_not_recommended(elva):
    texts = ("a sandwich", "a brave person who saves people", "someone who saves lives") * 12
    typed = (Response(word="hero", task="definition", transcript=text) for text in texts)
    answers = enumerate(scoring_pipeline().run(typed))
    rows = ((child, "hero", "def", answer.transcript, answer.score) for child, answer in answers)
    write_table("ratings.csv", (*HEADER, "score"), *rows)
    said = elva("train", "ratings.csv", "--adapt", "--out", "model", "--folds", 2).stdout
    assert "no clear change" in said and "Keep the model that you have" in said
    assert "Use it" not in said
