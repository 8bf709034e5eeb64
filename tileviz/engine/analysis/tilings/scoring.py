"""Score and sort the tilings of one mask on a dataset's words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.chance import SHUFFLES, Best, Gain, measure_gain
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.fitness import DEFAULT_FITNESS, FITNESS, RegionScorer, TileCounts
from tileviz.engine.tiling.listing import Listing, TooMany, list_tilings
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.pooling import TilePool
from tileviz.engine.tiling.price import NOISE_SAMPLES, default_lambda, noise_price
from tileviz.engine.tiling.ranking import Entry, Ranking, SortedTilings
from tileviz.engine.tiling.search import Search

#: The most counts that are held at once, over all classes, tiles, words and copies.
MAX_COUNTS = 150_000_000


def counts_fit(classes: int, mask: Mask, words: int, copies: int = 1) -> bool:
    """Say whether the counts fit in memory. Beside the classes there is one row for the rest."""
    return (classes + 1) * len(mask) * words * copies <= MAX_COUNTS


def check_counts(classes: int, mask: Mask, words: int, copies: int = 1) -> None:
    if not counts_fit(classes, mask, words, copies):
        raise UserError(
            f"{classes} classes, {len(mask)} tiles and {words:,} words need too much memory. "
            "Use fewer of one."
        )


@dataclass(frozen=True)
class Comparison:
    """What tilings are ranked on: how well they tell `target`, or else each class, from the rest.

    `unlabelled` says that the samples are recordings without labels, or busy and quiet stretches of them.
    Words are pooled with this `softness`. While `edges` is "soft" and that is 0, it has yet to be chosen,
    which `cached.with_softness` does.
    """

    encoded: Encoded
    samples: tuple[Sample, ...]
    source: LabelSource = "pictures"
    fitness: str = DEFAULT_FITNESS
    target: str | None = None
    unlabelled: bool = False
    edges: str = "hard"
    softness: float = HARD

    @property
    def words(self) -> int:
        return len(self.encoded.store.vocabulary)

    @cached_property
    def ready(self) -> list[Sample]:
        """The samples whose words have been extracted."""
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
        some = stratified(self.ready)[:NOISE_SAMPLES]
        return noise_price([self.encoded.store.codes(sample) for sample in some], self.words, self.softness)

    def members(self, name: str) -> list[Sample]:
        return [sample for sample in self.ready if name in sample.classes(self.source)]

    def scorer(self, counts: TileCounts, noise: float) -> RegionScorer:
        target = None if self.target is None else self.classes.index(self.target)
        return RegionScorer(counts, FITNESS[self.fitness], target, noise)

    def labels(self, sample: Sample) -> list[int]:
        """Return the numbers of a sample's classes."""
        return [self._numbers[name] for name in sample.classes(self.source) if name in self._numbers]

    def truth(self, samples: Sequence[Sample]) -> np.ndarray:
        """Return whether each sample has each class, (samples, classes)."""
        truth = np.zeros((len(samples), len(self.classes)), bool)
        for row, sample in zip(truth, samples, strict=True):
            row[self.labels(sample)] = True
        return truth

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.classes)}

    def scorer_on(self, mask: Mask, progress: Progress = QUIET) -> RegionScorer:
        return self.scorer(self.counts(mask, progress), self.noise)

    def counts(self, mask: Mask, progress: Progress = QUIET) -> TileCounts:
        """Pool the words by tile and class."""
        [counts] = self._pooled(mask, [None] * len(self.ready), 0, False, progress)
        return counts

    def altered_scorers(
        self, mask: Mask, groups: np.ndarray, copies: int, progress: Progress, *, resample: bool = False
    ) -> list[RegionScorer]:
        """Return a scorer for each of `TilePool`'s `copies`. `groups` has a number for each of `ready`."""
        pooled = self._pooled(mask, groups.tolist(), copies, resample, progress)
        return [self.scorer(counts, self.noise) for counts in pooled]

    def _pooled(
        self, mask: Mask, groups: Sequence[int | None], copies: int, resample: bool, progress: Progress
    ) -> list[TileCounts]:
        check_counts(len(self.classes), mask, self.words, copies or 1)
        pool = TilePool(mask, len(self.classes), self.words, copies, resample, self.softness)
        read = self.encoded.read(self.ready, "Pooling words", progress)
        for (sample, codes), group in zip(read, groups, strict=True):
            pool.add(codes.xy, codes.words, codes.mass, self.labels(sample), group)
        return pool.counts()


@dataclass(frozen=True, eq=False)
class RankedMask:
    """One mask's tilings, scored and sorted. λ is applied only when they are read.

    Once the chance level has been measured, `shuffled` holds the best scores on randomly shifted pictures,
    and `relabelled` those under shuffled labels. `independent` is then the number of samples that are left
    when each group counts as one.
    """

    comparison: Comparison
    scorer: RegionScorer
    tilings: SortedTilings
    shuffled: tuple[Best, ...] = ()
    relabelled: tuple[Best, ...] = ()
    independent: int | None = None

    @property
    def mask(self) -> Mask:
        return self.tilings.listing.mask

    @property
    def exhaustive(self) -> bool:
        """Whether these are all of the mask's tilings, and not just the best that a search found."""
        return self.tilings.listing.complete

    @property
    def can_measure_chance(self) -> bool:
        comparison = self.comparison
        return counts_fit(len(comparison.classes), self.mask, comparison.words, SHUFFLES)

    @property
    def default_lambda(self) -> float:
        return default_lambda(self.tilings.best(), self.scorer)

    def price(self, lam: float | None) -> float:
        """Return the λ in force: the given one, or the default."""
        return self.default_lambda if lam is None else lam

    def ranking(self, lam: float | None = None) -> Ranking:
        return Ranking(self.tilings, self.price(lam))

    def gain(self, lam: float | None = None) -> Gain:
        """Return the gain of the fittest tiling that divides the frame at all. Ties go to fewer regions."""
        best = self.tilings.best()
        price = self.price(lam)
        dividing = sorted(best.keys() - {1})
        regions = max(dividing, key=lambda count: best[count] - price * count, default=1)
        return measure_gain(regions, best, self.shuffled, self.relabelled)

    def unranked(self, membership: tuple[int, ...], lam: float) -> Entry:
        """Return the entry of a tiling that a search did not meet. It has a fitness but no rank."""
        divergence = self.scorer.of_tiling(membership, self.mask.areas)
        regions = max(membership) + 1
        return Entry(self.mask, membership, 0, divergence - lam * regions)


def listing_or_none(mask: Mask, progress: Progress = QUIET) -> Listing | None:
    """List a mask's tilings, unless there are too many."""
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
    """Sort every tiling of a complete `listing`, or else those that a search around `lam` finds."""
    if listing is None or not listing.complete:
        return Search(mask, scorer).run(lam, progress, report)
    return SortedTilings.by_fitness(listing, scorer(listing.regions, progress), scorer.fitness)


def rank_mask(
    comparison: Comparison,
    mask: Mask,
    listing: Listing | None,
    lam: float | None = None,
    progress: Progress = QUIET,
) -> RankedMask:
    """Rank a mask's tilings. During a search, the best so far go out as partial results."""
    scorer = comparison.scorer_on(mask, progress)

    def report(best_so_far: SortedTilings) -> None:
        progress.partial(RankedMask(comparison, scorer, best_so_far))

    return RankedMask(comparison, scorer, sort_tilings(scorer, mask, listing, lam, progress, report))
