"""Near-copies, groups and neighbouring windows count as one, and the estimated accuracy does not flatter."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from tests.photos import photo, write_bursts, write_photos
from tests.pictures import save
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings import estimates
from tileviz.engine.analysis.tilings.cached import with_chance
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.analysis.tilings.region_words import explain_region, most_telling_tile
from tileviz.engine.analysis.tilings.repeats import bests_by_chance, independent_groups
from tileviz.engine.analysis.tilings.scoring import rank_mask
from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.windows import Windowing, in_stretches, in_windows
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.learning.training import learn_classes
from tileviz.engine.settings import FeatureSettings, Recipe, TilingSettings
from tileviz.engine.tiling.chance import shuffled_order
from tileviz.engine.tiling.families import parse_mask


def ask(root, mask="rectangle:3x3", words=64):
    return find_tilings(Inputs(open_dataset(root), FeatureSettings(words=words), TilingSettings(mask=mask)))


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    return ask(write_bursts(tmp_path_factory.mktemp("bursts")))


@pytest.fixture(scope="module")
def corners(tmp_path_factory):
    """Both classes have a square of stripes at the bottom: "lake" on the left and "wood" on the right."""

    def with_stripes(pixels, name, number):
        rows = 128 + 60 * np.sin(np.arange(32) + number)
        left = 16 if name == "lake" else 80
        pixels[80:112, left : left + 32] = rows[:, None, None]
        return pixels

    return ask(write_photos(tmp_path_factory.mktemp("corners"), 15, edit=with_stripes), "rectangle:2x2")


def test_random_labels_on_bursts_claim_no_layout(bursts):
    assert bursts.leading.independent == 16
    assert "The 48 pictures count as 16, because of near-copies." in bursts.caption
    assert "no better than chance" in bursts.caption
    assert bursts.best_accuracy.value < 80 and "guessing could reach by luck" in bursts.caption

    each_alone = np.vstack(bests_by_chance(bursts.leading, np.arange(48)))
    size = bursts.gain.regions
    assert bursts.gain.gain > 1.5 * (each_alone[:, size - 1] - each_alone[:, 0]).max()


def test_shuffled_labels_move_with_their_groups_and_keep_the_classes_sizes():
    random = np.random.default_rng(0)
    groups = random.permutation(np.arange(60) // 3)
    kinds = (groups % 4 == 0).astype(int)
    shuffled = kinds[shuffled_order(groups, kinds, random)]
    assert shuffled.sum() == kinds.sum() and (shuffled != kinds).any()
    assert len(set(zip(groups, shuffled, strict=True))) == 20


def test_a_group_counts_as_one_like_near_copies(corners):
    paired = tuple(replace(sample, group=sample.id[-6:]) for sample in corners.comparison.samples)
    assert len(set(independent_groups(replace(corners.comparison, samples=paired)))) == 15


def test_near_copies_share_a_fold_of_the_heatmaps(bursts):
    comparison = bursts.comparison
    model = learn_classes(comparison.encoded, comparison.samples, "pictures", Recipe(classifier="log-odds"))
    folds = {
        (sample.id.split("-")[0], fold) for sample, fold in zip(model.examples, model.folds, strict=True)
    }
    assert len(folds) == 16


@pytest.mark.parametrize(("recordings", "expected"), [(3, range(10, 13)), (12, [12])])
def test_few_recordings_are_parted_into_stretches_between_their_events(recordings, expected):
    event = Event("car", 120, 200)  # It lies across the end of the first quarter.
    videos = [Sample(f"{n}.mp4", Path(f"{n}.mp4"), 8, 8, 600, events=(event,)) for n in range(recordings)]
    windows = in_stretches(in_windows(videos, Windowing(15, fitted=True)))
    assert len({window.group for window in windows}) in expected
    assert len({window.group for window in windows if window.labels}) == recordings


def test_a_long_recording_has_a_stretch_for_each_event():
    events = tuple(Event("car", 100 * number + 20, 100 * number + 60) for number in range(40))
    windows = in_windows(
        [Sample("a.mp4", Path("a.mp4"), 8, 8, 4000, events=events)], Windowing(15, fitted=True)
    )
    assert len({window.group for window in in_stretches(windows) if window.labels}) == 40


def test_a_searched_mask_has_a_chance_level(bursts, corners):
    mask = parse_mask("rectangle:4x4")
    for result, has_layout in ((bursts, False), (corners, True)):
        searched = with_chance(rank_mask(result.comparison, mask, None))
        assert not searched.exhaustive
        assert searched.gain().beats_chance == has_layout


def test_a_layout_shows_in_accuracy_and_the_figures_agree(corners):
    assert corners.best_accuracy.value > 95 > 80 > corners.accuracies.undivided.value
    assert corners.best_accuracy.low < 90 < corners.best_accuracy.high <= 100, (
        "Thirty pictures cannot prove 100%."
    )
    best = corners.ranking[0]
    assert corners.accuracy_of(best) == corners.best_accuracy
    assert corners.gain_of(best) == pytest.approx(corners.gain.gain)
    assert f"{corners.best_accuracy}, against {corners.accuracies.undivided} undivided" in corners.caption


def test_choosing_the_winner_does_not_flatter_it(tmp_path):
    """A part's labels, whatever they are, have no say in the tiling that it is tested with."""
    for number in range(18):
        save(tmp_path / "ab"[number % 2] / f"{number}.png", photo(number))
    result = ask(tmp_path)
    tests = estimates._Tests(result.comparison, estimates.QUIET)
    winners = tests._winners_without_each_part(result.leading)

    for part, found in enumerate(winners):
        others = [sample for sample, own in zip(tests.samples, tests._parts, strict=True) if own != part]
        alone = replace(result.comparison, samples=tuple(others))
        ranked = rank_mask(alone, result.leading.mask, result.leading.tilings.listing)
        leaders = sorted(ranked.ranking().leaders(), key=lambda entry: entry.regions)
        assert found.tolist() == [list(entry.membership) for entry in leaders]
    assert any((found != winners[0]).any() for found in winners)


def test_two_pictures_a_class_get_no_estimate(tmp_path):
    result = ask(write_photos(tmp_path, 2), "rectangle:2x2", words=8)
    assert result.accuracies is None and "accuracy" not in result.caption


def test_the_kernel_is_the_exponential_of_the_hellinger_distance():
    counts = np.random.default_rng(0).poisson(0.5, (7, 5000)).astype(np.float32)
    roots = np.sqrt(counts**0.75 / (counts**0.75).sum(axis=1, keepdims=True))
    distances = cdist(roots, roots, "sqeuclidean")
    expected = np.exp(-distances / distances.mean())
    assert estimates.histogram_kernel(sparse.csr_array(counts)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("membership", [(0, 1, 1, 1), (0, 1, 0, 0), (0, 0, 0, 1), (0, 1, 0, 2), (0, 0, 1, 2)])
def test_why_starts_on_the_region_that_its_bar_gives_the_largest_part(corners, membership):
    for name in corners.classes:
        tile = most_telling_tile(corners.leading, membership, name)
        region_words = explain_region(corners.leading, membership, tile, name)
        assert region_words.shares[region_words.region] == region_words.shares.max()


def test_why_starts_on_the_most_telling_region_with_its_words_in_order(corners):
    each_tile = (0, 1, 2, 3)
    tile = most_telling_tile(corners.leading, each_tile, None)
    assert tile in (1, 3), "Tiles are numbered by column, so these are at the bottom."
    region_words = explain_region(corners.leading, each_tile, 1, "lake")
    ratios = [word.ratio for word in region_words.telling]
    assert len(ratios) > 1 and ratios == sorted(ratios, reverse=True)

    word = region_words.telling[0]
    store = corners.comparison.encoded.store
    expected = {}
    for sample in corners.comparison.members("lake"):
        codes = store.codes(sample)
        x, y = codes.positions.T
        if count := ((codes.words == word.word) & (x < 0.5) & (y >= 0.5)).sum():
            expected[sample.id] = count
    assert {sample.id: len(positions) for sample, positions in word.sightings} == expected
