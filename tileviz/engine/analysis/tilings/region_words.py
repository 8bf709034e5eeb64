"""What tells a class apart within one region: its words, as real patches, and the pictures that have them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask

TELLING_WORDS = 6
PATCHES_A_WORD = 4
_PATCH_PIXELS = 48
_EXAMPLE_PIXELS = 1_000_000
#: Words are looked for in at most this many of the class's samples.
_SAMPLES_SEARCHED = 500
#: A window may have a word that its middle frame lacks, so this many are tried for each word's patches.
_SAMPLES_TRIED = 12


class Sighting(NamedTuple):
    """A sample that has a word within the region, at these `positions`, (points, 2), in the unit square."""

    sample: Sample
    positions: np.ndarray


class TellingWord(NamedTuple):
    """A word that is `ratio` times as common in the class as in the rest, with RGB patches of it.

    `sightings` begin with the sample of each patch in turn. Otherwise those with most of the word are first.
    """

    word: int
    ratio: float
    patches: list[np.ndarray]
    sightings: list[Sighting]


@dataclass(frozen=True, eq=False)
class RegionWords:
    """The word distributions of class `name` and of the rest within one `region` of a tiling.

    `shares` are each region's part in the class's divergence from the rest, and add up to 1. `telling` has
    the greatest ratio first. Its words were looked for in the class's `examples`, of which those with most of
    them are first. `example_pixels` are the RGB picture of the very first.
    """

    name: str
    mask: Mask
    membership: tuple[int, ...]
    softness: float
    region: int
    divergence: float
    shares: np.ndarray
    own: np.ndarray
    rest: np.ndarray
    telling: list[TellingWord]
    examples: list[Sample]
    example_pixels: np.ndarray

    @property
    def searched(self) -> int:
        return len(self.examples)

    def places_in(self, sample: Sample, words: Sequence[TellingWord]) -> np.ndarray:
        """Return where a sample has these words within the region, as (points, 2) in the unit square."""
        found = [places for word in words for seen, places in word.sightings if seen.id == sample.id]
        return np.concatenate([np.empty((0, 2)), *found])


def most_distinct_class(ranked: RankedMask, membership: tuple[int, ...], among: Sequence[str]) -> str:
    """Return the class that stands out most in any region, `among` these or else among all."""
    classes = ranked.comparison.classes
    names = [name for name in classes if name in among] or classes
    divergences = ranked.scorer.by_class(regions_of(membership), [classes.index(name) for name in names])
    return names[int(divergences.max(axis=0).argmax())]


def most_telling_tile(ranked: RankedMask, membership: tuple[int, ...], name: str | None) -> int:
    """Return the first tile of the region with the largest part in how class `name`, or else all, differ."""
    classes = ranked.comparison.classes
    scorer = ranked.scorer.for_class(classes.index(name)) if name in classes else ranked.scorer
    regions = regions_of(membership)
    return membership.index(int(_shares(ranked, regions, scorer(regions)).argmax()))


def explain_region(
    ranked: RankedMask, membership: tuple[int, ...], tile: int, name: str | None, progress: Progress = QUIET
) -> RegionWords:
    """Explain the region that holds `tile`, for the class `name` or else the most distinct one there."""
    classes = ranked.comparison.classes
    regions = regions_of(membership)
    number = membership[tile]
    region = regions[number]
    divergences = ranked.scorer.by_class(regions)
    label = classes.index(name) if name in classes else int(divergences[number].argmax())
    own, rest = ranked.scorer.distributions(region, label)

    words = _telling_words(own, rest)
    words.sort(key=lambda word: rest[word] / own[word])
    samples = stratified(ranked.comparison.members(classes[label]))[:_SAMPLES_SEARCHED]
    sightings = _find_sightings(ranked, samples, region, words, progress)
    telling = []
    for word in progress.track("Finding patches", words):
        patches, in_order = _find_patches(ranked, region, word, sightings[word], progress)
        telling.append(TellingWord(word, float(own[word] / rest[word]), patches, in_order))
    examples = _richest_first(samples, telling)
    return RegionWords(
        name=classes[label],
        mask=ranked.mask,
        membership=membership,
        softness=ranked.comparison.softness,
        region=number,
        divergence=float(divergences[number, label]),
        shares=_shares(ranked, regions, divergences[:, label]),
        own=own,
        rest=rest,
        telling=telling,
        examples=examples,
        example_pixels=read_picture(examples[0], middle_frame(examples[0]), _EXAMPLE_PIXELS, progress),
    )


def _shares(ranked: RankedMask, regions: np.ndarray, divergences: np.ndarray) -> np.ndarray:
    """Return each region's part in the sum of their divergences, weighted as the fitness weights them."""
    parts = divergences * (regions @ ranked.mask.areas) if ranked.scorer.fitness.by_area else divergences
    return parts / parts.sum() if parts.any() else np.full(len(parts), 1 / len(parts))


def _richest_first(samples: list[Sample], telling: list[TellingWord]) -> list[Sample]:
    """Sort samples by how many of the telling words they have, and then by how often."""
    kinds: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for word in telling:
        for sample, positions in word.sightings:
            kinds[sample.id] += 1
            counts[sample.id] += len(positions)
    return sorted(samples, key=lambda sample: (-kinds[sample.id], -counts[sample.id]))


def _telling_words(own: np.ndarray, rest: np.ndarray) -> list[int]:
    """Return the words that add most to the divergence, of those that are commoner in the class."""
    middle = (own + rest) / 2
    contributions = own * np.log(own / middle) + rest * np.log(rest / middle)
    contributions[own <= rest] = 0
    strongest = np.argsort(-contributions)[:TELLING_WORDS].tolist()
    return [word for word in strongest if contributions[word] > 0]


def _within(ranked: RankedMask, region: np.ndarray, words: list[int], codes: Codes) -> Codes:
    """Return the entries of these words that lie in the region."""
    wanted = codes.only(np.isin(codes.words, words))
    raster = ranked.mask.raster
    return wanted.only(region[raster.ravel()[wanted.pixels(*raster.shape)]])


def _find_sightings(
    ranked: RankedMask, samples: list[Sample], region: np.ndarray, words: list[int], progress: Progress
) -> dict[int, list[Sighting]]:
    """Return, for each word, the samples that have it within the region, from the one with most of it."""
    found: dict[int, list[Sighting]] = {word: [] for word in words}
    for sample, codes in ranked.comparison.encoded.read(samples, "Finding pictures", progress):
        inside = _within(ranked, region, words, codes)
        for word in np.unique(inside.words).tolist():
            found[word].append(Sighting(sample, inside.positions[inside.words == word]))
    for sightings in found.values():
        sightings.sort(key=lambda sighting: -len(sighting.positions))
    return found


def _find_patches(
    ranked: RankedMask, region: np.ndarray, word: int, sightings: list[Sighting], progress: Progress
) -> tuple[list[np.ndarray], list[Sighting]]:
    """Cut a word out of the first few samples. Return the patches, and the sightings with theirs first."""
    store = ranked.comparison.encoded.store
    kind = store.vocabulary.kind
    patches: list[np.ndarray] = []
    sources = set()
    for sample, _ in sightings[:_SAMPLES_TRIED]:
        if len(patches) == PATCHES_A_WORD:
            break
        frame = middle_frame(sample)
        places = _within(ranked, region, [word], store.frame_codes(sample, frame, progress)).positions
        if len(places):
            picture = read_picture(sample, frame, kind.max_pixels, progress)
            patches.append(cut_patch(picture, places[len(places) // 2], kind.patch))
            sources.add(sample.id)
    return patches, sorted(sightings, key=lambda sighting: sighting.sample.id not in sources)


def cut_patch(picture: np.ndarray, position: np.ndarray, share: float) -> np.ndarray:
    """Cut a square around a position in the unit square. Its side is `share` of the picture's mean side."""
    height, width = picture.shape[:2]
    side = max(round(share * (height * width) ** 0.5), 4)
    centre = position * (width, height)
    patch = cv2.getRectSubPix(picture, (side, side), tuple(centre.tolist()))
    return cv2.resize(patch, (_PATCH_PIXELS, _PATCH_PIXELS), interpolation=cv2.INTER_CUBIC)
