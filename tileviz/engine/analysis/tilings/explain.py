"""Why tilings rank as they do."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.analysis.tilings.repeats import independent_groups
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, sort_tilings
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.price import default_lambda
from tileviz.engine.tiling.ranking import Entry, Ranking

#: The spatial pyramid's levels and the usual hand-made grids, as (columns, rows).
USUAL_GRIDS = {
    (1, 1): "Undivided",
    (2, 2): "2×2 grid",
    (4, 4): "4×4 grid",
    (1, 3): "3 bands",
    (3, 3): "3×3 grid",
    (3, 1): "3 columns",
}
PYRAMID = ((1, 1), (2, 2), (4, 4))

#: Stability sets each size's leader against this many rivals, on this many resampled training sets.
_RIVALS = 40
RESAMPLES = 20
_MOST_REGIONS = 32

_TELLING_WORDS = 6
_PATCHES_A_WORD = 4
_PATCH_PIXELS = 48
_PICTURES_SEARCHED = 40


class ClassBest(NamedTuple):
    """A class's best tiling against the rest, under its own `lam`, and its gain over the undivided frame."""

    name: str
    entry: Entry
    gain: float
    lam: float
    samples: int


def best_by_class(ranked: RankedMask, lam: float | None, progress: Progress = QUIET) -> list[ClassBest]:
    """Find each class's best tiling. Those found so far go out as partial results."""
    comparison = ranked.comparison
    found: list[ClassBest] = []
    for label, name in enumerate(comparison.classes):
        step = progress.step("Ranking for each class", label, len(comparison.classes))
        scorer = ranked.scorer.for_class(label)
        tilings = sort_tilings(scorer, ranked.mask, ranked.tilings.listing, lam, step)
        best = tilings.best()
        price = default_lambda(best, scorer) if lam is None else lam
        entry = Ranking(tilings, price)[0]
        gain = best[entry.regions] - best[1]
        found.append(ClassBest(name, entry, gain, price, len(comparison.members(name))))
        progress.partial(list(found))
    return found


def usual_gains(comparison: Comparison, progress: Progress = QUIET) -> dict[tuple[int, int], float]:
    """Return what each of `USUAL_GRIDS` gains over the undivided frame, whatever the mask."""
    mask = parse_mask("rectangle:12x12")  # All of them are tilings of it.
    scorer = comparison.scorer_on(mask, progress)
    divergences = {shape: scorer.of_tiling(mask.as_grid(*shape) or (), mask.areas) for shape in USUAL_GRIDS}
    undivided = divergences[1, 1]
    return {shape: divergence - undivided for shape, divergence in divergences.items()}


def stability(ranked: RankedMask, progress: Progress = QUIET) -> dict[int, float]:
    """Return, for each size, the share of resampled training sets on which its leader beats its rivals."""
    listing = ranked.tilings.listing
    # For each number of regions, the leader and then its closest rivals.
    contests = {
        size: listing.groups[size][best_first[:_RIVALS]]
        for size, best_first in ranked.tilings.rows.items()
        if size <= _MOST_REGIONS
    }
    used_regions = np.unique(np.concatenate([tilings.ravel() for tilings in contests.values()]))
    groups = independent_groups(ranked.comparison, progress)
    scorers = ranked.comparison.altered_scorers(listing.mask, groups, RESAMPLES, progress, resample=True)

    wins: Counter[int] = Counter()
    for scorer in progress.track("Resampling", scorers):
        by_region = np.zeros(len(listing.regions))
        by_region[used_regions] = scorer(listing.regions[used_regions], progress.silent())
        for size, tilings in contests.items():
            winner = scorer.fitness.over_tilings(by_region, listing.areas, tilings).argmax()
            if winner == 0:
                wins[size] += 1
    return {size: wins[size] / RESAMPLES for size in contests}


class TellingWord(NamedTuple):
    """A word that is `ratio` times as common in the class as in the rest, with RGB patches of it."""

    word: int
    ratio: float
    patches: list[np.ndarray]


@dataclass(frozen=True, eq=False)
class RegionStory:
    """The word distributions of class `name` and of the rest within one region."""

    name: str
    divergence: float
    own: np.ndarray
    rest: np.ndarray
    telling: list[TellingWord]


def explain_region(
    ranked: RankedMask, membership: tuple[int, ...], tile: int, name: str | None, progress: Progress = QUIET
) -> RegionStory:
    """Explain the region that holds `tile`, for the class `name` or else the most distinct one there."""
    classes = ranked.comparison.classes
    region = regions_of(membership)[membership[tile]]
    [divergences] = ranked.scorer.by_class(region[None])
    label = classes.index(name) if name in classes else int(divergences.argmax())
    own, rest = ranked.scorer.distributions(region, label)
    story = RegionStory(classes[label], float(divergences[label]), own, rest, [])
    progress.partial(story)

    words = _telling_words(own, rest)
    patches = _find_patches(ranked, classes[label], region, words, progress)
    telling = [TellingWord(word, float(own[word] / rest[word]), patches[word]) for word in words]
    return replace(story, telling=telling)


def _telling_words(own: np.ndarray, rest: np.ndarray) -> list[int]:
    """Return the words that add most to the divergence, of those that are commoner in the class."""
    middle = (own + rest) / 2
    contributions = own * np.log(own / middle) + rest * np.log(rest / middle)
    contributions[own <= rest] = 0
    strongest = np.argsort(-contributions)[:_TELLING_WORDS].tolist()
    return [word for word in strongest if contributions[word] > 0]


def _find_patches(
    ranked: RankedMask, name: str, region: np.ndarray, words: list[int], progress: Progress
) -> dict[int, list[np.ndarray]]:
    """Cut out each word as it appears within the region, at most once from each of the class's pictures."""
    store = ranked.comparison.encoded.store
    kind = store.vocabulary.kind
    raster = ranked.mask.raster
    patches: dict[int, list[np.ndarray]] = {word: [] for word in words}
    samples = stratified(ranked.comparison.members(name))[:_PICTURES_SEARCHED]

    for sample in progress.track("Finding patches", samples):
        wanted = [word for word in words if len(patches[word]) < _PATCHES_A_WORD]
        if not wanted:
            break
        frame = middle_frame(sample)
        codes = store.frame_codes(sample, frame, progress)
        tiles = raster.ravel()[codes.pixels(*raster.shape)]
        inside = codes.only(region[tiles] & np.isin(codes.words, wanted))
        if not len(inside):
            continue
        picture = read_picture(sample, frame, kind.max_pixels, progress)
        for word in np.unique(inside.words).tolist():
            places = inside.positions[inside.words == word]
            patches[word].append(_cut_patch(picture, places[len(places) // 2], kind.patch))
    return patches


def _cut_patch(picture: np.ndarray, position: np.ndarray, share: float) -> np.ndarray:
    """Cut a square around a position in the unit square. Its side is `share` of the picture's mean side."""
    height, width = picture.shape[:2]
    side = max(round(share * (height * width) ** 0.5), 4)
    centre = position * (width, height)
    patch = cv2.getRectSubPix(picture, (side, side), tuple(centre.tolist()))
    return cv2.resize(patch, (_PATCH_PIXELS, _PATCH_PIXELS), interpolation=cv2.INTER_CUBIC)
