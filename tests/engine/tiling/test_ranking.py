import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.oracles import direct_fitness
from tileviz.engine.tiling.chance import measure_gain
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.pooling import TilePool
from tileviz.engine.tiling.ranking import Ranking, SortedTilings


@pytest.mark.parametrize("name", FITNESS)
@pytest.mark.parametrize("mask", ["rectangle:3x2", "hexagon:1", "ellipse:2"])
def test_table_fitness_equals_direct_evaluation(mask, name):
    mask, random = parse_mask(mask), np.random.default_rng(0)
    histograms = random.poisson(random.gamma(0.6, 6, (14, len(mask), 25)))
    labels = random.random((14, 3)) < [0.2, 0.4, 0.6]  # Unequal classes, several labels, and background.
    counts = TileCounts(
        np.einsum("sc,stw->ctw", labels, histograms),
        histograms.sum(axis=0),
        labels.sum(axis=0),
        14,
        mask.areas,
    )
    listing = list_tilings(mask)
    table = RegionScorer(counts, FITNESS[name])(listing.regions)
    entries = list(Ranking(SortedTilings.by_fitness(listing, table, FITNESS[name]), 0.003))
    expected = [
        direct_fitness(histograms, labels, mask.areas, entry.membership, name, 0.003) for entry in entries
    ]
    assert [entry.fitness for entry in entries] == pytest.approx(expected, abs=2e-7)
    assert (np.diff(expected) < 2e-7).all()


LISTING = list_tilings(parse_mask("hexagon:1.5"))


@given(
    st.integers(0, 999),
    st.sampled_from([0, 1 / 64, 0.013, 5]),
    st.booleans(),
    st.sampled_from([None, 1, 4]),
    st.booleans(),
)
def test_lazy_ranks_agree_with_a_full_sort(seed, lam, ties, regions, equal):
    random = np.random.default_rng(seed)
    table = random.integers(0, 3, 130) / 4 if ties else random.random(130)
    tilings = SortedTilings.by_fitness(LISTING, table, FITNESS["authors"])
    wanted = [
        tuple(kappa)
        for kappa in LISTING.memberships().tolist()
        if regions in (None, max(kappa) + 1) and (not equal or len(set(np.bincount(kappa))) == 1)
    ]
    ranking = Ranking(tilings.only(regions, equal), lam)
    entries = list(ranking)
    assert sorted(entry.membership for entry in entries) == wanted
    assert entries == sorted(entries, key=lambda entry: (-entry.fitness, entry.regions))
    for index in random.integers(0, len(entries), 6).tolist():
        assert ranking[index] == entries[index] == ranking.find(entries[index].membership)
        assert entries[index].rank == index + 1
    firsts = {entry.regions: entry for entry in reversed(entries)}
    assert ranking.leaders() == sorted(firsts.values(), key=lambda entry: entry.rank)


def test_a_disconnected_region_has_no_rank():
    assert (
        Ranking(SortedTilings.unscored(list_tilings(parse_mask("rectangle:2x2")))).find((0, 1, 1, 0)) is None
    )


@pytest.mark.parametrize("name", ["rectangle:4x4", "diamond:3x3", "ellipse:3"])
def test_points_on_cuts_count_once(name):
    xy = np.array([(x, y) for x in range(0, 2**16, 2**12) for y in range(0, 2**16, 2**12)], np.uint16)
    pool = TilePool(parse_mask(name), 1, len(xy), copies=2)
    pool.add(xy, np.arange(len(xy), dtype=np.uint16), np.ones(len(xy)), [0])
    pool.add(xy[:0], xy[:0, 0].copy(), np.ones(0), [])
    assert all((counts.total.sum(axis=0) == 1).all() for counts in pool.counts())


def test_a_gain_must_clear_the_spread_of_chance():
    shuffled = tuple({1: 0.0, 2: gain} for gain in (0.009, 0.010, 0.011, 0.010, 0.012, 0.008, 0.010))
    assert not measure_gain(2, {1: 0.0, 2: 0.0125}, shuffled).beats_chance
    assert measure_gain(2, {1: 0.0, 2: 0.02}, shuffled).beats_chance
    assert measure_gain(2, {1: 0.0, 2: 0.02}, ()).beats_chance is None
