"""What the tour works out to explain the methods on any data: a picture's words, and a histogram's split."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import LEAST_SHARE, Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.overview import mean_image
from tileviz.engine.analysis.tilings.region_words import cut_patch
from tileviz.engine.analysis.tilings.scoring import Comparison
from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.media import read_picture
from tileviz.engine.progress import QUIET, Progress

_PICTURE_PIXELS = 600_000
#: So many words are followed by colour, and so many are bars of a histogram.
_FOLLOWED = 6
_BARS = 60
_PATCHES_A_WORD = 4
#: The followed words are chosen among so many of the commonest, by so many patches of each.
_CANDIDATES = 160
_PATCHES_COMPARED = 16
#: Where the words lie is compared on a grid with this many cells a side.
_PLACES = 6
#: A frame with fewer words than this is too still to explain, so this many others are tried.
_FEWEST_POINTS = 40
_FRAMES_TRIED = 8
_CLASSES_AVERAGED = 4
_PICTURES_AVERAGED = 40
_CLASSES_SPLIT = 3
#: The split is shown on this many cells a side. Small cells are the noisiest, so smoothness does most.
_SPLIT_GRID = 32
#: The smoothness of each step of a split.
GAMMAS = (0.0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)


def cell_counts(codes: Codes, side: int, words: int) -> np.ndarray:
    """Return the word counts in a grid of this many cells a side, as (cells row by row, words)."""
    bins = codes.pixels(side, side) * words + codes.words
    return np.bincount(bins, codes.mass, minlength=side * side * words).reshape(-1, words)


@dataclass(frozen=True, eq=False)
class WordedPicture:
    """A picture's RGB `pixels` and its `codes`, from a vocabulary of this many `words`."""

    pixels: np.ndarray
    codes: Codes
    words: int

    def counts(self, side: int = 1) -> np.ndarray:
        return cell_counts(self.codes, side, self.words)

    def swapped(self) -> "WordedPicture":
        """Return the picture with its opposite quarters swapped. Each word moves with its quarter."""
        height, width, _ = self.pixels.shape
        pixels = np.roll(self.pixels, (height // 2, width // 2), axis=(0, 1))
        xy = self.codes.xy + np.uint16(POSITIONS // 2)  # The sum wraps around, as the pixels do.
        return WordedPicture(pixels, replace(self.codes, xy=xy), self.words)

    def likeness(self, other: "WordedPicture", side: int) -> float:
        """Return the share of the words that have a partner in the same cell of the other picture's grid."""
        own = self.counts(side)
        return float(np.minimum(own, other.counts(side)).sum() / own.sum())


class Wording(NamedTuple):
    """A picture as words. `patches` shows each of a few words, and `bars` are those of its histogram."""

    picture: WordedPicture
    patches: dict[int, list[np.ndarray]]
    bars: list[int]


def put_into_words(store: CodeStore, sample: Sample, frame: int, progress: Progress = QUIET) -> Wording:
    """Describe a picture, or a frame at which something moves, and choose words to follow."""
    frame, codes = _telling_frame(store, sample, frame, progress)
    kind = store.vocabulary.kind
    picture = WordedPicture(
        read_picture(sample, frame, _PICTURE_PIXELS, progress), codes, len(store.vocabulary)
    )
    [counts] = picture.counts()
    patches = _distinct_words(picture, kind.patch)
    followed = list(patches)
    # A far commoner word, such as that of flat patches, would flatten all the other bars.
    others = np.setdiff1d(np.flatnonzero((counts > 0) & (counts <= 2 * counts[followed].max())), followed)
    step = max(len(others) // (_BARS - len(followed)), 1)
    bars = others[::step][: _BARS - len(followed)].tolist()
    for place, word in enumerate(followed):  # Evenly apart, to leave room for their patches.
        bars.insert(round((place + 0.5) / len(followed) * (len(bars) + len(followed) - place)), word)
    return Wording(picture, patches, bars)


def _telling_frame(store: CodeStore, sample: Sample, frame: int, progress: Progress) -> tuple[int, Codes]:
    """Return the first of some frames that has enough words, with its codes."""
    middles = [(event.first + event.end) // 2 for event in sample.events]
    spread = np.linspace(0, (sample.frames or 1) - 1, _FRAMES_TRIED).astype(int).tolist()
    for number in dict.fromkeys([frame, *middles[:_FRAMES_TRIED], *spread]):
        codes = store.frame_codes(sample, number, progress)
        if len(codes) >= _FEWEST_POINTS:
            return number, codes
    raise UserError("Hardly anything moves in this picture, so it has too few words to show.")


def _distinct_words(picture: WordedPicture, patch_share: float) -> dict[int, list[np.ndarray]]:
    """Choose a few common words that look clear and lie apart, and return their most typical patches.

    A word looks clear if its mean patch has contrast, which takes patches that are both alike and not flat.
    """
    by_place = picture.counts(_PLACES).T
    counts = by_place.sum(axis=1)
    candidates = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _CANDIDATES)]
    positions = picture.codes.positions
    patches = []
    for word in candidates:
        places = np.unique(positions[picture.codes.words == word], axis=0)
        some = places[:: -(-len(places) // _PATCHES_COMPARED)]
        patches.append(np.array([cut_patch(picture.pixels, place, patch_share) for place in some]))
    means = [own.mean(axis=0) for own in patches]
    contrasts = np.array([mean.std(axis=(0, 1)).mean() for mean in means])
    merits = contrasts * np.sqrt(counts[candidates].clip(max=np.median(counts[candidates]))) + 1e-6

    shapes = by_place[candidates] / np.linalg.norm(by_place[candidates], axis=1, keepdims=True)
    chosen = {}
    for _ in range(min(_FOLLOWED, len(candidates))):
        best = int(merits.argmax())
        typical_first = np.argsort(np.abs(patches[best] - means[best]).mean(axis=(1, 2, 3)))
        chosen[int(candidates[best])] = list(patches[best][typical_first[:_PATCHES_A_WORD]])
        merits *= (1 - shapes @ shapes[best]).clip(0.01)
        merits[best] = -1
    return chosen


def class_means(comparison: Comparison, progress: Progress = QUIET) -> dict[str, np.ndarray]:
    """Return the mean image of each of the first few classes, or of the target and then others."""
    names = sorted(comparison.classes, key=lambda name: name != comparison.target)[:_CLASSES_AVERAGED]
    return {
        name: mean_image(stratified(comparison.members(name))[:_PICTURES_AVERAGED], progress)
        for name in names
    }


class Splitting(NamedTuple):
    """A picture's heatmaps at rising smoothness, as `steps`, and at the user's own as cells and outlines."""

    pixels: np.ndarray
    steps: list[Heatmap]
    cells: Heatmap
    outlined: Heatmap


def split_by_smoothness(
    plan: HeatmapPlan, sample: Sample, frame: int, progress: Progress = QUIET
) -> Splitting:
    """Decompose a picture into its few largest classes by the plain program, at each of `GAMMAS`.

    The steps end before the first at which a class vanishes.
    """
    frame, _ = _telling_frame(plan.model.store, sample, frame, progress)
    features = plan.model.features(sample, frame, progress, with_words=True, keep=True)
    plain = replace(plan.settings, method="lp", tiling=None, context=None, outline=False)

    def solved(**settings: object) -> Heatmap:
        varied = HeatmapPlan(plan.model, replace(plain, **settings), "live")  # type: ignore[arg-type]
        return varied.solve(
            sample, frame, varied.evidence(sample, features), features.guide, progress=progress
        )

    found = _largest(solved()) or _largest(solved(gamma=0.0))
    if not found:
        raise UserError("No class was found in this picture, so its whole histogram goes to the rest.")
    steps: list[Heatmap] = []
    for gamma in progress.track("Smoothing", GAMMAS):
        step = solved(classes=found, gamma=gamma, grid=_SPLIT_GRID)
        if steps and min(step.shares.values()) < LEAST_SHARE:
            break
        steps.append(step)
    pixels = read_picture(sample, frame, _PICTURE_PIXELS, progress)
    return Splitting(pixels, steps, solved(classes=found), solved(classes=found, outline=True))


def _largest(heatmap: Heatmap) -> tuple[str, ...]:
    largest_first = sorted(heatmap.classes, key=lambda name: -heatmap.shares[name])[:_CLASSES_SPLIT]
    return tuple(name for name in largest_first if heatmap.shares[name] >= LEAST_SHARE)
