"""Propose the unmarked stretches of a recording that are like its marked events."""

import cv2
import numpy as np

from tileviz.engine.dataset.model import Area, Event, Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.dataset.windows import WINDOW, in_windows, touched, window, window_count
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.store import Unreadable
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.pooling import tile_histograms

_PROPOSALS = 30
#: A proposal scores this share of the way from the usual windows up to the marked ones, which is
#: lenient because those score high just by being in their own mean.
_LIKENESS = 0.25


def find_similar(
    recording: Sample,
    label: str,
    vocabulary: Vocabulary,
    ignored: tuple[Area, ...],
    scheduler: str | None = None,
    progress: Progress = QUIET,
) -> list[Event]:
    """Unmarked stretches whose words, and where they fall, are like this label's events. Best first."""
    windows = [window(recording, number) for number in range(window_count(recording))]
    store = encode_samples(windows, vocabulary, scheduler, progress.part()).ignoring(ignored).store
    mask = parse_mask("rectangle:4x4")

    def described(sample: Sample) -> np.ndarray:
        """In halves: which words there are, and roughly where they fall."""
        try:
            counts = tile_histograms(store.codes(sample, progress), mask, len(vocabulary))
        except Unreadable:
            counts = np.zeros((len(mask), len(vocabulary)))
        where = cv2.GaussianBlur(counts.sum(axis=1).reshape(4, 4), (3, 3), 0.7, borderType=cv2.BORDER_REFLECT)
        return np.sqrt(np.append(counts.sum(axis=0), where) / max(2 * counts.sum(), 1))

    places = {sample.interval: place for place, sample in enumerate(windows)}
    marked = [places[sample.interval] for sample in in_windows([recording]) if label in sample.labels]
    if not marked:
        raise UserError(f"Mark an event as “{label}” first.")
    wanted = sum(described(windows[place]) for place in marked) / len(marked)
    usual = stratified(windows)[:200]
    telling = wanted - sum(map(described, usual)) / len(usual)
    scores = np.array(
        [described(sample) @ telling for sample in progress.track("Comparing windows", windows)]
    )
    free = np.ones(len(windows), bool)
    free[[number for event in recording.events for number in touched(recording, event)]] = False
    if not free.any():
        return []
    floor, own = np.percentile(scores[free], 30), np.median(scores[marked])
    edges = np.flatnonzero(
        np.diff(free & (scores > floor + _LIKENESS * (own - floor)), prepend=False, append=False)
    )
    runs = sorted(edges.reshape(-1, 2).tolist(), key=lambda run: -scores[run[0] : run[1]].max())
    return [Event(label, first * WINDOW, windows[end - 1].span[1]) for first, end in runs[:_PROPOSALS]]
