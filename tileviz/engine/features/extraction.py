"""Extract the codes that the cache lacks, on this machine's cores or on a cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial

from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.cluster import map_on_cluster
from tileviz.engine.features.store import CodeStore, Unreadable, extract
from tileviz.engine.features.views import described_frames
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import QUIET, Progress

_STAGE = "Extracting features"
_RUN = 600  # Frames of a recording that one worker decodes in one go.
_BATCH = 8  # Runs that go to a cluster's worker together, so that the vocabulary is sent less often.

Extracted = tuple[Sample, bytes | Problem]


def _runs(missing: Sequence[Sample], fair: int) -> list[list[Sample]]:
    """After the first `fair` samples, neighbouring windows go together, which spares a seek for each."""
    runs: dict[object, list[Sample]] = {}
    for place, sample in enumerate(missing):
        together = sample.interval and place >= fair and (sample.path, sample.interval[0] // _RUN)
        runs.setdefault(together or place, []).append(sample)
    return [sorted(run, key=lambda sample: sample.span) for run in runs.values()]


def _extract_runs(
    vocabulary: Vocabulary, runs: Sequence[Sequence[Sample]], progress: Progress = QUIET
) -> list[Extracted]:
    """It writes nothing, and takes and gives only what can be pickled."""
    outcomes: list[Extracted] = []
    for run in runs:
        reader = None
        with suppress(UserError):  # Each window then meets the trouble itself.
            reader = Reader(run[0].path, progress) if len(run) > 1 else None
        with reader or nullcontext():
            for sample in run:
                try:
                    codes = extract(
                        sample, vocabulary, described_frames(sample, vocabulary.kind), progress, reader
                    )
                    outcomes.append((sample, codes.to_bytes()))
                except Unreadable as error:
                    outcomes.append((sample, Problem(str(sample.path), error.cause)))
    return outcomes


def _extract_remotely(vocabulary: Vocabulary, runs: Sequence[Sequence[Sample]]) -> list[Extracted]:
    if not any(run[0].path.exists() for run in runs):
        raise UserError(
            f"A Dask worker cannot see {runs[0][0].path}. Workers need the data at the same path."
        )
    return _extract_runs(vocabulary, runs)


def _kept(store: CodeStore, outcomes: list[Extracted]) -> list[tuple[Sample, Problem | None]]:
    found: list[tuple[Sample, Problem | None]] = []
    for sample, outcome in outcomes:
        try:
            if isinstance(outcome, bytes):
                store.keep(sample, outcome)
        except Unreadable as error:  # The file has gone meanwhile.
            outcome = Problem(str(sample.path), error.cause)
        found.append((sample, outcome if isinstance(outcome, Problem) else None))
    return found


def fill_cache(
    store: CodeStore, missing: Sequence[Sample], fair: int, scheduler: str | None, progress: Progress
) -> Iterator[tuple[Sample, Problem | None]]:
    """Each sample as it is done. The first `fair` keep their order."""
    runs, vocabulary = _runs(missing, fair), store.vocabulary
    if scheduler:
        gone = [run for run in runs if not run[0].path.exists()]  # No fault of the workers'.
        yield from _kept(store, _extract_runs(vocabulary, gone, progress))
        runs = [run for run in runs if run not in gone]
        batches = [runs[first : first + _BATCH] for first in range(0, len(runs), _BATCH)]
        remote = map_on_cluster(scheduler, _STAGE, partial(_extract_remotely, vocabulary), batches, progress)
        with closing(remote):
            for outcomes in remote:
                yield from _kept(store, outcomes)
    else:
        vocabulary.kind.prepare(vocabulary.settings, progress)
        for done in parallel_map(
            lambda run: _kept(store, _extract_runs(vocabulary, [run], progress)), runs, progress, _STAGE
        ):
            yield from done
