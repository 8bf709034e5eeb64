"""Logistic regression on a vector at each place: DINOv2's token, or the SIFT and cue words around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy import sparse

from tileviz.engine.dataset.codes import COLOUR_WORDS, CUE_GRID, CUE_WORDS, Codes
from tileviz.engine.decomposition.cells import STANDARD_GRID, Cells
from tileviz.engine.decomposition.examples import Truth
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: The sides of the windows whose words describe a place, in 32nds of the frame.
WINDOWS = (3, 10)
_COLOUR = 0.5
_COMPONENTS = 384
_ROWS = 32_000
#: Each picture counts as this many places, against this L2 penalty.
_PICTURE, _PENALTY = 64, 1.5
#: Pictures without a class weigh this much in all, beside those with it.
_OTHERS = 0.15
_ITERATIONS = 40


@lru_cache(maxsize=4)
def _windows(side: int) -> sparse.csr_array:
    """(grid cells, cue lattice): each cell's window.

    At the border a window slides inward instead of shrinking. A smaller one would hold fewer words,
    and so would tell the classifier where in the frame it is.
    """
    starts = (
        np.arange(STANDARD_GRID) * CUE_GRID // STANDARD_GRID + (CUE_GRID // STANDARD_GRID - side) // 2
    ).clip(0, CUE_GRID - side)
    offsets = np.arange(CUE_GRID) - starts[:, None]
    line = sparse.csr_array(((offsets >= 0) & (offsets < side)).astype(np.float32))
    return sparse.csr_array(sparse.kron(line, line))


def place_vectors(codes: Codes, words: int) -> np.ndarray:
    """(rows, columns, dimensions) float32."""
    if codes.patches.dtype.kind == "f":
        return codes.patches.mean(axis=0, dtype=np.float32)
    frames, _, _, channels = codes.patches.shape
    places = np.concatenate(
        [codes.pixels(CUE_GRID, CUE_GRID), np.tile(np.arange(CUE_GRID**2).repeat(channels), frames)]
    )
    found = np.concatenate([codes.words, codes.patches.ravel().astype(np.intp) + words])
    mass = np.concatenate([codes.mass, np.ones(codes.patches.size, np.float32)])
    counts = sparse.csr_array((mass, (places, found)), shape=(CUE_GRID**2, words + CUE_WORDS))
    blocks = []
    for side in WINDOWS:
        pooled = (_windows(side) @ counts).toarray()
        for block, weight in zip(
            np.split(pooled, [words, words + COLOUR_WORDS], axis=1), (1, _COLOUR, 1), strict=True
        ):
            blocks.append(weight * np.sqrt(block / np.maximum(block.sum(axis=1, keepdims=True), 1e-9)))
    return np.hstack(blocks).reshape(STANDARD_GRID, STANDARD_GRID, -1)


def _smoothed(scores: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Lattices of scores, blurred by about half a step and resampled."""
    blur = 0.03 * scores.shape[1]
    method = cv2.INTER_AREA if size[0] <= scores.shape[1] else cv2.INTER_LINEAR
    return np.array(
        [cv2.resize(cv2.GaussianBlur(image, (0, 0), blur), size, interpolation=method) for image in scores]
    )


@dataclass(frozen=True, eq=False)
class PlaceScorer:
    weights: np.ndarray
    biases: np.ndarray
    words: int

    def scores(self, codes: Codes, cells: Cells) -> np.ndarray:
        lattice = np.moveaxis(place_vectors(codes, self.words) @ self.weights.T + self.biases, 2, 0)
        return cells.means(
            _smoothed(lattice.astype(np.float32), (cells.raster.shape[1], cells.raster.shape[0]))
        )


class Logistic:
    """Each class's weights are its own plus a part that all share, which learns what objects have in common.

    That lets a class with a few boxes borrow from the others. Long vectors are first cut down to their
    principal components, which makes each fit quick.
    """

    calibrated = True

    def __init__(self, pictures: Sequence[Codes], words: int, progress: Progress) -> None:
        self._words = words

        def on_grid(codes: Codes) -> np.ndarray:
            vectors = place_vectors(codes, words)
            shrink = cv2.resize(
                np.eye(len(vectors), dtype=np.float32),
                (len(vectors), STANDARD_GRID),
                interpolation=cv2.INTER_AREA,
            )
            return (
                vectors.reshape(STANDARD_GRID**2, -1)
                if len(vectors) == STANDARD_GRID
                else (shrink @ np.tensordot(shrink, vectors, 1)).reshape(STANDARD_GRID**2, -1)
            )

        random = np.random.default_rng(0)
        some = pictures[:: -(-len(pictures) // 100)]
        share = -(-3000 // len(some))
        probe = np.vstack(
            [
                rows[random.permutation(STANDARD_GRID**2)[:share]]
                for rows in parallel_map(on_grid, some, progress, "Studying features")
            ]
        )
        self._mean = probe.mean(axis=0)
        probe -= self._mean
        self._basis = (
            self._components(probe) if probe.shape[1] > 1024 else np.eye(probe.shape[1], dtype=np.float32)
        )
        self._basis /= np.sqrt(np.square(probe @ self._basis).sum(axis=1).mean()) or 1

        def reduced(codes: Codes) -> np.ndarray:
            return np.column_stack(
                [(on_grid(codes) - self._mean) @ self._basis, np.ones(STANDARD_GRID**2)]
            ).astype(np.float16)

        self._vectors = list(parallel_map(reduced, pictures, progress, "Preparing examples"))
        self._places = [random.permutation(STANDARD_GRID**2) for _ in pictures]

    @staticmethod
    def _components(probe: np.ndarray) -> np.ndarray:
        from sklearn.utils.extmath import randomized_svd  # Slow to import.

        return randomized_svd(probe, min(_COMPONENTS, len(probe)), n_iter=2, random_state=0)[2].T

    def fit(self, truths: dict[int, Truth], classes: int, progress: Progress) -> np.ndarray:
        from scipy.optimize import minimize  # Slow to import.

        each = min(_ROWS // len(truths), STANDARD_GRID**2)
        rows = np.vstack([self._vectors[picture][self._places[picture][:each]] for picture in truths]).astype(
            np.float32
        )
        shares = np.array([truth.shares(classes) for truth in truths.values()])
        targets = np.vstack(
            [share.T[self._places[picture][:each]] for picture, share in zip(truths, shares, strict=True)]
        )
        own = shares.any(axis=2)
        # Where a class fills its pictures, the others are its only negatives and must weigh as much.
        filled = shares.sum(axis=(0, 2)) >= 0.9 * STANDARD_GRID**2 * own.sum(axis=0)
        others = np.where(filled, 1, _OTHERS) * own.sum(axis=0).clip(1) / (~own).sum(axis=0).clip(1)
        importance = (np.where(own, 1, others) * _PICTURE / each).astype(np.float32).repeat(each, axis=0)

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            progress.check()
            parts = flat.reshape(classes + 1, -1)
            logits = rows @ (parts[:-1] + parts[-1]).T.astype(np.float32)
            softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
            slopes = (importance * (np.exp(logits - softplus) - targets)).T @ rows
            value = (importance * (softplus - targets * logits)).sum(dtype=float) + (
                _PENALTY * parts**2
            ).sum() / 2
            return value, (np.vstack([slopes, slopes.sum(axis=0)]) + _PENALTY * parts).ravel()

        start = np.zeros((classes + 1) * rows.shape[1])
        parts = minimize(
            loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
        ).x.reshape(classes + 1, -1)
        return (parts[:-1] + parts[-1]).astype(np.float32)

    def grid_scores(self, weights: np.ndarray, picture: int) -> np.ndarray:
        lattice = (weights @ self._vectors[picture].T.astype(np.float32)).reshape(
            -1, STANDARD_GRID, STANDARD_GRID
        )
        return _smoothed(lattice, (STANDARD_GRID, STANDARD_GRID)).reshape(len(weights), -1)

    def scorer(self, weights: np.ndarray) -> PlaceScorer:
        full = weights[:, :-1] @ self._basis.T
        return PlaceScorer(full, weights[:, -1] - full @ self._mean, self._words)
