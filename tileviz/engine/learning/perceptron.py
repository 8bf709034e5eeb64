"""A multilayer perceptron with one hidden layer, fitted to soft targets by Adam in a tenth of a second.

scikit-learn's takes only hard labels, and several times as long.
"""

from typing import NamedTuple

import numpy as np

from tileviz.engine.decomposition.evidence import softmax
from tileviz.engine.progress import Progress

_HIDDEN_UNITS = 48
_BATCH = 256
_RATE = 0.01
_WARM_UP_STEPS = 10
#: Adam forgets this share of its mean gradient, and of its mean squared gradient, at each step.
_FORGETTING = (0.1, 0.01)


class Perceptron(NamedTuple):
    """logits = max(vector · `inner` + `inner_biases`, 0) · `outer` + `outer_biases`."""

    inner: np.ndarray
    inner_biases: np.ndarray
    outer: np.ndarray
    outer_biases: np.ndarray

    def logits(self, vectors: np.ndarray) -> np.ndarray:
        """Return the logits, (vectors, classes)."""
        return self.logits_of_products(vectors @ self.inner)

    def logits_of_products(self, products: np.ndarray) -> np.ndarray:
        """Return the logits, given the vectors times `inner`, which this overwrites."""
        # max(x + b, 0) is max(x, −b) + b, which saves a pass over the products.
        np.maximum(products, -self.inner_biases, out=products)
        return products @ self.outer + (self.inner_biases @ self.outer + self.outer_biases)


def fit_perceptron(
    vectors: np.ndarray, targets: np.ndarray, steps: int, penalty: float, progress: Progress
) -> Perceptron:
    """Minimise the mean cross-entropy with `targets`, (examples, classes), plus an L2 `penalty`."""
    mean = vectors.mean(axis=0)
    deviations = vectors.std(axis=0)
    # What never varies, such as colour in grey pictures, must count for nothing in other pictures too.
    scales = np.where(deviations > 1e-6, 1 / (deviations + 1e-3), 0).astype(np.float32)
    standardised = (vectors - mean) * scales

    random = np.random.default_rng(0)
    inputs, classes = vectors.shape[1], targets.shape[1]
    shapes = [(inputs, _HIDDEN_UNITS), (_HIDDEN_UNITS,), (_HIDDEN_UNITS, classes), (classes,)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    weights, gradient, momentum, energy, decay = np.zeros((5, ends[-1]), np.float32)

    def layers(flat: np.ndarray) -> Perceptron:
        return Perceptron(
            *(part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True))
        )

    net, slopes, decays = layers(weights), layers(gradient), layers(decay)
    for matrix, own_decay in ((net.inner, decays.inner), (net.outer, decays.outer)):
        matrix[:] = random.standard_normal(matrix.shape) / np.sqrt(len(matrix))
        own_decay[:] = penalty

    for step, batch in enumerate(random.integers(0, len(vectors), (steps, _BATCH)), 1):
        progress.check()
        examples = standardised[batch]
        hidden = np.maximum(examples @ net.inner + net.inner_biases, 0)
        errors = (softmax((hidden @ net.outer + net.outer_biases).T).T - targets[batch]) / _BATCH
        hidden_errors = (errors @ net.outer.T) * (hidden > 0)
        slopes.inner[:] = examples.T @ hidden_errors
        slopes.inner_biases[:] = hidden_errors.sum(axis=0)
        slopes.outer[:] = hidden.T @ errors
        slopes.outer_biases[:] = errors.sum(axis=0)
        gradient += decay * weights
        momentum += _FORGETTING[0] * (gradient - momentum)
        energy += _FORGETTING[1] * (gradient * gradient - energy)
        rate = _RATE * min(step / _WARM_UP_STEPS, 1) * (1 - step / (steps + 1))
        weights -= rate * momentum / (np.sqrt(energy / (1 - (1 - _FORGETTING[1]) ** step)) + 1e-6)

    inner = net.inner * scales[:, None]
    return Perceptron(inner, net.inner_biases - mean @ inner, net.outer.copy(), net.outer_biases.copy())
