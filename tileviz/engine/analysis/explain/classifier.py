"""A user's classifier, in an ONNX file: what it takes, and the logits and exact scores that it gives."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tileviz.engine.errors import reason
from tileviz.engine.features.backbones.base import ModelError, Size, open_session
from tileviz.engine.io.media import suffix
from tileviz.engine.io.storage import open_regular
from tileviz.engine.progress import QUIET, Progress

if TYPE_CHECKING:
    from tileviz.engine.analysis.explain.head import Head

CLASSIFIER_SUFFIX = ".onnx"
_NUMBER_TYPES = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(double)": np.float64,
    "tensor(uint8)": np.uint8,
}
_MAX_BYTES = 2_000_000_000
MAX_SIDE = 2048
_MAX_BATCH = 256
#: A feature map with more cells than this on a side is pooled down to it.
_MAX_CELLS_A_SIDE = 32
#: The cells' scores must give back the logits within this share of the largest, or of 1.
_TOLERANCE = {np.float16: 1e-2}
_USUAL_TOLERANCE = 1e-3


def is_classifier_file(path: Path) -> bool:
    return suffix(path.name) == CLASSIFIER_SUFFIX


class Output(NamedTuple):
    """A picture's `logits`, and the feature map before the average if that was asked for."""

    logits: np.ndarray
    features: np.ndarray | None = None


class CellScores(NamedTuple):
    """A picture's last feature map, (rows, columns, channels), with the linear head that scores it."""

    head: "Head"
    features: np.ndarray

    def parts(self, outputs: Sequence[int]) -> np.ndarray:
        """Return each cell's part in these logits, (outputs, rows, columns). The bias is spread evenly."""
        rows, columns, channels = self.features.shape
        scores = self.head.some_logits(self.features.reshape(-1, channels), outputs)
        return scores.T.reshape(-1, rows, columns) / (rows * columns)


class Classifier:
    """An ONNX classifier. One that does not fit raises `ModelError`. Any number of threads may run it."""

    def __init__(self, path: Path, progress: Progress = QUIET) -> None:
        from tileviz.engine.analysis.explain.head import GraphEnd  # The package onnx is slow to import.

        self.path = path
        progress.update("Opening the classifier")
        model = self._read()
        self.metadata = {entry.key.lower(): entry.value for entry in model.metadata_props}
        end = GraphEnd(model.graph)
        scores = self._scores_output(model.graph)
        self._logits = end.logits_of(scores)
        self.ends_in_softmax = self._logits != scores
        self._head = end.head_of(self._logits)
        for name in (self._logits, self._head and self._head.features):
            if name and name not in {output.name for output in model.graph.output}:
                model.graph.output.add().name = name
        progress.check()
        try:
            self._session = open_session(model.SerializeToString())
        except Exception as error:  # ONNX Runtime's exceptions share no other base.
            raise self.misfit(f"ONNX Runtime cannot load it ({reason(error)})") from error
        self._read_input()

    def misfit(self, cause: str) -> ModelError:
        return ModelError(f"Cannot use {self.path.name} as a classifier: {cause}.")

    def _read(self) -> Any:
        import onnx

        try:
            open_regular(self.path).close()
            too_large = self.path.stat().st_size > _MAX_BYTES
        except OSError as error:
            raise self.misfit(reason(error)) from error
        if too_large:
            raise self.misfit("it is larger than 2 GB, which is the limit")
        try:
            model = onnx.load(self.path, format="protobuf")
        except (OSError, onnx.checker.ValidationError) as error:
            raise self.misfit(f"the file of its weights cannot be read ({reason(error)})") from error
        except Exception as error:  # Protobuf's own, for bytes of any other kind.
            raise self.misfit("it is not an ONNX file, or is damaged. Export the model as ONNX") from error
        if not model.graph.output:
            raise self.misfit("it holds no network")
        return model

    def _scores_output(self, graph: Any) -> str:
        """Return the output that is likeliest to hold the classes' scores: real numbers, and few of them."""
        from onnx import TensorProto

        def unlikeliness(output: Any) -> tuple[bool, bool, bool]:
            tensor = output.type.tensor_type
            is_real = tensor.elem_type in (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE)
            is_named = any(word in output.name.lower() for word in ("logit", "prob", "score"))
            return not is_real, len(tensor.shape.dim) > 2, not is_named

        return str(min(graph.output, key=unlikeliness).name)

    def _read_input(self) -> None:
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise self.misfit(f"it must have one input, the picture, but it has {len(inputs)}")
        [picture] = inputs
        if picture.type not in _NUMBER_TYPES:
            raise self.misfit(f"its input must be real numbers or bytes, but it is {picture.type}")
        # An open dimension has a name or None in place of a number.
        fixed = [length if isinstance(length, int) and length > 0 else None for length in picture.shape]
        if len(fixed) != 4 or not (fixed[1] in (1, 3) or fixed[3] in (1, 3) or fixed[1] is None):
            raise self.misfit(
                "its input must be (batch, channels, height, width) or (batch, height, width, channels), "
                f"with 1 or 3 channels, but it is {tuple(picture.shape)}"
            )
        self._input = picture.name
        self.number_type = _NUMBER_TYPES[picture.type]
        self.channels_last = fixed[1] not in (1, 3) and fixed[3] in (1, 3)
        self.is_grey = fixed[3 if self.channels_last else 1] == 1
        self.batch = fixed[0] or 1
        self.height, self.width = fixed[1:3] if self.channels_last else fixed[2:]
        if self.batch > _MAX_BATCH or max(self.height or 0, self.width or 0) > MAX_SIDE:
            raise self.misfit(
                f"its input {tuple(picture.shape)} is past the limit of {_MAX_BATCH} pictures "
                f"of {MAX_SIDE:,} pixels a side"
            )

    def run(self, pictures: Sequence[np.ndarray], with_features: bool = False) -> Iterator[Output]:
        """Yield the output for each picture, which is scaled already and is (height, width, channels)."""
        wanted = [self._logits, self._head.features] if with_features and self._head else [self._logits]
        for start in range(0, len(pictures), self.batch):
            own = list(pictures[start : start + self.batch])
            batch = np.stack(own + own[-1:] * (self.batch - len(own)))
            if not self.channels_last:
                batch = np.moveaxis(batch, -1, 1)
            if self.number_type is np.uint8:
                batch = batch.round()
            try:
                scores, *maps = self._session.run(
                    wanted, {self._input: np.ascontiguousarray(batch, self.number_type)}
                )
            except Exception as error:
                size = Size(*own[0].shape[:2])
                raise self.misfit(
                    f"it fails on a picture of {size.width}×{size.height} pixels, so try another size "
                    f"({reason(error)})"
                ) from error
            rows = self._score_rows(scores)
            for number in range(len(own)):
                has_map = maps and len(maps[0]) == self.batch
                yield Output(rows[number], maps[0][number] if has_map else None)

    def _score_rows(self, scores: Any) -> np.ndarray:
        """Return an output as (batch, classes)."""
        if not isinstance(scores, np.ndarray) or scores.dtype.kind != "f":
            raise self.misfit("it must give a score for each class, but it gives only a label or a table")
        one_each = self.batch == 1 or scores.shape[:1] == (self.batch,)
        long_axes = sum(length > 1 for length in scores.shape) - (self.batch > 1)
        if not (scores.size and one_each) or long_axes > 1:
            raise self.misfit(
                f"it must give one score for each class, but its output is {scores.shape}, as that of a "
                "detector, a segmenter or a feature extractor is"
            )
        if not np.isfinite(scores).all():
            raise self.misfit("its scores are not all finite numbers. Check how its pixels are scaled")
        return scores.reshape(self.batch, -1).astype(np.float32)

    def cell_scores(self, output: Output) -> CellScores | None:
        """Return the cells' scores, if the head gives back every logit from the mean of the cells."""
        if self._head is None or output.features is None or output.features.ndim != 3:
            return None
        share = _TOLERANCE.get(output.features.dtype.type, _USUAL_TOLERANCE)
        tolerance = share * max(np.abs(output.logits).max(), 1)
        features = output.features.astype(np.float32, copy=False)
        layouts = [np.moveaxis(features, 0, -1), features]
        for layout in layouts[::-1] if self.channels_last else layouts:
            try:
                [logits] = self._head.logits(layout.mean(axis=(0, 1))[None])
            except ValueError:  # The head does not take this many channels.
                continue
            has_cells = layout[..., 0].size > 1 and logits.shape == output.logits.shape
            if has_cells and np.abs(logits - output.logits).max() <= tolerance:
                return CellScores(self._head, _pooled(layout))
        return None


def _pooled(cells: np.ndarray) -> np.ndarray:
    """Return a feature map, (rows, columns, channels), with few enough cells and the same mean."""
    for axis, length in enumerate(cells.shape[:2]):
        if length > _MAX_CELLS_A_SIDE:
            cells = np.moveaxis(np.tensordot(_overlaps(_MAX_CELLS_A_SIDE, length), cells, (1, axis)), 0, axis)
    return cells


def _overlaps(new: int, old: int) -> np.ndarray:
    """Return the share of each of `new` equal parts of a line that lies in each of `old` equal parts."""
    edges = np.arange(new + 1)[:, None] * (old / new)
    covered = np.clip(edges - np.arange(old), 0, 1)
    return (np.diff(covered, axis=0) * (new / old)).astype(np.float32)
