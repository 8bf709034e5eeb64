"""Each sample's tokens: computed once, and then read from the cache by whatever needs them."""

import io
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.features.backbones import models, running
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.features.fingerprints import Unreadable, blaming_file, fingerprint
from tileviz.engine.features.kinds import KINDS, grid_identity
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

#: A lock for each entry in use, so that two jobs that want one picture at once run the network once.
_entry_locks: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
_finding_lock = threading.Lock()


def check_weights(settings: FeatureSettings, weights: str, progress: Progress) -> None:
    """Refuse to go on if the model's files no longer have the digest `weights`."""
    if models.weights_digest(settings.model, progress) != weights:
        raise ModelError(f"The weights in {settings.model} have changed. Open the data again.")


@dataclass(frozen=True)
class TokenStore:
    """The tokens of samples under one network, whose files have the digest `weights`.

    It needs no vocabulary, holds nothing in memory, and loads the network only for what the cache lacks.
    The network is never shown the `ignored` areas.
    """

    settings: FeatureSettings
    weights: str
    ignored: tuple[Area, ...] = ()

    @classmethod
    def open(cls, settings: FeatureSettings, progress: Progress = QUIET) -> "TokenStore":
        """Return the store for a network's settings. A model that is not on this machine is downloaded."""
        return cls(settings, models.weights_digest(settings.model, progress))

    def _entry(self, sample: Sample) -> Path:
        name = key(self.weights, grid_identity(self.settings), *self.ignored)
        return cache_root() / "tokens" / name / fingerprint(sample)

    def has(self, sample: Sample) -> bool:
        try:
            return self._entry(sample).exists()
        except Unreadable:
            return False

    def keep(self, sample: Sample, tokens: np.ndarray) -> None:
        stream = io.BytesIO()
        np.save(stream, tokens, allow_pickle=False)
        write_entry(self._entry(sample), stream.getvalue())

    def tokens(self, sample: Sample, progress: Progress = QUIET, reader: Reader | None = None) -> np.ndarray:
        """Return a sample's tokens as (frames, rows, columns, dimensions). An image has one frame.

        A file that cannot be decoded raises `Unreadable`. A `reader` is already open on a video's file.
        """
        entry = self._entry(sample)
        with _finding_lock:
            lock = _entry_locks.setdefault(entry, threading.Lock())
        with lock:
            if (data := read_entry(entry)) is not None:
                return np.load(io.BytesIO(data), allow_pickle=False)
            frames = described_frames(sample, KINDS[self.settings.kind])
            tokens = self.compute(sample, frames, progress, reader)
            self.keep(sample, tokens)
            return tokens

    def compute(
        self, sample: Sample, frames: Sequence[int], progress: Progress = QUIET, reader: Reader | None = None
    ) -> np.ndarray:
        """Run the network on an image, or on these frames of a video, and write nothing."""
        check_weights(self.settings, self.weights, progress)
        with blaming_file(sample):
            views = read_views(sample, frames, KINDS[self.settings.kind], progress, reader, self.ignored)
            return np.stack([running.tokens(view, self.settings, progress) for view in views])

    def portable(self) -> "TokenStore":
        """Return a store that computes the same on any machine, whether or not that has a GPU."""
        return replace(self, settings=replace(self.settings, precision=running.precision_of(self.settings)))
