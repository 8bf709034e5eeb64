"""Rank a mask's tilings on a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.chance import SHUFFLES, Best, Gain, default_lambda, measure_gain
from tileviz.engine.tiling.fitness import FITNESS, TileCounts, divergences
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import Ranking, SortedTilings
from tileviz.engine.workflows.words import Encoded

MAX_CLASSES = 500


@dataclass(frozen=True, eq=False)
class Ranked:
    """Tilings scored on `samples` samples. `shuffled` is empty until the chance level is known."""

    tilings: SortedTilings
    samples: int
    provisional: bool
    shuffled: tuple[Best, ...] = ()

    @property
    def default_lambda(self) -> float:
        return default_lambda(self.tilings.best())

    def ranking(self, lam: float | None = None) -> Ranking:
        return Ranking(self.tilings, self.default_lambda if lam is None else lam)

    def gain(self, lam: float | None = None) -> Gain:
        """For the best tiling under λ that divides the frame at all."""
        regions = next((entry.regions for entry in self.ranking(lam).leaders() if entry.regions > 1), 1)
        return measure_gain(regions, self.tilings.best(), self.shuffled)


def classes_to_compare(samples: Sequence[Sample], source: LabelSource) -> list[str]:
    """The classes that some samples have and others lack. Raises `UserError` if there are none."""
    sets = {frozenset(sample.classes(source)) for sample in samples}
    names = sorted(frozenset().union(*sets), key=str.casefold)
    if not names:
        raise UserError(
            "No picture has a label, so there is nothing to compare. "
            "Label some, or use a folder for each class."
        )
    if len(sets) == 1:
        raise UserError(
            f"Every picture is “{names[0]}”. Add a second class, or unlabelled background pictures."
        )
    if len(names) > MAX_CLASSES:
        raise UserError(f"The dataset has {len(names):,} classes; the limit is {MAX_CLASSES}.")
    everywhere = frozenset.intersection(*sets)
    return [name for name in names if name not in everywhere]


def pool_samples(
    encoded: Encoded,
    samples: Sequence[Sample],
    source: LabelSource,
    mask: Mask,
    shuffles: int,
    progress: Progress,
) -> list[TileCounts]:
    """The real counts, then `shuffles` shifted ones."""
    from tileviz.engine.tiling.pooling import TilePool  # Loads numba, which is slow to import.

    classes = classes_to_compare([sample for sample in samples if sample.id in encoded.ready], source)
    number = {name: place for place, name in enumerate(classes)}
    pool = TilePool(mask, len(classes), len(encoded.store.vocabulary), shuffles)
    for sample, codes in encoded.read(samples, "Pooling words", progress):
        pool.add(
            codes.xy,
            codes.words,
            codes.mass,
            [number[name] for name in sample.classes(source) if name in number],
        )
    return pool.counts()


def rank_tilings(
    encoded: Encoded,
    samples: Sequence[Sample],
    source: LabelSource,
    listing: Listing,
    fitness_name: str,
    progress: Progress = QUIET,
) -> Ranked:
    """The ranking goes out as a partial result, and the chance level follows unless it is provisional."""
    fitness = FITNESS[fitness_name]
    real, *shifted = pool_samples(
        encoded, samples, source, listing.mask, 0 if encoded.provisional else SHUFFLES, progress
    )
    tilings = SortedTilings.by_fitness(
        listing, divergences(real, listing.regions, fitness, progress), fitness
    )
    ranked = Ranked(tilings, real.samples, encoded.provisional)
    progress.partial(ranked)
    shuffled = []
    for place, counts in enumerate(shifted):
        table = divergences(
            counts, listing.regions, fitness, progress.step("Measuring chance", place, len(shifted))
        )
        groups = listing.groups.items()
        shuffled.append(
            {k: float(fitness.over_tilings(table, listing.areas, group).max()) for k, group in groups}
        )
    ranked = replace(ranked, shuffled=tuple(shuffled))
    ranked.gain()  # Its first call imports SciPy, which must not happen on the window's thread.
    return ranked
