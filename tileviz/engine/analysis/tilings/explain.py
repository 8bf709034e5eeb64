"""Why tilings rank as they do."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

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
RESAMPLES = 20
_RIVALS = 40
_TELLING, _PATCHES, _PATCH = 6, 4, 48
_LOOKED_THROUGH = 40


class ClassBest(NamedTuple):
    """A class's best tiling against the rest, under its own `lam`, and its gain over the undivided frame."""

    name: str
    entry: Entry
    gain: float
    lam: float
    samples: int


def best_by_class(ranked: RankedMask, lam: float | None, progress: Progress = QUIET) -> list[ClassBest]:
    """Each class found so far goes out as a partial result."""
    listing, question, found = ranked.tilings.listing, ranked.question, list[ClassBest]()
    for label, name in enumerate(question.classes):
        step = progress.step("Ranking for each class", label, len(question.classes))
        scorer = ranked.scorer.for_class(label)
        tilings = sort_tilings(scorer, listing.mask, listing, lam, step)
        best = tilings.best()
        price = default_lambda(best, scorer) if lam is None else lam
        entry = Ranking(tilings, price)[0]
        found.append(
            ClassBest(name, entry, best[entry.regions] - best[1], price, len(question.members(name)))
        )
        progress.partial(list(found))
    return found


def usual_gains(question: Comparison, progress: Progress = QUIET) -> dict[tuple[int, int], float]:
    """What each of `USUAL_GRIDS` gains over the undivided frame, whatever the mask."""
    mask = parse_mask("rectangle:12x12")  # All of them are tilings of it.
    [scorer] = question.scorers(mask, progress)
    values = {shape: scorer.of_tiling(mask.as_grid(*shape) or (), mask.areas) for shape in USUAL_GRIDS}
    return {shape: value - values[1, 1] for shape, value in values.items()}


def stability(ranked: RankedMask, progress: Progress = QUIET) -> dict[int, float]:
    """For each size, the share of resampled training sets on which its leader beats its closest rivals."""
    tilings, listing = ranked.tilings, ranked.tilings.listing
    rivals = {k: listing.groups[k][rows[:_RIVALS]] for k, rows in tilings.rows.items() if k <= 32}
    used = np.unique(np.concatenate([group.ravel() for group in rivals.values()]))
    wins: Counter[int] = Counter()
    for scorer in progress.track(
        "Resampling", ranked.question.scorers(listing.mask, progress, RESAMPLES, resample=True)
    ):
        table = np.zeros(len(listing.regions))
        table[used] = scorer(listing.regions[used], progress.silent())
        wins.update(
            k
            for k, group in rivals.items()
            if scorer.fitness.over_tilings(table, listing.areas, group).argmax() == 0
        )
    return {k: wins[k] / RESAMPLES for k in rivals}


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
    """For the region that holds `tile`, and the class `name`, or else the one that stands out most there."""
    classes, region = ranked.question.classes, regions_of(membership)[membership[tile]]
    [divergences] = ranked.scorer.by_class(region[None])
    label = classes.index(name) if name in classes else int(divergences.argmax())
    p, q = ranked.scorer.distributions(region, label)
    parts = (p * np.log(2 * p / (p + q)) + q * np.log(2 * q / (p + q))) * (p > q)
    words = [word for word in np.argsort(-parts)[:_TELLING].tolist() if parts[word] > 0]
    story = RegionStory(classes[label], float(divergences[label]), p, q, [])
    progress.partial(story)
    patches = _patches(ranked, classes[label], region, words, progress)
    return replace(
        story, telling=[TellingWord(word, float(p[word] / q[word]), patches[word]) for word in words]
    )


def _patches(
    ranked: RankedMask, name: str, region: np.ndarray, words: list[int], progress: Progress
) -> dict[int, list[np.ndarray]]:
    """Each word as it appears within the region, at most once from each of the class's pictures."""
    store, raster = ranked.question.encoded.store, ranked.mask.raster
    kind = store.vocabulary.kind
    found: dict[int, list[np.ndarray]] = defaultdict(list)
    for sample in progress.track(
        "Finding patches", stratified(ranked.question.members(name))[:_LOOKED_THROUGH]
    ):
        wanted = [word for word in words if len(found[word]) < _PATCHES]
        if not wanted:
            break
        frame = middle_frame(sample)
        codes = store.frame_codes(sample, frame, progress)
        inside, picture = region[raster.ravel()[codes.pixels(*raster.shape)]], None
        for word in wanted:
            if len(points := np.flatnonzero(inside & (codes.words == word))):
                picture = (
                    read_picture(sample, frame, kind.max_pixels, progress) if picture is None else picture
                )
                side = max(round(kind.patch * (picture.shape[0] * picture.shape[1]) ** 0.5), 4)
                centre = codes.positions[points[len(points) // 2]] * picture.shape[1::-1]
                patch = cv2.getRectSubPix(picture, (side, side), tuple(centre.tolist()))
                found[word].append(cv2.resize(patch, (_PATCH, _PATCH), interpolation=cv2.INTER_CUBIC))
    return found
