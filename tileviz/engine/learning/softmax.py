"""Softmax regression that is quick to fit again and again to the same vectors."""

import math

import numpy as np

from tileviz.engine.progress import Progress

#: The vectors' principal components come from about this many of them.
_PROBE = 6000
#: Each component is divided by the root of its variance plus this many times the penalty. That makes the
#: loss about equally curved in every direction, so that a few steps of L-BFGS are enough.
_DAMPING = 30
_BIAS_PENALTY = 1e-4


def principal_axes(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the vectors' mean, their `count` main axes as columns, and the variance along each."""
    probe = vectors[:: math.ceil(len(vectors) / _PROBE)]
    mean = probe.mean(axis=0)
    centred = probe - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(probe))
    return mean, axes[:, -count:], variances[-count:].clip(0)


class Softmax:
    """Fits class probabilities to `vectors`, (examples, dimensions), in their first `components` axes.

    It minimises the mean cross-entropy plus ``penalty / 2`` times the squared length of the weights.
    *Weights* here are (classes, components + 1), with the bias last.
    """

    def __init__(self, vectors: np.ndarray, components: int, penalty: float) -> None:
        self._mean, axes, variances = principal_axes(vectors, components)
        scales = 1 / np.sqrt(variances + _DAMPING * penalty)
        self._basis = (axes * scales).astype(np.float32)
        self._penalties = np.append(penalty * scales**2, _BIAS_PENALTY).astype(np.float32)
        self._inputs = np.ones((len(vectors), len(self._penalties)), np.float32)
        self._inputs[:, :-1] = vectors @ self._basis - self._mean @ self._basis

    def fit(
        self, targets: np.ndarray, steps: int, start: np.ndarray | None, progress: Progress
    ) -> np.ndarray:
        """Return weights for `targets`, (classes, examples), which say how much each pair counts."""
        from scipy.optimize import minimize  # Slow to import.

        targets = (targets / targets.sum()).astype(np.float32)
        importance = targets.sum(axis=0)
        shape = (len(targets), len(self._penalties))

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            progress.check()
            weights = flat.reshape(shape).astype(np.float32)
            logits = self.logits(weights)
            logits -= logits.max(axis=0)
            odds = np.exp(logits)
            totals = odds.sum(axis=0)
            cross_entropy = float(importance @ np.log(totals)) - float(np.vdot(targets, logits))
            pull = self._penalties * weights
            gradient = (odds * (importance / totals) - targets) @ self._inputs + pull
            return cross_entropy + float(np.vdot(pull, weights)) / 2, gradient.ravel().astype(float)

        first = np.zeros(shape) if start is None else start
        options = {"maxiter": steps}
        solution = minimize(loss_and_gradient, first.ravel(), jac=True, method="L-BFGS-B", options=options)
        return solution.x.reshape(shape).astype(np.float32)

    def logits(self, weights: np.ndarray) -> np.ndarray:
        """Return the logits of the examples, (classes, examples)."""
        return weights @ self._inputs.T

    def for_vectors(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the matrix, (classes, dimensions), and the biases that give any vector's logits."""
        matrix = weights[:, :-1] @ self._basis.T
        return matrix, weights[:, -1] - matrix @ self._mean
