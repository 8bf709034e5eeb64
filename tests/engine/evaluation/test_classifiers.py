import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score, balanced_accuracy_score, precision_recall_curve
from sklearn.metrics.pairwise import additive_chi2_kernel, chi2_kernel
from sklearn.svm import SVC

from tileviz.engine.evaluation.chi2 import chi2_distances
from tileviz.engine.evaluation.machines import KernelMachine, LinearMachine, normalised
from tileviz.engine.evaluation.metrics import minimum_dcr, score
from tileviz.engine.evaluation.selection import choose_fusion, unseen_scores
from tileviz.engine.progress import QUIET


def histograms(seed, count=60, words=40):
    """Three classes, each with its own word frequencies."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    counts = random.poisson(25 * random.dirichlet(np.full(words, 0.6), 3)[labels])
    return sparse.csr_array(counts, dtype=np.float32), labels[:, None] == np.arange(3)


@pytest.mark.parametrize("columns", [20, 280, 300])
def test_chi2_distances_equal_scikit_learns(columns):
    counts = sparse.random_array((300, 2500), density=0.05, rng=0, format="lil")
    counts[7] = 0
    counts[8, :12] = 1e-20  # LLC's weights can be this small, and four of them multiply to nothing.
    rows = normalised(counts.tocsr())
    expected = -additive_chi2_kernel(rows.toarray(), rows[:columns].toarray())
    assert np.abs(chi2_distances(rows, columns) - expected).max() < 1e-5


def test_the_kernel_svm_equals_scikit_learns():
    counts, truth = histograms(0)
    dense, machine = normalised(counts.power(0.75)).toarray().astype(float), KernelMachine(truth[:30])
    kernel = chi2_kernel(dense, dense[:30], gamma=-1 / additive_chi2_kernel(dense[:30]).mean())
    expected = [
        SVC(kernel="precomputed", C=10).fit(kernel[:30], own).decision_function(kernel[30:])
        for own in truth[:30].T
    ]
    assert (
        pytest.approx(np.array(expected), abs=5e-3) == machine.scores(machine.embed(counts, QUIET), QUIET).T
    )


def test_the_linear_svm_learns_and_survives_a_class_without_examples():
    counts, truth = histograms(1)
    scores = LinearMachine(np.column_stack([truth[:30], np.zeros(30, bool)])).embed(counts, QUIET)
    assert (scores[:, :3].argmax(axis=1) == truth[30:].argmax(axis=1)).mean() > 0.9 and (
        scores[:, 3] == -1
    ).all()


@pytest.mark.parametrize("lapack_side", [400, 8])
def test_one_inverse_gives_each_folds_refit(lapack_side, monkeypatch):
    monkeypatch.setattr("tileviz.engine.evaluation.selection._LAPACK_SIDE", lapack_side)
    counts, truth = histograms(2)
    kernel, folds = KernelMachine(truth).embed(counts, QUIET), np.arange(60) // 7
    found = unseen_scores(kernel, truth, folds)
    for fold in range(9):
        inside = folds == fold
        refit = KernelRidge(0.05, kernel="precomputed").fit(
            kernel[~inside][:, ~inside] + 1, truth[~inside] - truth[~inside].mean(axis=0)
        )
        assert found[inside] == pytest.approx(refit.predict(kernel[inside][:, ~inside] + 1), abs=2e-3)


def test_a_fusion_takes_the_kernels_that_help_and_stops_before_those_that_dilute():
    labels, random = np.arange(80) % 4, np.random.default_rng(0)
    truth = labels[:, None] == np.arange(4)
    halves = [labels % 2 + random.normal(0, 0.1, 80), labels // 2 + random.normal(0, 0.1, 80)]
    clues = (9 * random.random(80), *halves, 9 * random.random(80))
    kernels = [np.exp(-(np.subtract.outer(c, c) ** 2.0)).astype(np.float32) for c in clues]
    fusion = choose_fusion(kernels, truth, np.arange(80) % 5, 4)
    assert set(fusion.order[: fusion.length]) == {1, 2}


@given(st.integers(0, 999), st.sampled_from([1, 8]))
def test_metrics_agree_with_scikit_learn_even_with_ties(seed, decimals):
    random = np.random.default_rng(seed)
    labels = np.append(np.arange(4), random.integers(0, 4, 40))
    truth = labels[:, None] == np.arange(4)
    scores = (truth + random.normal(0, 0.7, truth.shape)).round(decimals)
    values = score(truth, scores).values
    curves = [precision_recall_curve(*pair)[:2] for pair in zip(truth.T, scores.T, strict=True)]
    eleven = [
        precision[:-1][recall[:-1] >= level / 10 - 1e-9].max()
        for precision, recall in curves
        for level in range(11)
    ]
    assert values["map"] == pytest.approx(100 * average_precision_score(truth, scores))
    assert values["voc_map"] == pytest.approx(100 * np.mean(eleven))
    assert values["accuracy"] == pytest.approx(100 * balanced_accuracy_score(labels, scores.argmax(axis=1)))


@given(st.integers(0, 999), st.sampled_from([0.01, 0.2, 5]))
def test_minimum_dcr_is_the_best_of_every_threshold(seed, hours):
    random = np.random.default_rng(seed)
    truth = np.arange(50) < 8
    scores = (truth + random.normal(0, 0.8, 50)).round(1)
    costs = [
        (scores[truth] < cut).mean() + 0.005 * (scores[~truth] >= cut).sum() / hours
        for cut in [*scores, np.inf]
    ]
    assert minimum_dcr(truth, scores, hours) == pytest.approx(min(costs))


def test_a_stray_test_sample_does_not_change_how_the_others_are_decided():
    truth = np.vstack([np.eye(3, dtype=bool), np.zeros(3, bool)])
    scores = np.where(truth, -0.2, -1.0)
    assert score(truth, scores).values["accuracy"] == 100
    assert score(truth, scores, background=True).values["accuracy"] == 25


@pytest.mark.parametrize("kind", [KernelMachine, LinearMachine])
def test_one_class_is_told_from_a_rare_background_in_unseen_clips(kind):
    """Each clip has words of its own, so unseen clips all score near the commoner side's usual score."""
    random = np.random.default_rng(0)
    clips = np.arange(12).repeat(8)
    truth = (np.arange(len(clips)) % 8 > 0)[:, None]
    rates = np.column_stack([np.full((len(clips), 20), 400.0), 3000 * np.eye(12)[clips], 10 + 40 * truth])
    counts = sparse.csr_array(random.poisson(rates).astype(np.float32))

    def accuracy(folds):
        machine = kind(truth[:48], folds)
        scores = machine.scores(machine.embed(counts, QUIET), QUIET)
        return score(truth[48:], scores, background=True).values["accuracy"]

    assert accuracy(None) < 60
    assert accuracy(clips[:48] % 3) > 90


def test_vocs_measure_alone_passes_over_difficult_objects():
    truth = np.array([[True], [False], [False], [True]])
    scores = np.array([[4.0], [3.0], [2.0], [1.0]])
    plain = score(truth, scores).values
    lenient = score(truth, scores, difficult=np.array([[False], [False], [False], [True]])).values
    assert plain["voc_map"] == pytest.approx(100 * (6 + 5 * 0.5) / 11)
    assert (lenient["voc_map"], lenient["map"]) == (100, plain["map"])
