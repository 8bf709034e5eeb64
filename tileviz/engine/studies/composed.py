"""Pictures composed of 2 to 4 test pictures side by side (the decomposition paper's Table 1 and Figure 4).

Each is decomposed into k candidate classes, its own among them, by the paper's linear SVMs.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tileviz.engine.analysis.heatmaps.learning import Model, learn_classes
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.cells import STANDARD_GRID, grid
from tileviz.engine.decomposition.methods import cell_histograms, solve, vote
from tileviz.engine.decomposition.program import Program
from tileviz.engine.decomposition.word_classifiers import MeanScorer
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.metrics import Scored, score
from tileviz.engine.features.sift import MAX_PIXELS
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.settings import Recipe
from tileviz.engine.studies.report import Outcome
from tileviz.engine.studies.trial import Trial

BY_SCALE = "By the object's scale"
METHODS = {
    "bow": "Whole histogram, not told k",
    "bow-told": "Whole histogram, told k",
    "voting": "Cell voting",
    "mrf": "MRF by TRW-S",
    "lp": "LP, no coverage",
    "lp-covered": "LP, coverage 50%",
    "lp-sum": "The same, not normalised",
    "truth": "True parts",
}
PICTURES = 200  # For each number of objects.
_CANDIDATES, _FOR_SCALE, _SCALES = (2, 3, 4, 5, 10, 20), 5, (0.1, 0.3, 0.5, 0.7, 0.9)
_GAMMA, _COVERAGE = 0.2, 0.5
#: Each object brings about this many pixels, as a training picture does.
_HEIGHT, _PIXELS = 224, 56_000
_ABSENT = -1e3


class Composition(NamedTuple):
    """`order` is every class: first the parts', then those that are added as candidates."""

    parts: list[Sample]
    shares: np.ndarray
    order: np.ndarray


def _draw(by_class: Sequence[Sequence[Sample]], objects: int, random: np.random.Generator) -> Composition:
    order = random.permutation(len(by_class))
    parts = [by_class[label][int(random.integers(len(by_class[label])))] for label in order[:objects]]
    return Composition(parts, 0.1 + (1 - 0.1 * objects) * random.dirichlet(np.ones(objects)), order)


def _mirrored(places: np.ndarray, size: int) -> np.ndarray:
    return np.minimum(places % (2 * size), 2 * size - 1 - places % (2 * size))


def _picture(composition: Composition, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """The pixels, and where the parts meet in the unit square.

    A part is cropped or mirrored to its width. Squeezing it would change its words, not just their number.
    """
    widths, parts = np.rint(composition.shares * len(composition.parts) * _PIXELS / _HEIGHT).astype(int), []
    for sample, width in zip(composition.parts, widths.tolist(), strict=True):
        pixels = read_picture(sample, middle_frame(sample), MAX_PIXELS, progress)
        top, left = (np.subtract(pixels.shape[:2], (_HEIGHT, width)) // 2).tolist()
        rows = _mirrored(top + np.arange(_HEIGHT), pixels.shape[0])
        columns = _mirrored(left + np.arange(width), pixels.shape[1])
        parts.append(pixels[np.ix_(rows, columns)])
    return np.hstack(parts), widths.cumsum() / widths.sum()


def _scores(
    model: Model, labels: np.ndarray, sizes: list[int], progress: Progress, composition: Composition
) -> dict[tuple[int, str], np.ndarray]:
    """Each class's score, by number of candidates and method. `labels` are the classes in the model."""
    pixels, ends = _picture(composition, progress)
    vocabulary, cells = model.store.vocabulary, grid(STANDARD_GRID, STANDARD_GRID)
    codes = vocabulary.encode(pixels)
    assert isinstance(model.classifier.raw, MeanScorer)
    svms, histograms = model.classifier.raw.weights[labels], cell_histograms(codes, cells, len(vocabulary))
    on_cells = model.classifier.grid_scores(codes)[labels]
    part = np.tile(ends.searchsorted((np.arange(STANDARD_GRID) + 0.5) / STANDARD_GRID), STANDARD_GRID)

    def again(chosen: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """As in the paper, each class's own histogram goes to its SVM. One with no cell comes last."""
        own = weights @ histograms
        lengths = np.linalg.norm(own, axis=1)
        return np.where(lengths > 1e-6, np.vecdot(svms[chosen], own) / lengths.clip(1e-6), _ABSENT / 2)

    whole, found = again(np.arange(len(labels)), np.ones((len(labels), len(cells)))), {}
    true_parts = np.array(
        [again(np.arange(len(labels)), np.tile(part == n, (len(labels), 1)) * 1.0) for n in range(len(ends))]
    )
    for size in sizes:
        chosen = composition.order[:size]
        free = Program(on_cells[chosen], cells, _GAMMA, 0)
        covered = solve(replace(free, coverage=_COVERAGE), "live", progress)
        told = {
            "bow-told": whole[chosen],
            "voting": again(chosen, vote(free)),
            "mrf": again(chosen, solve(free, "mrf", progress)),
            "lp": again(chosen, solve(free, "live", progress)),
            "lp-covered": again(chosen, covered),
            "lp-sum": np.vecdot(covered, free.scores - free.scores.min()),
            "truth": true_parts.max(axis=0)[chosen],
        }
        found[size, "bow"] = whole
        for method, values in told.items():
            found[size, method] = np.full(len(labels), _ABSENT)
            found[size, method][chosen] = values
    return found


def compare_composed(trial: Trial, progress: Progress) -> Iterator[Outcome]:
    model = learn_classes(trial.encoded, trial.train, trial.source, Recipe("svm"), progress)
    members = {name: [s for s in trial.test if s.classes(trial.source) == (name,)] for name in model.classes}
    names = [name for name in model.classes if members[name]]
    if len(names) < 3:
        raise UserError("Composing needs test pictures of at least three classes, with one class in each.")
    labels = np.array([model.classes.index(name) for name in names])
    columns = [trial.classes.index(name) for name in names]
    random, recognised = np.random.default_rng(0), defaultdict(list)
    for objects in range(2, min(len(names), 5)):
        sizes = sorted({min(size, len(names)) for size in _CANDIDATES if size >= objects})
        drawn = [_draw([members[name] for name in names], objects, random) for _ in range(PICTURES)]
        found = list(
            parallel_map(
                partial(_scores, model, labels, sizes, progress.silent()),
                drawn,
                progress,
                f"Composing {objects} objects",
            )
        )
        truth = np.zeros((PICTURES, len(trial.classes)), bool)
        scores = np.full((PICTURES, len(trial.classes)), _ABSENT)
        truth[:, columns] = [np.isin(np.arange(len(names)), c.order[:objects]) for c in drawn]
        for size, method in found[0]:
            scores[:, columns] = [each[size, method] for each in found]
            scored = score(truth, scores)
            scored = replace(scored, values={name: scored.values[name] for name in ("accuracy", "map")})
            yield Outcome(
                f"{method}-{objects}-of-{size}",
                METHODS[method],
                f"{objects} objects",
                scored,
                places={"candidates": size},
            )
        size = min(_FOR_SCALE, len(names))
        for composition, each in zip(drawn, found, strict=True):
            for method in ("bow-told", "lp-covered", "lp-sum"):
                own, rivals = np.split(each[size, method][composition.order[:size]], [objects])
                for share, value in zip(composition.shares, own, strict=True):
                    recognised[method, int(np.searchsorted(_SCALES[1:-1], share))].append(
                        value > rivals.max()
                    )
    for (method, step), hits in sorted(recognised.items()):
        low, high = list(pairwise(_SCALES))[step]
        scored = Scored({"accuracy": 100 * float(np.mean(hits))}, np.empty(0), np.empty(0))
        yield Outcome(
            f"{method}-scale-{low:g}", METHODS[method], BY_SCALE, scored, places={"scale": 50 * (low + high)}
        )
