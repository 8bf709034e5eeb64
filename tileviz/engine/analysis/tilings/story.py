"""What tells a class apart within one region: its words, as real patches, and the pictures that have them."""

from dataclasses import dataclass, replace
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

_TELLING_WORDS = 6
_PATCHES_A_WORD = 4
_PATCH_PIXELS = 48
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
class RegionStory:
    """The word distributions of class `name` and of the rest within one region.

    `telling` has the greatest ratio first. Its words were looked for in `searched` of the class's samples.
    """

    name: str
    divergence: float
    own: np.ndarray
    rest: np.ndarray
    telling: list[TellingWord]
    searched: int = 0


def most_telling_tile(ranked: RankedMask, membership: tuple[int, ...], name: str | None) -> int:
    """Return the first tile of the region in which the class `name`, or else any class, stands out most."""
    classes = ranked.comparison.classes
    scorer = ranked.scorer.for_class(classes.index(name)) if name in classes else ranked.scorer
    return membership.index(int(scorer(regions_of(membership)).argmax()))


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
    words.sort(key=lambda word: rest[word] / own[word])
    samples = stratified(ranked.comparison.members(story.name))[:_SAMPLES_SEARCHED]
    sightings = _find_sightings(ranked, samples, region, words, progress)
    telling = []
    for word in progress.track("Finding patches", words):
        patches, in_order = _find_patches(ranked, region, word, sightings[word], progress)
        telling.append(TellingWord(word, float(own[word] / rest[word]), patches, in_order))
    return replace(story, telling=telling, searched=len(samples))


def _telling_words(own: np.ndarray, rest: np.ndarray) -> list[int]:
    """Return the words that add most to the divergence, of those that are commoner in the class."""
    middle = (own + rest) / 2
    contributions = own * np.log(own / middle) + rest * np.log(rest / middle)
    contributions[own <= rest] = 0
    strongest = np.argsort(-contributions)[:_TELLING_WORDS].tolist()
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
        if len(patches) == _PATCHES_A_WORD:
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
