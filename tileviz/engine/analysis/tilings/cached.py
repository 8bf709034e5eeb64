"""Keep the latest rankings and their chance levels in the cache, so that reopened work is ranked at once."""

import io
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, rank_mask, shuffled_bests
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import fingerprint
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.fitness import TileCounts
from tileviz.engine.tiling.listing import Listing
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import SortedTilings

#: Raise this whenever pooling, fitness, the noise's price or the shuffles change, since it is in every key.
REVISION = 1
#: For each vocabulary: this many entries, of up to this many bytes.
KEPT, _LARGEST = 24, 16_000_000


def _recalled(
    what: str,
    question: Comparison,
    listing: Listing,
    compute: Callable[[], Sequence[ArrayLike]],
    progress: Progress,
) -> list[np.ndarray]:
    """The arrays of `compute`, which may depend on the question and the listing alone."""
    store, source = question.encoded.store, question.source
    data = [
        (fingerprint(s), s.classes(source)) for s in progress.track("Looking in the cache", question.ready)
    ]
    settings = (what, REVISION, question.classes, question.fitness, question.target, store.ignored)
    folder = cache_root() / "rankings" / store.vocabulary.digest
    entry = folder / key(*settings, listing.mask.name, np.packbits(listing.regions).tobytes(), data)
    if (saved := read_entry(entry)) is not None:
        return list(np.load(io.BytesIO(saved)).values())
    arrays, stream = list(map(np.asarray, compute())), io.BytesIO()
    if sum(array.nbytes for array in arrays) <= _LARGEST:
        np.savez(stream, *arrays)
        with suppress(UserError, OSError):  # The result is good even if it cannot be kept.
            write_entry(entry, stream.getvalue())
            for old in sorted(folder.glob("[!.]*"), key=os.path.getmtime)[:-KEPT]:
                old.unlink()
    return arrays


def cached_ranking(
    question: Comparison,
    mask: Mask,
    listing: Listing | None,
    lam: float | None = None,
    progress: Progress = QUIET,
) -> RankedMask:
    """Like `rank_mask`. A search, and a provisional ranking, are not kept."""
    if listing is None or question.encoded.provisional:
        return rank_mask(question, mask, listing, lam, progress)

    def compute() -> list[ArrayLike]:
        [counts] = question.counts(mask, progress)
        table = question.scorer(counts, question.noise)(listing.regions, progress)
        return [counts.inside, counts.total, counts.sizes, counts.samples, question.noise, table]

    inside, total, sizes, samples, noise, table = _recalled("ranking", question, listing, compute, progress)
    scorer = question.scorer(TileCounts(inside, total, sizes, float(samples), mask.areas), float(noise))
    return RankedMask(question, scorer, SortedTilings.by_fitness(listing, table, scorer.fitness))


def with_chance(ranked: RankedMask, progress: Progress = QUIET) -> RankedMask:
    """An exhaustive ranking with its chance level."""
    question, listing = ranked.question, ranked.tilings.listing
    if not listing.complete or question.encoded.provisional:
        return ranked
    [rows] = _recalled(
        "chance", question, listing, lambda: [shuffled_bests(question, listing, progress)], progress
    )
    ranked = replace(
        ranked, shuffled=tuple(dict(zip(listing.groups, row, strict=True)) for row in rows.tolist())
    )
    ranked.gain()  # Its first call imports SciPy, which must not happen on the window's thread.
    return ranked
