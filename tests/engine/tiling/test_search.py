import numpy as np
import pytest

from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.folding import distinct
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.ranking import Ranking, SortedTilings
from tileviz.engine.tiling.search import Search


def planted(layout, fitness="weighted", seed=0):
    """Each class has its own words in each region of `layout`."""
    random = np.random.default_rng(seed)
    inside = random.poisson(300 * random.dirichlet(np.ones(30), (3, max(layout) + 1))[:, list(layout)])
    return RegionScorer(
        TileCounts(inside, inside.sum(axis=0), np.full(3, 10), 30, np.full(len(layout), 1 / len(layout))),
        FITNESS[fitness],
    )


def ranked(mask, scorer):
    listing = list_tilings(mask)
    return SortedTilings.by_fitness(listing, scorer(listing.regions), scorer.fitness)


@pytest.mark.parametrize("fitness", ["weighted", "authors"])
@pytest.mark.parametrize("name", ["rectangle:4x3", "diamond:3x3", "ellipse:8", "rectangle:1x1"])
def test_search_finds_the_exhaustive_optimum_and_true_fitnesses(name, fitness):
    mask = parse_mask(name)
    scorer = planted(np.random.default_rng(1).integers(0, 4, len(mask)).tolist(), fitness)
    everything, found = Ranking(ranked(mask, scorer), 0.01), Ranking(Search(mask, scorer).run(0.01), 0.01)
    assert found[0].membership == everything[0].membership
    for entry in found.leaders():
        assert entry.fitness == pytest.approx(everything.find(entry.membership).fitness, abs=1e-6)


def test_search_recovers_a_planted_tiling_of_a_fine_mask():
    mask = parse_mask("rectangle:8x8")
    layout = mask.pieces([(2 <= x < 6 and 1 <= y < 5, y >= 6) for x in range(8) for y in range(8)])
    assert Ranking(Search(mask, planted(layout)).run(0.004), 0.004)[0].membership == layout


def test_several_masks_make_one_list():
    parts = [
        ranked(mask, planted(range(len(mask)))) for mask in map(parse_mask, ("hexagon:1", "rectangle:2x3"))
    ]
    ranking = Ranking(parts[0], 0.01, parts[1:])
    alone = [*Ranking(parts[0], 0.01), *(entry for entry in Ranking(parts[1], 0.01) if entry.regions > 1)]
    assert [entry.tiling for entry in ranking] == [
        entry.tiling for entry in sorted(alone, key=lambda e: -e.fitness)
    ]
    assert all(ranking.find(entry.membership, entry.mask.name) == entry for entry in ranking)


def test_tiles_kept_together():
    mask = parse_mask("rectangle:3x3")
    tilings = ranked(mask, planted(range(9)))
    expected = [entry.membership for entry in Ranking(tilings) if entry.membership[0] == entry.membership[8]]
    assert [entry.membership for entry in Ranking(tilings.only(together=(0, 8)))] == expected


def test_folding_equals_a_plain_greedy_pass():
    def alike(first, second):
        table = np.zeros((9, 9))
        np.add.at(table, (first, second), 1 / 9)
        return min(table.max(axis=0).sum(), table.max(axis=1).sum()) >= 0.8

    ranking = Ranking(ranked(parse_mask("rectangle:3x3"), planted([0, 0, 1] * 3)), 0.004)
    expected = []
    for entry in ranking:
        if len(expected) < 12 and not any(alike(entry.membership, better.membership) for better in expected):
            expected.append(entry)
    assert distinct(ranking, 12) == expected
    assert expected[1].rank > 2
