"""Fixed grids and the pyramid against learned and fused tilings (the tiling paper's Tables 2 and 3)."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.explain import USUAL_GRIDS
from tileviz.engine.analysis.tilings.pooler import Pooler
from tileviz.engine.analysis.tilings.scoring import listing_or_none, rank_mask
from tileviz.engine.analysis.tilings.softness import training_folds
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.evaluation.selection import choose_fusion, histogram_kernel
from tileviz.engine.progress import Progress
from tileviz.engine.studies.report import Outcome
from tileviz.engine.studies.trial import Trial
from tileviz.engine.tiling.drawing import PREFIX
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.wording import counted

# The report's sections.
FIXED = "Fixed grids"
PYRAMID = "Spatial pyramid"
LEARNED = "Learned tilings"
OWN = "Yours, perhaps chosen with the test samples in view"
FUSED = "Fused tilings"

#: Tilings are also learned on these masks, beside the user's own.
MASKS = ("rectangle:4x4", "rectangle:3x3", "diamond:3x3", "hexagon:2", "ellipse:4")
#: A learned tiling should be much smaller than the pyramid, which has three times this many regions.
_MOST_REGIONS = 7
#: Each mask offers its fittest tiling within that limit, and its fittest with these numbers of regions.
_CANDIDATE_SIZES = (4, _MOST_REGIONS)
_MAX_FUSED = 4
#: This many learned tilings are also reported on their own.
_MAX_SINGLES = 3
#: Cross-validation takes at most this many of the training samples.
_MAX_DEVELOPMENT_SAMPLES = 1500

_WHOLE_FRAME = (1, 1)
#: The grid of each level of the pyramid.
_PYRAMID_GRIDS = (_WHOLE_FRAME, (2, 2), (4, 4), (8, 8))
#: What papers call "the spatial pyramid" ends at this level.
_USUAL_LEVEL = 2


class ChosenTilings(NamedTuple):
    """The tilings that were learned from a split's training samples.

    `fittest` is the top of the user's mask. `best` are the divided tilings that did best in
    cross-validation, with the very best first. `to_fuse` are in the order in which they join, and the
    fusion is of the first `fused` of them.
    """

    fittest: Tiling
    best: list[Tiling]
    to_fuse: list[Tiling]
    fused: int


class _Single(NamedTuple):
    """A row of the report that tests one tiling on its own."""

    name: str
    title: str
    section: str
    tiling: Tiling


def compare_tilings(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    """Test the fixed grids and the pyramid, then the learned tilings and the user's own, then the fusions."""
    whole_frame = yield from _test_fixed_grids(trial, progress)
    softness = trial.softness(progress)
    pooled = trial.pooler(softness)
    if softness:
        yield from _with_softness(_test_soft_pyramid(trial, pooled, whole_frame, progress), softness)
    chosen = choose_tilings(trial, softness, progress)
    yield from _with_softness(_test_learned(trial, chosen, pooled, progress), softness)


def _with_softness(outcomes: Iterator[Outcome], softness: float) -> Iterator[Outcome]:
    return (replace(outcome, places={**outcome.places, "softness": softness}) for outcome in outcomes)


def _test_learned(
    trial: Trial, chosen: ChosenTilings, pooled: Pooler, progress: Progress
) -> Iterator[Outcome]:
    singles = [*_learned_singles(chosen), *_own_singles(trial.inputs)]
    needed = {*chosen.to_fuse, *(single.tiling for single in singles)}
    mask_by_mask = sorted(needed, key=lambda tiling: (tiling.mask, tiling.membership))
    to_fuse = {}
    for tiling in progress.track("Testing the learned tilings", mask_by_mask):
        embedding = trial.machine.embed(pooled(tiling, progress), progress)
        if tiling in chosen.to_fuse:
            to_fuse[tiling] = embedding
        yield from _test_singles(trial, singles, tiling, embedding, progress)
    yield from _test_fusions(trial, chosen, to_fuse, progress)


def about(outcome: Outcome) -> str:
    """Say in a few words what a row tests."""
    regions = counted(outcome.regions, "region")
    kind, _, _ = outcome.name.partition("-")
    side = 2 ** (len(outcome.tilings) - 1)
    phrases = {
        "bow": "one histogram, no layout",
        "grid": "one histogram a region",
        "spm": f"all grids up to {side}×{side}",
        "best": "first in cross-validation",
        "tiling": "next in cross-validation",
        "fittest": "what Tilings ranks first",
        "selected": f"as chosen in Tilings, {regions}",
        "drawn": f"your mask as drawn, {regions}",
        "starred": f"as you starred it, {regions}",
        "fused": "the best tilings together",
    }
    if outcome.name.endswith("-soft"):
        return "with soft edges"
    return phrases.get(kind, "")


def choose_tilings(trial: Trial, softness: float, progress: Progress) -> ChosenTilings:
    """Learn tilings from the training samples.

    Fitness narrows millions of tilings down to about fifteen, and cross-validation chooses among those.
    """
    candidates = _candidates(trial, softness, progress)
    samples = stratified(trial.train)[:_MAX_DEVELOPMENT_SAMPLES]
    pooled = Pooler(trial.encoded, samples, softness)
    kernels = [
        histogram_kernel(pooled(tiling, progress), progress)
        for tiling in progress.track("Trying tilings", candidates)
    ]
    fusion = choose_fusion(kernels, trial.truth(samples), training_folds(samples), _MAX_FUSED, progress)
    by_merit = [candidates[number] for number in fusion.order]
    best = [tiling for tiling in by_merit if _is_divided(tiling)][:_MAX_SINGLES]
    return ChosenTilings(candidates[0], best, to_fuse=by_merit[:_MAX_FUSED], fused=fusion.length)


def _candidates(trial: Trial, softness: float, progress: Progress) -> list[Tiling]:
    """Return the tilings worth trying. The first is the fittest of the user's mask, whatever its size."""
    settings = trial.inputs.tiling
    comparison = trial.comparison(trial.inputs.fitness, softness)
    masks = [parse_mask(name) for name in dict.fromkeys([*settings.masks, *MASKS])]
    offered: list[Tiling] = []
    for place, mask in enumerate(masks):
        step = progress.step("Ranking tilings", place, len(masks))
        ranked = rank_mask(comparison, mask, listing_or_none(mask, step), settings.lam, step)
        leaders = ranked.ranking(settings.lam).leaders()
        if not offered:
            offered.append(leaders[0].tiling)
        fittest_small, *small = (entry for entry in leaders if entry.regions <= _MOST_REGIONS)
        offered.append(fittest_small.tiling)
        offered += [entry.tiling for entry in small if entry.regions in _CANDIDATE_SIZES]
    fittest, *others = offered
    # Any mask may offer the undivided frame under its own name, and one such candidate is enough.
    divided = [tiling for tiling in others if _is_divided(tiling)]
    return list(dict.fromkeys([fittest, *divided, _grid_tiling(_WHOLE_FRAME)]))


def _is_divided(tiling: Tiling) -> bool:
    return any(tiling.membership)


def _grid_tiling(shape: tuple[int, int]) -> Tiling:
    columns, rows = shape
    return parse_tiling(f"rectangle:{columns}x{rows}", None)


def _test_fixed_grids(trial: Trial, progress: Progress) -> Generator[Outcome, None, np.ndarray]:
    """Test the usual grids and each level of the pyramid, with hard edges as published.

    Returns the whole frame's embedding, which has no edges to soften.
    """
    pooled = trial.pooler(HARD)
    pyramid = whole_frame = np.empty(0)
    shapes = list(dict.fromkeys([*_PYRAMID_GRIDS, *USUAL_GRIDS]))
    for shape in progress.track("Testing the fixed grids", shapes):
        # Each is a tiling of one of two fine masks, so that the words are read only twice in all.
        mask = parse_mask("rectangle:8x8" if shape in _PYRAMID_GRIDS else "rectangle:3x3")
        embedding = trial.machine.embed(pooled(_as_tiling_of(mask, shape), progress), progress)
        tilings = (_grid_tiling(shape),)
        if shape == _WHOLE_FRAME:
            yield Outcome(
                "bow", "Whole frame", FIXED, trial.tested(embedding, progress), tilings, {"level": 0}
            )
            pyramid = whole_frame = embedding
            continue
        if shape in USUAL_GRIDS:
            name = "grid-{}x{}".format(*shape)
            yield Outcome(name, USUAL_GRIDS[shape], FIXED, trial.tested(embedding, progress), tilings)
        if shape in _PYRAMID_GRIDS:
            # Each level weighs as much as all the coarser ones, as in Lazebnik et al.
            pyramid = (pyramid + embedding) / 2
            level = _PYRAMID_GRIDS.index(shape)
            yield Outcome(
                name="spm" if level == _USUAL_LEVEL else f"spm-{level}",
                title=f"Pyramid, level {level}",
                section=PYRAMID,
                scored=trial.tested(pyramid, progress),
                tilings=tuple(map(_grid_tiling, _PYRAMID_GRIDS[: level + 1])),
                places={"level": level},
            )
    return whole_frame


def _as_tiling_of(mask: Mask, shape: tuple[int, int]) -> Tiling:
    return Tiling(mask.name, mask.as_grid(*shape) or ())


def _test_soft_pyramid(
    trial: Trial, pooled: Pooler, whole_frame: np.ndarray, progress: Progress
) -> Iterator[Outcome]:
    """Test the usual pyramid with the learned tilings' edges, which shows what softness alone gains."""
    shapes = _PYRAMID_GRIDS[: _USUAL_LEVEL + 1]
    pyramid = whole_frame
    for shape in progress.track("Testing the softened pyramid", shapes[1:]):
        pyramid = (pyramid + trial.machine.embed(pooled(_grid_tiling(shape), progress), progress)) / 2
    title = f"Level {_USUAL_LEVEL}, softened"
    scored = trial.tested(pyramid, progress)
    yield Outcome("spm-soft", title, PYRAMID, scored, tuple(map(_grid_tiling, shapes)))


def _learned_singles(chosen: ChosenTilings) -> list[_Single]:
    """Return the rows that each test one learned tiling, in the order in which they are shown."""
    best, *runners_up = chosen.best
    singles = [_Single("best-tiling", "Best single tiling", LEARNED, best)]
    for number, tiling in enumerate(runners_up, 1):
        singles.append(_Single(f"tiling-{number + 1}", f"Runner-up {number}", LEARNED, tiling))
    singles.append(_Single("fittest-tiling", "Fittest of the mask", LEARNED, chosen.fittest))
    return singles


def _own_singles(inputs: Inputs) -> list[_Single]:
    """Return the rows of the tilings that the user has selected, drawn or starred."""
    singles = [_Single("selected", "Selected tiling", OWN, inputs.selected)] if inputs.selected else []
    drawn = [parse_tiling(mask, None) for mask in inputs.tiling.masks if mask.startswith(PREFIX)]
    for number, tiling in enumerate(drawn, 1):
        singles.append(_Single(f"drawn-{number}", f"Drawn {number}", OWN, tiling))
    for number, tiling in enumerate(inputs.starred, 1):
        singles.append(_Single(f"starred-{number}", f"Starred {number}", OWN, tiling))
    return singles


def _test_singles(
    trial: Trial, singles: Sequence[_Single], tiling: Tiling, embedding: np.ndarray, progress: Progress
) -> Iterator[Outcome]:
    """Test a tiling once, for all of the rows that use it."""
    rows = {order: single for order, single in enumerate(singles) if single.tiling == tiling}
    if not rows:
        return
    scored = trial.tested(embedding, progress)
    for order, single in rows.items():
        places = {"order": order}
        if single.name == "best-tiling":
            places["level"] = 0  # The curve of fusions starts from it.
        yield Outcome(single.name, single.title, single.section, scored, (tiling,), places)


def _test_fusions(
    trial: Trial, chosen: ChosenTilings, embeddings: dict[Tiling, np.ndarray], progress: Progress
) -> Iterator[Outcome]:
    """Test the first two tilings fused, then three, and so on, and last the number that was chosen.

    `embeddings` is emptied to free memory.
    """
    total = np.zeros(1, np.float32)
    for count, tiling in enumerate(progress.track("Fusing", chosen.to_fuse), 1):
        total = total + embeddings.pop(tiling)
        if count == 1 and chosen.fused > 1:
            continue
        scored = trial.tested(total / count, progress)
        tilings = tuple(chosen.to_fuse[:count])
        if count > 1:
            yield Outcome(
                f"fused-{count}", f"{count} tilings fused", FUSED, scored, tilings, {"level": count - 1}
            )
        if count == chosen.fused:
            fusion = Outcome("fused", "Fusion", FUSED, scored, tilings)
    yield fusion
