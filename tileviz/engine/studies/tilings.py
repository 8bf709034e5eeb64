"""Fixed grids and the pyramid against learned and fused tilings (the tiling paper's Tables 2 and 3)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.tilings.explain import USUAL_GRIDS
from tileviz.engine.analysis.tilings.scoring import listing_or_none, rank_mask
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import folds, stratified
from tileviz.engine.evaluation.machines import KernelMachine
from tileviz.engine.evaluation.selection import fusion_order
from tileviz.engine.progress import Progress
from tileviz.engine.studies.report import Outcome
from tileviz.engine.studies.trial import Pooler, Trial
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling

FIXED = "Fixed grids"
PYRAMID = "Spatial pyramid"
LEARNED = "Learned tilings"
STARRED = "Starred, perhaps with the test samples in view"
FUSED = "Fused tilings"
#: Tilings are also learned on these masks, beside the user's own.
MASKS = ("rectangle:4x4", "rectangle:3x3", "diamond:3x3", "hexagon:2", "ellipse:4")
#: Each mask offers its fittest tiling, and the fittest of these sizes. The undivided frame joins them.
_SIZES = (4, 8)
_FUSED, _SINGLES = 8, 3
#: Tilings are chosen on at most this many training samples, in this many folds.
_DEVELOPMENT, _FOLDS = 1500, 10


class ChosenTilings(NamedTuple):
    """The mask's `fittest` tiling, the `best` in cross-validation, and the order in which to fuse."""

    fittest: Tiling
    best: list[Tiling]
    fused: list[Tiling]


def _candidates(trial: Trial, progress: Progress) -> list[Tiling]:
    settings, question = trial.inputs.tiling, trial.comparison(trial.inputs.fitness)
    masks, found = list(dict.fromkeys([settings.mask, *settings.others, *MASKS])), []
    for place, mask in enumerate(map(parse_mask, masks)):
        step = progress.step("Ranking tilings", place, len(masks))
        leaders = (
            rank_mask(question, mask, listing_or_none(mask, step), settings.lam, step)
            .ranking(settings.lam)
            .leaders()
        )
        found += [entry.tiling for entry in leaders if entry.rank == 1 or entry.regions in _SIZES]
    divided = [tiling for tiling in found[1:] if any(tiling.membership)]
    return list(dict.fromkeys([found[0], *divided, parse_tiling("rectangle:1x1", None)]))


def _folds(samples: Sequence[Sample]) -> np.ndarray:
    """With so few groups that they cannot be left out in turn, blocks of time or single samples are."""
    if len({sample.group or sample.id for sample in samples}) < 3:
        samples = [
            replace(s, group=s.interval and f"{s.path}@{s.interval[0] * _FOLDS // (s.frames or 1)}")
            for s in samples
        ]
    return np.array(folds(samples, _FOLDS))


def choose_tilings(trial: Trial, progress: Progress) -> ChosenTilings:
    """Fitness narrows millions of tilings down to about fifteen, and cross-validation chooses among those."""
    candidates, samples = _candidates(trial, progress), stratified(trial.train)[:_DEVELOPMENT]
    truth, pooled = trial.truth(samples), Pooler(trial.encoded, samples)
    kernels = [
        KernelMachine(truth).embed(pooled(t, progress), progress)
        for t in progress.track("Trying tilings", candidates)
    ]
    order, merits = fusion_order(kernels, truth, _folds(samples), _FUSED, progress)
    best = [n for n in np.argsort(np.negative(merits), kind="stable") if any(candidates[n].membership)][
        :_SINGLES
    ]
    return ChosenTilings(candidates[0], [candidates[n] for n in best], [candidates[n] for n in order])


def _fixed(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    """Each level of the pyramid weighs as much as all the coarser ones, as in Lazebnik et al."""
    pyramid, levels = np.empty(0), list[Tiling]()
    shapes = [(2**level, 2**level) for level in range(4)]
    for shape in progress.track("Testing the fixed grids", list(dict.fromkeys([*shapes, *USUAL_GRIDS]))):
        mask = parse_mask("rectangle:8x8" if shape in shapes else "rectangle:3x3")
        embedding = trial.embedded(Tiling(mask.name, mask.as_grid(*shape) or ()), progress)
        tiling = parse_tiling("rectangle:{}x{}".format(*shape), None)
        if shape == (1, 1):
            yield Outcome(
                "bow", "Whole frame", FIXED, trial.tested(embedding, progress), (tiling,), {"level": 0}
            )
        elif shape in USUAL_GRIDS:
            yield Outcome(
                "grid-{}x{}".format(*shape),
                USUAL_GRIDS[shape],
                FIXED,
                trial.tested(embedding, progress),
                (tiling,),
            )
        if shape in shapes:
            pyramid = (pyramid + embedding) / 2 if levels else embedding
            level = len(levels)
            levels = [*levels, tiling]
            if level:
                name = "spm" if level == 2 else f"spm-{level}"
                yield Outcome(
                    name,
                    f"Pyramid, level {level}",
                    PYRAMID,
                    trial.tested(pyramid, progress),
                    tuple(levels),
                    {"level": level},
                )


def compare_tilings(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    yield from _fixed(trial, progress)
    choice = choose_tilings(trial, progress)
    singles = [
        ("best-tiling", "Best single tiling", LEARNED, choice.best[0]),
        *(
            (f"tiling-{n}", f"Runner-up {n - 1}", LEARNED, tiling)
            for n, tiling in enumerate(choice.best[1:], 2)
        ),
        ("fittest-tiling", "Fittest of the mask", LEARNED, choice.fittest),
        *(
            (f"starred-{n}", f"Starred {n}", STARRED, tiling)
            for n, tiling in enumerate(trial.inputs.starred, 1)
        ),
    ]
    kept = {}
    needed = sorted({*choice.fused, *(single[3] for single in singles)}, key=lambda t: (t.mask, t.membership))
    for tiling in progress.track("Testing the learned tilings", needed):
        embedding = trial.embedded(tiling, progress)
        kept[tiling] = embedding if tiling in choice.fused else np.empty(0)
        if own := [single for single in singles if single[3] == tiling]:
            scored = trial.tested(embedding, progress)
            for single in own:
                places = {"order": singles.index(single)} | ({"level": 0} if single is singles[0] else {})
                yield Outcome(*single[:3], scored, (tiling,), places)
    total = kept.pop(choice.fused[0])
    for size, tiling in enumerate(progress.track("Fusing", choice.fused[1:]), 2):
        total = total + kept.pop(tiling)
        name = "fused" if size == len(choice.fused) else f"fused-{size}"
        yield Outcome(
            name,
            f"{size} tilings fused",
            FUSED,
            trial.tested(total / size, progress),
            tuple(choice.fused[:size]),
            {"level": size - 1},
        )
