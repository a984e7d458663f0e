import numpy as np
import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from elva import metrics
from elva.scoring.vocabulary.paper import HeadShape, PaperHead
from elva.training import losses
from elva.training.calibration import descend_thresholds, matching_cuts
from elva.training.readability.levels_evaluation import level_figures
from elva.training.splits import fold_numbers, three_way_split

PAIRS = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=3, max_size=40).map(
    lambda pairs: np.array(pairs).T
)


@given(PAIRS)
def test_agreement_matches_scikit_learn_and_scipy(pairs):
    human, machine = pairs
    assume(np.ptp(human) and np.ptp(machine))
    found = metrics.agreement(human, machine, ["a"] * len(human)) | level_figures(human, machine)
    kappa = reference.cohen_kappa_score(human, machine, labels=[0, 1, 2], weights="quadratic")
    assert found["qwk"] == pytest.approx(kappa)
    assert found["exact"] == pytest.approx(reference.accuracy_score(human, machine))
    assert found["mae"] == pytest.approx(reference.mean_absolute_error(human, machine))
    assert found["r"] == pytest.approx(stats.pearsonr(human, machine)[0], abs=1e-9)
    assert found["spearman"] == pytest.approx(stats.spearmanr(human, machine)[0], abs=1e-9)
    assert found["smd"] == pytest.approx(
        stats.ttest_ind(machine, human)[0] * (2 / len(human)) ** 0.5
    )
    assert (
        metrics.confusion(human, machine)
        == reference.confusion_matrix(human, machine, labels=[0, 1, 2])
    ).all()
    soft = losses.soft_kappa(torch.eye(3)[machine], torch.tensor(human))
    assert float(soft) == pytest.approx(kappa, abs=1e-5)


@given(PAIRS, st.integers(1, 3))
def test_a_subgroups_differences_are_in_the_populations_spread(pairs, size):
    human, machine = pairs
    assume(np.ptp(human) and np.ptp(machine))
    found = metrics.agreement(human[:size], machine[:size], ["a"] * size, (human, machine))
    spread = np.sqrt((stats.tvar(human) + stats.tvar(machine)) / 2)
    assert found["smd"] == pytest.approx(np.mean(machine[:size] - human[:size]) / spread)
    gaps = stats.zscore(machine, ddof=1) - stats.zscore(human, ddof=1)
    assert found["dsm"] == pytest.approx(gaps[:size].mean(), abs=1e-9)


@pytest.mark.parametrize("rater_noise", [0.2, 0.8])
def test_prmse_recovers_accuracy_on_true_scores_however_noisy_the_raters(rater_noise):
    generator = np.random.default_rng(0)
    true = generator.normal(size=40_000)
    ratings = true[:, None] + generator.normal(0, rater_noise, (len(true), 3))
    ratings[:, 1:][generator.random((len(true), 2)) < 0.7] = np.nan
    machine = true + generator.normal(0, 0.5, len(true))
    assert metrics.prmse(ratings, machine) == pytest.approx(1 - 0.5**2, abs=0.02)
    assert np.isnan(metrics.prmse(ratings[:, :1], machine))


def test_degradation_uses_only_answers_that_two_people_rated():
    ratings = np.array([[0, 0], [1, 1], [2, 2], [2, 1], [0, np.nan]])
    first, second, machine = np.array([[0, 1, 2, 2], [0, 1, 2, 1], [0, 2, 1, 1]])
    against = (metrics.qwk(first, machine) + metrics.qwk(second, machine)) / 2
    found = metrics.shared_qwks(ratings, np.array([*machine, 2]))
    assert found == pytest.approx((metrics.qwk(first, second), against))


def test_calibration_matches_scikit_learn():
    generator = np.random.default_rng(0)
    confidence = generator.random(500)
    correct = generator.random(500) < confidence**2
    right, claimed = calibration_curve(correct, confidence, n_bins=10)
    assert np.array(metrics.reliability(confidence, correct))[:, :2] == pytest.approx(
        np.c_[claimed, right]
    )
    assert metrics.calibration_error(
        np.array([0.95, 0.95, 0.55, 0.55]), np.array([1, 0, 1, 1])
    ) == pytest.approx(0.45)


def test_undefined_agreement_is_not_a_number():
    assert np.isnan(metrics.qwk(np.ones(4, int), np.ones(4, int)))


def test_intervals_resample_children_not_answers():
    human, machine = np.random.default_rng(0).integers(0, 3, (2, 20)).repeat(25, axis=1)
    by_child = np.ptp(metrics.qwk_interval(human, machine, np.arange(20).repeat(25)))
    (again,) = metrics.intervals(
        lambda rows: [metrics.qwk(human[rows], machine[rows])], np.arange(20).repeat(25)
    )
    assert np.ptp(again) == pytest.approx(by_child)
    assert by_child > 3 * np.ptp(metrics.qwk_interval(human, machine, np.arange(500)))


def test_review_corrects_the_least_certain_first():
    human, machine = np.array([0, 1, 2, 2]), np.array([0, 1, 2, 0])
    assert metrics.qwk_after_review(human, machine, np.array([0.9, 0.9, 0.9, 0.4]), 0.25) == 1
    assert metrics.qwk_after_review(human, machine, np.array([0.4, 0.9, 0.9, 0.9]), 0.25) < 1


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1), st.integers(2, 5))
def test_folds_keep_a_child_whole(children, folds):
    assert len(set(zip(children, fold_numbers(children, folds), strict=True))) == len(set(children))


def test_the_three_way_split_is_stratified():
    parts = three_way_split(["a"] * 100 + ["b"] * 20)
    assert (np.bincount(parts[:100]).tolist(), np.bincount(parts[100:]).tolist()) == (
        [70, 15, 15],
        [14, 3, 3],
    )


def test_cuts_never_give_a_score_that_raters_did_not():
    cuts = matching_cuts(np.arange(4.0), np.array([0, 0, 1, 1]))
    assert np.digitize([1, 2, 99], cuts).tolist() == [0, 1, 1]


def test_coordinate_descent_finds_separating_thresholds():
    raw, levels = np.arange(12.0), np.arange(4).repeat(3)
    assert (
        np.digitize(raw, descend_thresholds(raw, levels, np.array([-5, 0, 50]))).tolist()
        == levels.tolist()
    )


def test_the_triplet_margin_grows_with_the_gap_in_levels():
    points = torch.tensor([[0.0], [0.0], [2.0], [2.0]])
    near, far = (losses.ordinal_triplet_loss(points, torch.tensor([0, 0, n, n]), 1) for n in (1, 5))
    assert (float(near), float(far)) == (0, 3)


@pytest.mark.parametrize(
    ("wiring", "is_convex"), [("convex", True), ("res", False), ("dense", False)]
)
def test_only_the_convex_head_is_convex(wiring, is_convex):
    torch.manual_seed(0)
    head = PaperHead(HeadShape(wiring, 8, 3, 16))
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    a, b, share = torch.randn(2000, 8), torch.randn(2000, 8), torch.rand(2000, 1)
    excess = head(share * a + (1 - share) * b) - (share * head(a) + (1 - share) * head(b))
    assert bool((excess < 1e-3).all()) == is_convex
