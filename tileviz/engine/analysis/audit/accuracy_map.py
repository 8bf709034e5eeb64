"""The map: how well each place of the frame, alone, tells the classes apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from tileviz.engine.analysis.audit.evidence import Evidence
from tileviz.engine.analysis.audit.findings import place_name
from tileviz.engine.evaluation.accuracy import Accuracy, hellinger_kernel
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.tiling.pooling import tile_histograms
from tileviz.engine.wording import counted, sentences

GRID_SIDE = 6
#: The places that are mapped unless others are asked for.
GRID = parse_tiling(f"rectangle:{GRID_SIDE}x{GRID_SIDE}", None)
#: An accuracy beats chance if it lies this many standard errors above it.
_ERRORS = 3
#: One histogram has about as many words as there are samples, and would be overfitted. Dividing its kernel
#: by this is the same as a ridge that many times as strong.
_STIFFNESS = 5


class TileWords:
    """Some samples' word counts in each tile of a mask, kept sparse."""

    def __init__(self, evidence: Evidence, places: Sequence[int], mask: Mask, progress: Progress) -> None:
        from scipy import sparse  # Slow to import.

        self._words = len(evidence.words.store.vocabulary)
        samples = [evidence.samples[place] for place in places]
        values, columns = [], []
        for _, codes in evidence.words.read(samples, "Pooling words", progress):
            counts = tile_histograms(codes, mask, self._words).ravel()
            columns.append(np.flatnonzero(counts > 0).astype(np.int32))
            values.append(counts[columns[-1]])
        starts = np.cumsum([0, *map(len, values)])
        shape = (len(samples), len(mask) * self._words)
        self._counts = sparse.csr_array(
            (np.concatenate(values), np.concatenate(columns), starts), shape
        ).tocsc()

    def histograms(self, tiles: np.ndarray) -> np.ndarray:
        """Return the counts, (samples, words), in all the tiles that a mask over them chooses."""
        total = np.zeros((self._counts.shape[0], self._words), np.float32)
        for tile in np.flatnonzero(tiles):
            total += self._counts[:, tile * self._words : (tile + 1) * self._words].toarray()
        return total


def tested_words(evidence: Evidence, mask: Mask, progress: Progress) -> TileWords:
    return TileWords(evidence, range(len(evidence.tested)), mask, progress)


def scores_from(histograms: np.ndarray, evidence: Evidence) -> np.ndarray:
    """Return the cross-validated scores of the tested samples, from one histogram each."""
    return evidence.validation.scores(hellinger_kernel(histograms) / np.float32(_STIFFNESS))


def beats_chance(accuracy: Accuracy, evidence: Evidence) -> bool:
    """Say whether an accuracy is clearly above chance, which a few groups can never be, even if all right."""
    groups = len(np.unique(evidence.validation.groups))
    by_guessing = np.sqrt(accuracy.chance * (1 - accuracy.chance) / groups)
    return bool(accuracy.value - accuracy.chance > _ERRORS * max(accuracy.error, by_guessing))


@dataclass(frozen=True, eq=False)
class Reading:
    """The accuracies of a map, for all classes or for the class `only` against the rest.

    `before` is the whole frame's with nothing ignored, if anything is.
    `centres` lie well within the `places`.
    """

    tiling: Tiling
    only: str | None
    whole: Accuracy
    before: Accuracy | None
    places: tuple[Accuracy, ...]
    centres: np.ndarray
    caption: str

    @property
    def shares(self) -> np.ndarray:
        """Each place's accuracy on a colour scale that runs from 0 at chance to 1 at `highest`."""
        values = np.array([place.value for place in self.places])
        return ((values - self.whole.chance) / (self.highest - self.whole.chance)).clip(0, 1)

    @property
    def highest(self) -> float:
        """The top of the colour scale. It is well above chance, so that noise never looks telling."""
        chance = self.whole.chance
        return max(*(place.value for place in self.places), chance + (1 - chance) / 2)

    @property
    def rows(self) -> list[list[float]]:
        """The accuracies in percent: a grid's tiles row by row, and any other places as one row."""
        percents = np.array([round(100 * place.value, 1) for place in self.places])
        family, _, size = self.tiling.mask.partition(":")
        if family != "rectangle" or len(percents) < len(self.tiling.membership):
            return [percents.tolist()]
        columns = int(size.partition("x")[0])
        return list(percents.reshape(columns, -1).T.tolist())


def region_shapes(tiling: Tiling) -> list[shapely.Geometry]:
    mask = parse_mask(tiling.mask)
    return [mask.merged(tiles) for tiles in regions_of(tiling.membership)]


def _centre(shape: shapely.Geometry) -> np.ndarray:
    """Return a point well within a shape: its centroid, unless that is outside it, as in a ring."""
    if shape.contains(shape.centroid):
        return shapely.get_coordinates(shape.centroid)[0]
    return shapely.get_coordinates(shapely.maximum_inscribed_circle(shape, 0.002))[0]


@dataclass(frozen=True, eq=False)
class PlaceMap:
    """The cross-validated scores of the `whole` frame and of each of a tiling's regions, as `places`.

    `before` are the whole frame's with nothing ignored, if anything is.
    """

    evidence: Evidence
    tiling: Tiling
    whole: np.ndarray
    before: np.ndarray | None
    places: tuple[np.ndarray, ...]
    centres: np.ndarray

    def read(self, only: str | None = None) -> Reading:
        """Return the accuracies over all classes, or of the class `only` if it is one of them."""
        classes = self.evidence.classes
        column = classes.index(only) if only in classes else None
        judged = self.evidence.validation.judged
        whole = judged(self.whole, column)
        before = None if self.before is None else judged(self.before, column)
        places = tuple(judged(scores, column) for scores in self.places)
        only = None if column is None else only
        caption = self._caption(only, whole, before, places)
        return Reading(self.tiling, only, whole, before, places, self.centres, caption)

    def _caption(
        self, only: str | None, whole: Accuracy, before: Accuracy | None, places: Sequence[Accuracy]
    ) -> str:
        evidence = self.evidence
        task = f"“{only}” from the rest" if only else f"the classes{evidence.and_background} apart"
        frame = "What is not ignored" if before else "The whole frame"
        was = f" ({before.value:.0%} with nothing ignored)" if before else ""
        overall = (
            f"{frame} tells {task} {whole.value:.0%} of the time{was}, where chance is {whole.chance:.0%}."
        )

        best = max(range(len(places)), key=lambda place: places[place].value)
        if beats_chance(places[best], evidence):
            where = place_name(*self.centres[best])
            alone = f"The best place alone, at the {where}, reaches {places[best].value:.0%}."
        else:
            alone = "No place alone does clearly better than chance."
        some = None
        if len(evidence.tested) < len(evidence.samples):
            some = f"Measured on {len(evidence.tested):,} of {counted(len(evidence.samples), evidence.noun)}."
        return sentences(overall, alone, some)


def map_places(evidence: Evidence, tiling: Tiling = GRID, progress: Progress = QUIET) -> PlaceMap:
    """Learn the classes from the whole frame and from each of a tiling's regions, by cross-validation."""
    mask = parse_mask(tiling.mask)
    words = tested_words(evidence, mask, progress)
    everywhere = np.ones(len(mask), bool)

    def scores_of(tiles: np.ndarray, counts: TileWords = words) -> np.ndarray:
        return scores_from(counts.histograms(tiles), evidence)

    regions = [everywhere, *regions_of(tiling.membership)]
    whole, *places = parallel_map(scores_of, regions, progress, "Testing each place")
    before = None
    if evidence.unignored:
        before = scores_of(
            everywhere, tested_words(replace(evidence, words=evidence.unignored), mask, progress)
        )
    return PlaceMap(
        evidence, tiling, whole, before, tuple(places), np.array(list(map(_centre, region_shapes(tiling))))
    )
