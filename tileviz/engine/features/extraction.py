"""Extract the codes that the cache lacks, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.levels import Levels
from tileviz.engine.dataset.model import Area, Problem, Sample, Slice
from tileviz.engine.errors import UserError
from tileviz.engine.features.cluster import map_on_cluster
from tileviz.engine.features.fingerprints import Unreadable
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.store import CodeStore, extract
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.features.views import described_frames
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

_STAGE = "Extracting features"
#: The windows that start within one stretch of this many frames make a run.
_RUN_FRAMES = 600
#: This many runs go to a cluster's worker together, so that the vocabulary is sent less often.
_RUNS_A_BATCH = 8

#: Samples of one file that one worker decodes in one go: an image, a video, or neighbouring windows.
Run = list[Sample]
#: A sample's codes as bytes, or a network's tokens, or the reason why it has neither.
Outcome = bytes | np.ndarray | str
#: Gives the codes or the tokens of a sample. The reader, if any, is already open on its file.
Describe = Callable[[Sample, Progress, Reader | None], bytes | np.ndarray]
#: A sample that has been dealt with, and what went wrong with it, if anything.
Finished = tuple[Sample, Problem | None]


class _PortableSample(NamedTuple):
    """What a worker needs of a sample. Its path is text, since a `Path` unpickles only on its own system."""

    id: str
    path: str
    width: int
    height: int
    frames: int | None
    interval: tuple[int, int] | None
    slice: Slice | None
    channels: tuple[str, ...]
    levels: Levels | None
    channel_files: tuple[str, ...]

    @classmethod
    def of(cls, sample: Sample) -> "_PortableSample":
        return cls(*(getattr(sample, name) for name in cls._fields))._replace(path=sample.path.as_posix())

    def sample(self) -> Sample:
        fields = self._asdict()
        fields["path"] = Path(self.path)
        return Sample(**fields)


def fill_cache(
    store: CodeStore, missing: Sequence[Sample], fair: int, scheduler: str | None, progress: Progress
) -> Iterator[Finished]:
    """Extract and keep the codes of the `missing` samples, and yield each sample as it is done.

    The first `fair` of them keep their order. `scheduler` is the address of a Dask cluster, if any.
    """
    runs = _runs(missing, fair)
    if scheduler:
        yield from _fill_on_cluster(store, runs, scheduler, progress)
        return
    for finished in parallel_map(partial(_fill_here, store, progress=progress), runs, progress, _STAGE):
        yield from finished


def _runs(missing: Sequence[Sample], fair: int) -> list[Run]:
    """Group the samples. After the first `fair`, neighbouring windows go together, to spare each a seek."""
    runs: dict[int | tuple[Path, int], Run] = {}
    for place, sample in enumerate(missing):
        if sample.interval and place >= fair:
            first, _ = sample.interval
            runs.setdefault((sample.path, first // _RUN_FRAMES), []).append(sample)
        else:
            runs[place] = [sample]
    return [sorted(run, key=lambda sample: sample.span) for run in runs.values()]


def _file_of(run: Run) -> Path:
    return run[0].path


def _fresh_codes(
    vocabulary: Vocabulary,
    ignored: tuple[Area, ...],
    sample: Sample,
    progress: Progress,
    reader: Reader | None,
) -> bytes:
    frames = described_frames(sample, vocabulary.kind)
    return extract(sample, vocabulary, frames, progress, reader, ignored).to_bytes()


def _fresh_tokens(store: TokenStore, sample: Sample, progress: Progress, reader: Reader | None) -> np.ndarray:
    frames = described_frames(sample, KINDS[store.settings.kind])
    return store.compute(sample, frames, progress, reader)


def _extract_run(describe: Describe, run: Run, progress: Progress = QUIET) -> list[Outcome]:
    """Return the outcome for each sample of a run."""
    reader = None
    if len(run) > 1:
        with suppress(UserError):  # Each window then meets the trouble itself.
            reader = Reader(_file_of(run), progress)

    outcomes: list[Outcome] = []
    with reader or nullcontext():
        for sample in run:
            try:
                outcomes.append(describe(sample, progress, reader))
            except Unreadable as error:
                outcomes.append(error.cause)
    return outcomes


def _keep(store: CodeStore, sample: Sample, outcome: Outcome) -> Finished:
    if isinstance(outcome, str):
        return sample, Problem(str(sample.path), outcome)
    try:
        if isinstance(outcome, bytes):
            store.keep(sample, outcome)
        else:
            store.keep_tokens(sample, outcome)
    except Unreadable as error:  # The file has gone meanwhile.
        return sample, Problem(str(sample.path), error.cause)
    return sample, None


def _fill_here(store: CodeStore, run: Run, progress: Progress) -> list[Finished]:
    tokens = store.token_store()
    describe = tokens.tokens if tokens else partial(_fresh_codes, store.vocabulary, store.ignored)
    outcomes = _extract_run(describe, run, progress)
    return [_keep(store, sample, outcome) for sample, outcome in zip(run, outcomes, strict=True)]


def _fill_on_cluster(
    store: CodeStore, runs: Sequence[Run], scheduler: str, progress: Progress
) -> Iterator[Finished]:
    """The workers write nothing. What they send back is kept here."""
    tokens = store.token_store()
    to_send = []
    for run in runs:
        has_tokens = tokens is not None and all(map(tokens.has, run))
        if has_tokens or not _file_of(run).exists():  # A file that has gone is no fault of the workers'.
            yield from _fill_here(store, run, progress)
        else:
            to_send.append(run)

    batches = [to_send[first : first + _RUNS_A_BATCH] for first in range(0, len(to_send), _RUNS_A_BATCH)]
    describe = (
        partial(_fresh_tokens, tokens.portable())
        if tokens
        else partial(_fresh_codes, store.vocabulary, store.ignored)
    )
    work = partial(_extract_on_worker, describe)
    answers = map_on_cluster(scheduler, _STAGE, work, [_portable(batch) for batch in batches], progress)
    with closing(answers):
        for outcomes, batch in zip(answers, batches, strict=True):
            samples = [sample for run in batch for sample in run]
            for sample, outcome in zip(samples, outcomes, strict=True):
                yield _keep(store, sample, outcome)


def _portable(batch: Sequence[Run]) -> list[list[_PortableSample]]:
    return [list(map(_PortableSample.of, run)) for run in batch]


def _extract_on_worker(describe: Describe, batch: Sequence[Sequence[_PortableSample]]) -> list[Outcome]:
    """Return the outcomes of all the samples in a batch of runs, in order."""
    runs = [list(map(_PortableSample.sample, run)) for run in batch]
    files = [_file_of(run) for run in runs]
    if not any(file.exists() for file in files):
        raise UserError(f"A Dask worker cannot see {files[0]}. Workers need the data at the same path.")
    return [outcome for run in runs for outcome in _extract_run(describe, run)]
