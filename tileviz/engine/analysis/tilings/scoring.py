"""Rank a mask's tilings on a dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.chance import SHUFFLES, Best, Gain, measure_gain
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.listing import Listing, TooMany, list_tilings
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.pooling import TilePool
from tileviz.engine.tiling.price import NOISE_SAMPLES, default_lambda, noise_price
from tileviz.engine.tiling.ranking import Entry, Ranking, SortedTilings
from tileviz.engine.tiling.search import Search

#: The most counts that are held at once, over all classes, tiles, words and copies.
_MAX_COUNTS = 150_000_000


@dataclass(frozen=True)
class Comparison:
    """What tilings are ranked on: how well they tell `target`, or else each class, from the rest."""

    encoded: Encoded
    samples: tuple[Sample, ...]
    source: LabelSource = "pictures"
    fitness: str = DEFAULT_FITNESS
    target: str | None = None

    @cached_property
    def ready(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.id in self.encoded.ready]

    @cached_property
    def classes(self) -> list[str]:
        classes = classes_to_compare(self.ready, self.source)
        if self.target is not None and self.target not in classes:
            raise UserError(
                f"There is no class {self.target!r} to set against the rest. "
                f"Choose from: {', '.join(classes)}."
            )
        return classes

    @cached_property
    def noise(self) -> float:
        """The price of the noise that a region adds."""
        store = self.encoded.store
        return noise_price(
            [store.codes(sample) for sample in stratified(self.ready)[:NOISE_SAMPLES]], len(store.vocabulary)
        )

    def members(self, name: str) -> list[Sample]:
        return [sample for sample in self.ready if name in sample.classes(self.source)]

    def scorer(self, counts: TileCounts, noise: float) -> RegionScorer:
        target = None if self.target is None else self.classes.index(self.target)
        return RegionScorer(counts, FITNESS[self.fitness], target, noise)

    def scorers(
        self, mask: Mask, progress: Progress = QUIET, copies: int = 0, resample: bool = False
    ) -> list[RegionScorer]:
        return [self.scorer(counts, self.noise) for counts in self.counts(mask, progress, copies, resample)]

    def counts(
        self, mask: Mask, progress: Progress = QUIET, copies: int = 0, resample: bool = False
    ) -> list[TileCounts]:
        """One for the data as it is, or one for each of the `copies` that `TilePool` describes."""
        number = {name: place for place, name in enumerate(self.classes)}
        words = len(self.encoded.store.vocabulary)
        if (len(number) + 1) * len(mask) * words * (copies or 1) > _MAX_COUNTS:
            raise UserError(
                f"{len(number)} classes, {len(mask)} tiles and {words:,} words "
                "need too much memory. Use fewer of one."
            )
        pool = TilePool(mask, len(number), words, copies, resample)
        for sample, codes in self.encoded.read(self.ready, "Pooling words", progress):
            pool.add(
                codes.xy,
                codes.words,
                codes.mass,
                [number[c] for c in sample.classes(self.source) if c in number],
            )
        return pool.counts()


@dataclass(frozen=True, eq=False)
class RankedMask:
    """`shuffled` is empty until the chance level is known, and always after a search."""

    question: Comparison
    scorer: RegionScorer
    tilings: SortedTilings
    shuffled: tuple[Best, ...] = ()

    @property
    def mask(self) -> Mask:
        return self.tilings.listing.mask

    @property
    def default_lambda(self) -> float:
        return default_lambda(self.tilings.best(), self.scorer)

    def price(self, lam: float | None) -> float:
        """The λ in force: the given one, or the default."""
        return self.default_lambda if lam is None else lam

    def ranking(self, lam: float | None = None) -> Ranking:
        return Ranking(self.tilings, self.price(lam))

    def gain(self, lam: float | None = None) -> Gain:
        """For the best tiling under λ that divides the frame at all."""
        best, price = self.tilings.best(), self.price(lam)
        regions = max(best.keys() - {1}, key=lambda k: (best[k] - price * k, -k), default=1)
        return measure_gain(regions, best, self.shuffled)

    def unranked(self, membership: tuple[int, ...], lam: float) -> Entry:
        """For a tiling that a search did not meet."""
        value = self.scorer.of_tiling(membership, self.mask.areas)
        return Entry(self.mask, membership, 0, value - lam * (max(membership) + 1))


def listing_or_none(mask: Mask, progress: Progress = QUIET) -> Listing | None:
    try:
        return list_tilings(mask, progress=progress)
    except TooMany:
        return None


def sort_tilings(
    scorer: RegionScorer,
    mask: Mask,
    listing: Listing | None,
    lam: float | None = None,
    progress: Progress = QUIET,
    report: Callable[[SortedTilings], object] | None = None,
) -> SortedTilings:
    """Every tiling of a complete `listing`. Otherwise those that a search around `lam` finds."""
    if listing is None or not listing.complete:
        return Search(mask, scorer).run(lam, progress, report)
    return SortedTilings.by_fitness(listing, scorer(listing.regions, progress), scorer.fitness)


def rank_mask(
    question: Comparison,
    mask: Mask,
    listing: Listing | None,
    lam: float | None = None,
    progress: Progress = QUIET,
) -> RankedMask:
    """During a search, the best so far go out as partial results."""
    [scorer] = question.scorers(mask, progress)
    ranked = partial(RankedMask, question, scorer)
    return ranked(
        sort_tilings(scorer, mask, listing, lam, progress, lambda best: progress.partial(ranked(best)))
    )


def shuffled_bests(question: Comparison, listing: Listing, progress: Progress = QUIET) -> np.ndarray:
    """(shuffles, sizes): the greatest divergence of each size of tiling, on randomly shifted pictures."""
    stage, rows = "Measuring chance", []
    scorers = question.scorers(listing.mask, progress.step(stage, 0, SHUFFLES + 1), SHUFFLES)
    for place, scorer in enumerate(scorers, 1):
        table = scorer(listing.regions, progress.step(stage, place, SHUFFLES + 1))
        rows.append(
            [scorer.fitness.over_tilings(table, listing.areas, g).max() for g in listing.groups.values()]
        )
    return np.array(rows)
