"""The contrastive recipe, and the protocols that docs/paper.md compares."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import HEADER, write_table

from benchmarks.paper_fits import Head, Study
from elva import load_items
from elva.training.losses import contrastive_loss
from elva.training.search import Search
from elva.training.vocabulary.fit_paper import Examples, PaperRecipe, PaperSettings
from elva.training.vocabulary.ratings import read_ratings
from elva.training.vocabulary.recipes import Recipe


@pytest.fixture
def rated():
    """Model-written and model-labelled."""
    answers = ("a door", "someone nice", "a brave person")
    rows = [(n // 3, "hero", "def", answers[n % 3], n % 3) for n in range(90)]
    return read_ratings([write_table("r.csv", (*HEADER, "score"), *rows)], load_items()).rated


@given(st.lists(st.integers(0, 2), min_size=1, max_size=8), st.floats(0.05, 1))
def test_the_contrastive_loss_follows_its_definition(labels, temperature):
    points = torch.randn(len(labels), 4, generator=torch.Generator().manual_seed(0))
    terms = []
    for anchor, label in enumerate(labels):
        cosines = torch.cosine_similarity(points[anchor], points).tolist()
        pull = {n: math.exp(c / temperature) for n, c in enumerate(cosines) if n != anchor}
        if shares := [pull[n] / sum(pull.values()) for n in pull if labels[n] == label]:
            terms.append(-np.log(shares).mean())
    loss = contrastive_loss(points.requires_grad_(), torch.tensor(labels), temperature)
    loss.backward()
    assert loss.item() == pytest.approx(np.mean(terms or 0), abs=1e-4)
    assert points.grad.isfinite().all()


def test_the_contrastive_recipe_draws_answers_with_one_score_together():
    scores = np.arange(120) % 3
    vectors = np.random.default_rng(0).normal(size=(120, 16)) + np.eye(16)[scores]
    examples = Examples(vectors.astype(np.float32), scores, [], np.full(120, -1))

    def contrast(recipe):
        settings = PaperSettings(learning_rate=0.01, width=32)
        network, _ = PaperRecipe(recipe).fit_network(examples, examples, settings)
        hidden = network.states(network.standardise(torch.tensor(examples.vectors)))[-2]
        return contrastive_loss(hidden, torch.tensor(scores), settings.temperature).item()

    assert contrast("supcon-dense") < contrast("cce-dense") - 0.5


def test_the_contrastive_recipe_is_tuned_and_then_scores(rated):
    [(best, _, _)] = Recipe("supcon-res", inputs="answer").tune(rated, Search(2)).values()
    assert {"contrast_weight", "temperature"} <= set(best) and "mse_weight" not in best
    scorer = Recipe("supcon-res", inputs="answer", settings={"definition": best}).fit(rated)
    assert [j.score for j in scorer.judge([r.answer for r in rated[:3]])] == [0, 1, 2]


@pytest.mark.parametrize("by", ["random", "child"])
def test_no_cleanly_reported_answer_trains_its_head_or_chooses_anything(rated, tmp_path, by):
    study = Study(rated, tmp_path, 1)
    search, folds = study.clean(study.fifth), study.clean_folds(by)
    for training, choosing, reported in [search, *folds]:
        assert not (reported & (training | choosing | search.choosing)).any()
        assert not (training & choosing).any()
    assert (sum(fold.reported for fold in folds) == ~folds[0].choosing).all()


def test_the_benchmark_resumes_and_keeps_different_fits_apart(rated, tmp_path, monkeypatch):
    study, head = Study(rated, tmp_path / "work", 1), Head("cce-dense")
    split = study.as_paper(study.fifth)
    assert study.kappas(head, [split]) == [1]
    monkeypatch.setattr(PaperRecipe, "fit_network", lambda *_: 1 / 0)
    assert Study(rated, tmp_path / "work", 1).kappas(head, [split]) == [1]
    for other in [(head, study.clean(study.fifth)), (Head("cce-dense", seed=1), split)]:
        with pytest.raises(ZeroDivisionError):
            study.predict(*other)
