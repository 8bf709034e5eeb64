"""What the tour works out to explain the methods: words, masks, fitness, a histogram's split, an audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tileviz.engine.analysis.audit.accuracy_map import Reading
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.audit.run import run_audit
from tileviz.engine.analysis.heatmaps.find import learn
from tileviz.engine.analysis.heatmaps.heatmap import LEAST_SHARE, Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.region_words import RegionWords, cut_patch, explain_region
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.dataset.codes import POSITIONS, Codes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import Recipe
from tileviz.engine.tiling.counting import Count, count_tilings
from tileviz.engine.tiling.families import FAMILIES, mask_name, parse_mask
from tileviz.engine.tiling.mask import Mask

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
_CLASSES_SHOWN = 4
_CLASSES_SPLIT = 3
#: The split is shown on this many cells a side. Small cells are the noisiest, so smoothness does most.
_SPLIT_GRID = 32
#: The smoothness of each step of a split.
GAMMAS = (0.0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
#: The coverage of each step of another.
COVERAGES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7)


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


def class_examples(samples: Sequence[Sample], progress: Progress = QUIET) -> dict[str, np.ndarray]:
    """Return an RGB picture of each of the first few classes. It is held out, if any of its class is."""
    examples: dict[str, Sample] = {}
    for sample in sorted(samples, key=lambda sample: not sample.held_out):
        if sample.labels:
            examples.setdefault(sample.labels[0], sample)
    return {
        name: read_picture(sample, middle_frame(sample), _PICTURE_PIXELS, progress)
        for name, sample in list(examples.items())[:_CLASSES_SHOWN]
    }


def counted_masks(progress: Progress = QUIET) -> dict[Mask, Count]:
    """Return the usual mask of each family, with its number of tilings."""
    masks = [parse_mask(mask_name(name, family.default)) for name, family in FAMILIES.items()]
    return {mask: count_tilings(mask, progress=progress) for mask in masks}


class Scored(NamedTuple):
    """A tiling with the two terms of its fitness: its regions' mean divergence, and their price."""

    membership: tuple[int, ...]
    divergence: float
    price: float

    @property
    def regions(self) -> int:
        return max(self.membership) + 1


class Scoring(NamedTuple):
    """How a division is scored: its largest `region`, and the `tilings` from coarse to fine.

    Those are the undivided frame, the division itself, and the tiling with each tile for a region.
    """

    region: RegionWords
    tilings: list[Scored]

    @property
    def divergence(self) -> float:
        """The Jensen-Shannon divergence of the region's two distributions, in nats."""
        own, rest = self.region.own, self.region.rest
        middle = (own + rest) / 2
        return float(own @ np.log(own / middle) + rest @ np.log(rest / middle)) / 2


def explain_scoring(
    ranked: RankedMask, membership: tuple[int, ...], lam: float, name: str | None, progress: Progress = QUIET
) -> Scoring:
    """Explain a division, and its largest region for the class `name` or else the most distinct one there."""
    mask = ranked.mask
    tile = membership.index(int(np.bincount(membership, mask.areas).argmax()))
    memberships = dict.fromkeys([(0,) * len(mask), membership, tuple(range(len(mask)))])
    tilings = [
        Scored(each, ranked.scorer.of_tiling(each, mask.areas), lam * (max(each) + 1)) for each in memberships
    ]
    return Scoring(explain_region(ranked, membership, tile, name, progress), tilings)


class Splitting(NamedTuple):
    """A picture's cells as they are `solved`, and as they are `smoothed` and `covered` step by step.

    `covered`, `cells` and `outlined` are always by the user's own model.
    """

    pixels: np.ndarray
    solved: Heatmap
    smoothed: list[Heatmap]
    covered: list[Heatmap]
    cells: Heatmap
    outlined: Heatmap


def paper_plan(inputs: Inputs, progress: Progress = QUIET) -> HeatmapPlan:
    """Learn the paper's classifier, which scores each cell by its own words alone."""
    settings = replace(inputs.heatmap, recipe=Recipe("svm", raw=True, scale="coarse"))
    training, _ = learn(replace(inputs, heatmap=settings), progress)
    return HeatmapPlan(training.model, settings)


def split_in_steps(
    plan: HeatmapPlan, stepped: HeatmapPlan, sample: Sample, frame: int, progress: Progress = QUIET
) -> Splitting:
    """Decompose a picture into its few largest classes: by `plan` at `COVERAGES`, by `stepped` at `GAMMAS`.

    The steps of smoothness end before the first at which a class vanishes.
    """
    frame, _ = _telling_frame(plan.model.store, sample, frame, progress)
    own = _solver(plan, sample, frame, progress)
    found = _largest(own()) or _largest(own(gamma=0.0))
    if not found:
        raise UserError("No class was found in this picture, so its whole histogram goes to the rest.")
    solve = partial(own if stepped is plan else _solver(stepped, sample, frame, progress), classes=found)
    smoothed: list[Heatmap] = []
    for gamma in progress.track("Smoothing", GAMMAS):
        step = solve(gamma=gamma, coverage=0.0)
        if smoothed and not all((weights > 0.5).any() for weights in step.weights.values()):
            break
        smoothed.append(step)
    covered = [own(classes=found, coverage=coverage) for coverage in progress.track("Covering", COVERAGES)]
    cells = own(classes=found)
    # The user's smoothness suits only the scale of their own model's scores.
    solved = cells if stepped is plan else smoothed[-1]
    pixels = read_picture(sample, frame, _PICTURE_PIXELS, progress)
    return Splitting(pixels, solved, smoothed, covered, cells, own(classes=found, outline=True))


def _solver(plan: HeatmapPlan, sample: Sample, frame: int, progress: Progress) -> Callable[..., Heatmap]:
    """Return a function that solves a picture's plain program, with any settings changed."""
    features = plan.model.features(sample, frame, progress, with_words=True, keep=True)
    plain = replace(plan.settings, method="lp", grid=_SPLIT_GRID, tiling=None, context=None, outline=False)

    def solve(**settings: Any) -> Heatmap:
        varied = HeatmapPlan(plan.model, replace(plain, **settings), "live")
        evidence = varied.evidence(sample, features)
        return varied.solve(sample, frame, evidence, features.guide, progress=progress)

    return solve


def _largest(heatmap: Heatmap) -> tuple[str, ...]:
    largest_first = sorted(heatmap.classes, key=lambda name: -heatmap.shares[name])[:_CLASSES_SPLIT]
    return tuple(name for name in largest_first if heatmap.shares[name] >= LEAST_SHARE)


class Shortcut(NamedTuple):
    """An audit's most serious `finding` and its map, with RGB pictures that are `marked` and `clean`."""

    finding: Finding
    reading: Reading
    marked: np.ndarray
    clean: np.ndarray
    clean_label: str


def find_shortcut(inputs: Inputs, progress: Progress = QUIET) -> Shortcut:
    """Audit pictures that are known to have a mark in one class."""
    result = run_audit(inputs, progress=progress)
    assert result.reading
    finding = result.inspection.findings[0]
    marked = inputs.dataset.by_id[finding.pictures[0]]
    clean = next(sample for sample in inputs.dataset.samples if sample.labels != marked.labels)
    with_mark, without = (read_picture(sample, 0, _PICTURE_PIXELS, progress) for sample in (marked, clean))
    return Shortcut(finding, result.reading, with_mark, without, clean.labels[0])
