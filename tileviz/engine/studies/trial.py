"""One split, ready for experiments. Whatever is learned here sees only its training samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.scoring import Comparison
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.evaluation.machines import KernelMachine, LinearMachine, Machine
from tileviz.engine.evaluation.metrics import Scored, score
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.pooling import tile_histograms

#: The kernel SVM is automatic up to this many training samples. The other two are limits, for memory.
_KERNEL_SAMPLES, _MAX_KERNEL_ENTRIES, _MAX_LINEAR_SAMPLES = 3000, 60_000_000, 10_000


def machine_kind(choice: str, train: int, test: int) -> type[Machine]:
    """The size of the test split can refuse a machine, but never chooses one."""
    kernel = choice == "kernel" or (choice == "auto" and train <= _KERNEL_SAMPLES)
    if kernel and train * (train + test) > _MAX_KERNEL_ENTRIES:
        raise UserError(
            f"The χ² kernel for {train:,} training and {test:,} test samples is past the limit of "
            f"{_MAX_KERNEL_ENTRIES:,} entries. Use the linear SVM, or fewer training samples."
        )
    if train > _MAX_LINEAR_SAMPLES:
        raise UserError(
            f"The limit is {_MAX_LINEAR_SAMPLES:,} training samples, not {train:,}. Train on fewer a class."
        )
    return KernelMachine if kernel else LinearMachine


def stacked(
    rows: Callable[[Sample], np.ndarray], samples: Sequence[Sample], stage: str, progress: Progress
) -> sparse.csr_array:
    """A sparse row for each sample, without ever holding them all dense."""

    def entries(sample: Sample) -> tuple[np.ndarray, np.ndarray, int]:
        row = rows(sample).ravel()
        columns = np.flatnonzero(row > 0)
        return row[columns].astype(np.float32), columns.astype(np.int32), len(row)

    values, columns, widths = zip(*parallel_map(entries, samples, progress, stage), strict=True)
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    return sparse.csr_array(
        (np.concatenate(values), np.concatenate(columns), starts), (len(samples), widths[0])
    )


class Pooler:
    """Pools these samples by any tiling. It keeps the last mask's tiles, so go mask by mask."""

    def __init__(self, encoded: Encoded, samples: Sequence[Sample]) -> None:
        self._store, self._samples = encoded.store, samples
        self._tiles: dict[str, sparse.csr_array] = {}

    def __call__(self, tiling: Tiling, progress: Progress) -> sparse.csr_array:
        """(samples, regions × words)"""
        mask, words = parse_mask(tiling.mask), len(self._store.vocabulary)
        if tiling.mask not in self._tiles:
            self._tiles.clear()
            self._tiles[tiling.mask] = stacked(
                lambda sample: tile_histograms(self._store.codes(sample, progress), mask, words),
                self._samples,
                "",
                progress.silent(),
            )
        merge = sparse.kron(regions_of(tiling.membership).T, sparse.eye_array(words), "csr")
        return self._tiles[tiling.mask] @ sparse.csr_array(merge, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Trial:
    """`classes` are those of the whole report, of which a split's training samples may lack some."""

    inputs: Inputs
    encoded: Encoded
    train: tuple[Sample, ...]
    test: tuple[Sample, ...]
    source: LabelSource
    classes: tuple[str, ...]

    def truth(self, samples: Sequence[Sample]) -> np.ndarray:
        owns = (sample.classes(self.source) for sample in samples)
        return np.array([[name in own for name in self.classes] for own in owns], bool)

    @cached_property
    def machine(self) -> Machine:
        return machine_kind(self.inputs.evaluation.machine, len(self.train), len(self.test))(
            self.truth(self.train)
        )

    @cached_property
    def pooled(self) -> Pooler:
        """For the training samples, then the test samples."""
        return Pooler(self.encoded, self.train + self.test)

    def question(self, fitness: str) -> Comparison:
        return Comparison(self.encoded, self.train, self.source, fitness)

    @cached_property
    def _hours(self) -> float | None:
        if not all(sample.interval for sample in self.test):
            return None
        spans = ((read_timing(sample.path), sample.span) for sample in self.test)
        return sum(timing.time(end) - timing.time(first) for timing, (first, end) in spans) / 3600

    def scored(self, scores: np.ndarray) -> Scored:
        """The one place where the test samples' labels are used."""
        return score(self.truth(self.test), scores, self._hours, not self.machine.truth.any(axis=1).all())

    def embedded(self, tiling: Tiling, progress: Progress) -> np.ndarray:
        return self.machine.embed(self.pooled(tiling, progress), progress)

    def tested(self, embedding: np.ndarray, progress: Progress) -> Scored:
        return self.scored(self.machine.scores(embedding, progress))
