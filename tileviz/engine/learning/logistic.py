"""Logistic regression on a vector at each place: DINOv2's token, or the SIFT and cue words around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.axes import leading_axes
from tileviz.engine.dataset.codes import COLOUR_WORDS, CUE_GRID, CUE_WORDS, Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells
from tileviz.engine.learning.ground_truth import GridTruth, GroundTruth
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: The sides of the windows whose words describe a place, in steps of the cue words' lattice.
WINDOWS = (3, 10)
#: The colour words of a window weigh this much, beside 1 for its SIFT words and 1 for its other cue words.
_COLOUR_WEIGHT = 0.5
#: Scores are blurred by this share of the frame, which is about half a cell of the standard grid.
_BLUR = 0.03
_GRID_CELLS = STANDARD_GRID**2

# The vectors' mean and principal components come from about this many places, in at most so many pictures.
_PROBE_PLACES = 3000
_PROBE_PICTURES = 100
# Vectors that are longer than this are cut down to so many principal components.
_MAX_UNREDUCED = 1024
_COMPONENTS = 384

#: A fit learns from at most this many places, shared evenly among the pictures.
_MAX_PLACES = 32_000
# However many places are taken from a picture, it weighs as this many, against this L2 penalty.
_PICTURE_WEIGHT = 64
_PENALTY = 1.5
#: All the pictures without a class together weigh this much, beside 1 for all of those with it.
_OTHER_PICTURES_WEIGHT = 0.15
#: A class fills its pictures if it covers this share of them.
_FILLING_SHARE = 0.9
_ITERATIONS = 40


def place_vectors(codes: Codes, words: int) -> np.ndarray:
    """Return the vector at each place of a picture, (rows, columns, dimensions), as float32.

    `words` is the size of the vocabulary.
    """
    if codes.has_tokens:
        return codes.tokens.astype(np.float32)
    blocks = []
    for sift, colours, contrasts in counts_in_windows(codes, words, WINDOWS):
        blocks += [root_shares(sift), _COLOUR_WEIGHT * root_shares(colours), root_shares(contrasts)]
    return np.hstack(blocks).reshape(STANDARD_GRID, STANDARD_GRID, -1)


def counts_in_windows(codes: Codes, words: int, sides: Sequence[int]) -> list[list[np.ndarray]]:
    """Return, for windows of each side, the counts of words, colours and contrasts around each cell."""
    counts = _lattice_counts(codes, words)
    return [np.hsplit((_windows(side) @ counts).toarray(), [words, words + COLOUR_WORDS]) for side in sides]


def _lattice_counts(codes: Codes, words: int) -> sparse.csr_array:
    """Return the counts at each place of the cue lattice: the vocabulary's words, then the cue words."""
    frames, _, _, cues_a_place = codes.patches.shape
    cue_places = np.tile(np.arange(CUE_GRID**2).repeat(cues_a_place), frames)
    cue_words = words + codes.patches.ravel().astype(np.intp)
    rows = np.concatenate([codes.pixels(CUE_GRID, CUE_GRID), cue_places])
    columns = np.concatenate([codes.words, cue_words])
    mass = np.concatenate([codes.mass, np.ones(len(cue_words), np.float32)])
    return sparse.csr_array((mass, (rows, columns)), shape=(CUE_GRID**2, words + CUE_WORDS))


@lru_cache(maxsize=4)
def _windows(side: int) -> sparse.csr_array:
    """Return which places of the cue lattice are in the window of each cell, (grid cells, places).

    At the border a window slides inward instead of shrinking. A smaller one would hold fewer words,
    and so would tell the classifier where in the frame it is.
    """
    cell_side = CUE_GRID // STANDARD_GRID
    centred_starts = cell_side * np.arange(STANDARD_GRID) + (cell_side - side) // 2
    starts = centred_starts.clip(0, CUE_GRID - side)
    offsets = np.arange(CUE_GRID) - starts[:, None]
    inside = (offsets >= 0) & (offsets < side)
    along_one_axis = sparse.csr_array(inside.astype(np.float32))
    return sparse.csr_array(sparse.kron(along_one_axis, along_one_axis))


def root_shares(counts: np.ndarray) -> np.ndarray:
    """Return the square root of each count's share of its row."""
    return np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))


def _smoothed(lattices: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Return lattices of scores, (classes, rows, columns), blurred and resampled to (width, height)."""
    _, rows, columns = lattices.shape
    width, height = size
    interpolation = cv2.INTER_AREA if width * height <= rows * columns else cv2.INTER_LINEAR
    images = []
    for lattice in lattices:
        blurred = cv2.GaussianBlur(lattice, (0, 0), sigmaX=_BLUR * columns, sigmaY=_BLUR * rows)
        images.append(cv2.resize(blurred, size, interpolation=interpolation))
    return np.array(images)


@dataclass(frozen=True, eq=False)
class PlaceScorer:
    """A linear classifier of `place_vectors`. `weights` is (classes, dimensions)."""

    weights: np.ndarray
    biases: np.ndarray
    words: int

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        by_place = place_vectors(codes, self.words) @ self.weights.T + self.biases
        lattices = np.moveaxis(by_place, -1, 0).astype(np.float32)
        return cells.means(_smoothed(lattices, cells.raster_size))


class _Examples(NamedTuple):
    """The places that a fit learns from.

    `vectors` is (places, dimensions). `targets` are the shares of each place that the classes cover, and
    `importance` is how much each of those counts. Both are (places, classes).
    """

    vectors: np.ndarray
    targets: np.ndarray
    importance: np.ndarray


class Logistic:
    """A learner of logistic regressions on `place_vectors`.

    Each class's weights are its own plus a part that all share, which learns what objects have in common.
    That lets a class with a few boxes borrow from the others. Long vectors are first cut down to their
    principal components, which makes each fit quick.
    """

    calibrated = True

    def __init__(self, pictures: Sequence[Codes], words: int, progress: Progress) -> None:
        self._words = words
        random = np.random.default_rng(0)
        probe = self._probe(pictures, random, progress)
        self._mean = probe.mean(axis=0)
        probe -= self._mean
        self._basis = _basis(probe)
        self._vectors = list(parallel_map(self._reduced, pictures, progress, "Preparing examples"))
        # A fit that cannot take all of a picture's places takes the first of these.
        self._shuffled_places = [random.permutation(_GRID_CELLS) for _ in pictures]

    def _probe(
        self, pictures: Sequence[Codes], random: np.random.Generator, progress: Progress
    ) -> np.ndarray:
        """Return a sample of the pictures' vectors, (places, dimensions)."""
        probed = pictures[:: math.ceil(len(pictures) / _PROBE_PICTURES)]
        places_each = math.ceil(_PROBE_PLACES / len(probed))
        sample = []
        for vectors in parallel_map(self._on_grid, probed, progress, "Studying features"):
            sample.append(vectors[random.permutation(_GRID_CELLS)[:places_each]])
        return np.vstack(sample)

    def _on_grid(self, codes: Codes) -> np.ndarray:
        """Return a picture's vectors on the standard grid, (cells, dimensions)."""
        vectors = place_vectors(codes, self._words)
        rows, columns, _ = vectors.shape
        if (rows, columns) != (STANDARD_GRID, STANDARD_GRID):
            vectors = _axis_to_grid(columns) @ np.tensordot(_axis_to_grid(rows), vectors, 1)
        return vectors.reshape(_GRID_CELLS, -1)

    def _reduced(self, codes: Codes) -> np.ndarray:
        """Return a picture's vectors in the basis, each with a last 1 for the bias, as float16."""
        coordinates = (self._on_grid(codes) - self._mean) @ self._basis
        return np.column_stack([coordinates, np.ones(_GRID_CELLS)]).astype(np.float16)

    def fit(self, truths: dict[int, GroundTruth], classes: int, progress: Progress) -> np.ndarray:
        from scipy.optimize import minimize  # Slow to import.

        examples = self._examples(truths, classes)
        shape = (classes + 1, examples.vectors.shape[1])

        def loss(flat_parts: np.ndarray) -> tuple[float, np.ndarray]:
            progress.check()
            value, gradient = _loss_and_gradient(flat_parts.reshape(shape), examples)
            return value, gradient.ravel()

        start = np.zeros(shape).ravel()
        solution = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS})
        return _class_weights(solution.x.reshape(shape))

    def _examples(self, truths: dict[int, GroundTruth], classes: int) -> _Examples:
        places_each = min(_MAX_PLACES // len(truths), _GRID_CELLS)
        truth = GridTruth.of(truths.values(), classes)
        picture_importance = _picture_importance(truth) * _PICTURE_WEIGHT / places_each
        vectors = []
        targets = []
        importance = []
        for row, picture in enumerate(truths):
            known = truth.known[row].ravel()
            shuffled = self._shuffled_places[picture]
            places = shuffled[known[shuffled] > 0][:places_each]
            known_part = known[places, None]
            vectors.append(self._vectors[picture][places])
            targets.append((truth.shares[row].T[places] / known_part).clip(0, 1))
            importance.append(known_part * picture_importance[row])
        return _Examples(
            vectors=np.vstack(vectors).astype(np.float32),
            targets=np.vstack(targets),
            importance=np.vstack(importance).astype(np.float32),
        )

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        scores = weights @ self._vectors[picture].T.astype(np.float32)
        lattices = scores.reshape(-1, STANDARD_GRID, STANDARD_GRID)
        return _smoothed(lattices, (STANDARD_GRID, STANDARD_GRID)).reshape(scores.shape)

    def scorer(self, weights: np.ndarray) -> PlaceScorer:
        """Fold the centring and the basis into the weights, so that they apply to whole `place_vectors`."""
        in_basis, biases = np.hsplit(weights, [self._basis.shape[1]])
        unreduced = in_basis @ self._basis.T
        return PlaceScorer(unreduced, biases.ravel() - unreduced @ self._mean, self._words)


def _axis_to_grid(length: int) -> np.ndarray:
    """Return the matrix that resizes one axis to the standard grid. OpenCV cannot resize so many channels."""
    return cv2.resize(np.eye(length, dtype=np.float32), (length, STANDARD_GRID), interpolation=cv2.INTER_AREA)


def _basis(probe: np.ndarray) -> np.ndarray:
    """Return a basis, (dimensions, components), that gives the centred `probe` a mean square length of 1."""
    places, dimensions = probe.shape
    if dimensions > _MAX_UNREDUCED:
        basis = leading_axes(probe, min(_COMPONENTS, places))
    else:
        basis = np.eye(dimensions, dtype=np.float32)
    typical_length = np.sqrt(np.square(probe @ basis).sum(axis=1).mean())
    return basis / (typical_length or 1)


def _picture_importance(truth: GridTruth) -> np.ndarray:
    """Return how much each picture counts for each class, (pictures, classes).

    A picture that has the class counts 1. The others count for little, since the best negatives are the
    rest of the class's own pictures. But a class that fills what is known of its pictures has no such
    negatives, so then the others together count as much as its own.
    """
    has_class = truth.has_class
    with_class = has_class.sum(axis=0)
    without_class = (~has_class).sum(axis=0)
    known_cells = (truth.known.sum(axis=2) * has_class).sum(axis=0)
    fills_pictures = truth.shares.sum(axis=(0, 2)) >= _FILLING_SHARE * known_cells
    all_others = np.where(fills_pictures, 1, _OTHER_PICTURES_WEIGHT) * with_class.clip(1)
    return np.where(has_class, 1, all_others / without_class.clip(1))


def _class_weights(parts: np.ndarray) -> np.ndarray:
    """Return each class's weights, from a row for each class's own part and a last row that all share."""
    own, shared = np.vsplit(parts, [len(parts) - 1])
    return (own + shared).astype(np.float32)


def _loss_and_gradient(parts: np.ndarray, examples: _Examples) -> tuple[float, np.ndarray]:
    """Return the weighted cross-entropy with its L2 penalty, and its gradient in the weights' `parts`."""
    logits = examples.vectors @ _class_weights(parts).T
    softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))  # log(1 + eˣ), without overflow.
    cross_entropy = (examples.importance * (softplus - examples.targets * logits)).sum(dtype=float)
    penalty = (_PENALTY * parts**2).sum() / 2

    probabilities = np.exp(logits - softplus)
    own_gradients = (examples.importance * (probabilities - examples.targets)).T @ examples.vectors
    shared_gradient = own_gradients.sum(axis=0)
    return cross_entropy + penalty, np.vstack([own_gradients, shared_gradient]) + _PENALTY * parts
