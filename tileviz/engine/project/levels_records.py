"""Keep a dataset's `Levels` in its project, and give some to a project that was saved without."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tileviz.engine.dataset.levels import Levels
from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.images import read_header
from tileviz.engine.io.levels import with_levels
from tileviz.engine.io.media import suffix
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import MissingSample
from tileviz.engine.project.schema import LevelsRecord

_NEVER_DEEP = frozenset({".jpg", ".jpeg", ".webp", ".bmp", ".gif"})


def levels_records(samples: Sequence[Sample]) -> tuple[LevelsRecord, ...]:
    """Return a record for each number of channels that the samples have."""
    by_count = {len(sample.channels): sample.levels for sample in samples if sample.levels}
    return tuple(
        LevelsRecord(channels=levels.channels, extremes=base64.b64encode(levels.extremes))
        for levels in by_count.values()
    )


def with_saved_levels(
    samples: list[Sample],
    missing: list[MissingSample],
    records: Sequence[LevelsRecord] | None,
    progress: Progress,
) -> tuple[list[Sample], list[MissingSample]]:
    """Return a project's samples with their levels. Without `records`, their files are asked."""
    if records is None:
        samples = [_as_its_file_says(sample) for sample in progress.track("Checking pictures", samples)]
    saved = (Levels(record.channels, record.extremes) for record in records or ())
    by_count = {len(levels.channels): levels for levels in saved if levels.is_whole}

    def restored(sample: Sample) -> Sample:
        return replace(sample, levels=by_count.get(len(sample.channels))) if sample.channels else sample

    missing = [lost._replace(sample=restored(lost.sample)) for lost in missing]
    return list(with_levels(list(map(restored, samples)), progress)), missing


def _as_its_file_says(sample: Sample) -> Sample:
    if sample.frames is None and suffix(sample.path.name) not in _NEVER_DEEP:
        with suppress(UserError):
            header = read_header(sample.path)
            return replace(sample, channels=header.channels, pixel_size=header.pixel_size)
    return sample
