import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from tileviz.engine.evaluation.accuracy import Validation, hellinger_kernel, interval_text
from tileviz.engine.evaluation.intervals import score_interval


def histograms(labels, strength, seed=0):
    random = np.random.default_rng(seed)
    rates = 3 + strength * random.random((labels.max() + 1, 40))
    return random.poisson(rates[labels])


def test_accuracy_is_the_mean_over_classes_and_a_rare_class_is_heard():
    labels = np.repeat([0, 1, 2], [150, 40, 10])
    validation = Validation(np.eye(3, dtype=bool)[labels], np.arange(200))
    scores = validation.scores(hellinger_kernel(histograms(labels, 4)))
    accuracy = validation.judged(scores)
    assert accuracy.value == pytest.approx(balanced_accuracy_score(labels, scores.argmax(axis=1)))
    assert 0.75 < accuracy.value < 1
    assert accuracy.chance == pytest.approx(1 / 3)
    alone = validation.judged(scores, only=2)
    assert alone.value == pytest.approx(balanced_accuracy_score(labels == 2, scores[:, 2] > 0))
    assert alone.chance == 0.5


def test_copies_teach_nothing_and_add_no_certainty_once_grouped():
    scenes = np.arange(180) // 3
    truth = np.eye(2, dtype=bool)[scenes % 2]
    kernel = hellinger_kernel(np.random.default_rng(0).poisson(3, (60, 300))[scenes])
    assert Validation(truth, np.arange(180)).accuracy(kernel).value > 0.9
    grouped = Validation(truth, scenes).accuracy(kernel)
    assert abs(grouped.value - 0.5) < 2.5 * grouped.error
    assert grouped.error == pytest.approx(0.5 / 60**0.5, rel=0.1)


def test_unlabelled_samples_are_a_class_and_several_labels_are_asked_one_by_one():
    labels = np.arange(120) % 4
    kernel = hellinger_kernel(histograms(labels, 20))
    with_background = Validation(np.eye(4, dtype=bool)[labels, :3], np.arange(120)).accuracy(kernel)
    assert with_background[:3] == (pytest.approx(1), pytest.approx(0, abs=1e-6), 0.25)
    several = Validation(np.column_stack([labels % 2, labels // 2]) > 0, np.arange(120)).accuracy(kernel)
    assert several.value > 0.95
    assert several.chance == 0.5


def test_a_gain_is_the_difference_of_two_accuracies():
    labels = np.arange(100) % 2
    validation = Validation(np.eye(2, dtype=bool)[labels], np.arange(100))
    better, worse = (validation.scores(hellinger_kernel(histograms(labels, s))) for s in (5, 0))
    gain, error = validation.gain(better, worse)
    assert gain == pytest.approx(validation.judged(better).value - validation.judged(worse).value)
    assert gain > 3 * error > 0


@pytest.mark.parametrize("samples", [30, 134, 1200])
@pytest.mark.parametrize("count", [0, 3])
def test_a_place_that_is_the_same_in_every_sample_is_exactly_at_chance(samples, count):
    has_class = np.random.default_rng(samples).random(samples) < 0.2
    validation = Validation(has_class[:, None], np.arange(samples) // 3)
    scores = validation.scores(hellinger_kernel(np.full((samples, 8), count)))
    assert validation.judged(scores).value == pytest.approx(0.5)
    assert validation.judged(scores, only=0).value == pytest.approx(0.5)


@pytest.mark.parametrize(("right", "draws"), [(0, 7), (5, 5), (3, 10), (270, 300), (1500, 1500)])
def test_the_interval_of_one_proportion_is_wilsons(right, draws):
    wilson = binomtest(right, draws).proportion_ci(method="wilsoncc")
    assert score_interval(np.array([right / draws]), np.array([draws])) == pytest.approx(wilson, abs=5e-4)


def test_an_interval_is_rounded_outwards():
    assert interval_text(100, 81.9, 100) == "100% (81–100)"
    assert interval_text(99.2, 97.6, 99.4) == "99% (97–100)"


@pytest.mark.parametrize(
    ("groups", "rates", "copies"),
    [
        ((300, 5), (0.95, 0.8), 1),
        ((300, 5), (0.6, 0.5), 1),
        ((15, 15), (0.97, 0.97), 1),
        ((40, 4), (0.9, 0.7), 5),
        ((100, 20, 6, 3), (0.9, 0.3, 0.8, 0.9), 1),
    ],
)
def test_the_interval_covers_known_rates_of_right_answers(groups, rates, copies):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(groups)), groups)
    one_hot = np.eye(len(groups), dtype=bool)
    validation = Validation(one_hot[labels].repeat(copies, 0), np.arange(len(labels)).repeat(copies))
    covered = []
    for _ in range(200):
        wrong = random.random(len(labels)) > np.take(rates, labels)
        found = validation.judged(one_hot[(labels + wrong) % len(groups)].repeat(copies, 0))
        assert 0 <= found.low <= found.value <= found.high <= 1
        covered.append(found.low <= np.mean(rates) <= found.high)
    assert np.mean(covered) >= 0.95


@pytest.mark.parametrize(("sizes", "strength"), [((30, 30), 0), ((30, 30), 2), ((100, 5), 0), ((300, 5), 3)])
def test_the_interval_covers_the_accuracy_of_cross_validation_and_is_not_much_too_wide(sizes, strength):
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1], sizes)
    rates = 3 + strength * random.random((2, 40))
    validation = Validation(np.eye(2, dtype=bool)[labels], np.arange(len(labels)))
    found = [validation.accuracy(hellinger_kernel(random.poisson(rates[labels]))) for _ in range(300)]
    values, _, _, lows, highs = np.transpose(found)
    truth = values.mean() if strength else 0.5
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.95
    assert np.mean(highs - lows) < 2 * (2 * 1.96 * values.std())
