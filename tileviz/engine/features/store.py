"""Each sample's codes, extracted once and then read from the cache."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.features.fingerprints import Unreadable, blaming_file, fingerprint
from tileviz.engine.features.ignoring import margin_of, without_areas
from tileviz.engine.features.kinds import NO_PATCHES
from tileviz.engine.features.tokens import TokenStore
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import FeatureSettings

#: The vocabulary of a saved model that needs no words. No picture is read to find that it has none.
NO_VOCABULARY = Vocabulary(FeatureSettings(), np.empty((0, 0), np.float32), ())
_NO_CODES = Codes(np.empty((0, 2), np.uint16), np.empty(0, np.uint16), NO_PATCHES)


def _token_store(vocabulary: Vocabulary, ignored: tuple[Area, ...]) -> TokenStore | None:
    """Return the store of the tokens that a vocabulary's words stand for, if its features have any."""
    if not vocabulary.kind.network:
        return None
    return TokenStore(vocabulary.settings, vocabulary.weights, ignored)


def extract(
    sample: Sample,
    vocabulary: Vocabulary,
    frames: list[int],
    progress: Progress = QUIET,
    reader: Reader | None = None,
    ignored: tuple[Area, ...] = (),
) -> Codes:
    """Compute the codes of an image, or of these frames of a video together, without the cache."""
    if tokens := _token_store(vocabulary, ignored):
        return vocabulary.encode_tokens(tokens.compute(sample, frames, progress, reader))
    with blaming_file(sample):
        views = read_views(sample, frames, vocabulary.kind, progress, reader, ignored)
        return Codes.joined([vocabulary.encode(view) for view in views])


@dataclass(frozen=True)
class CodeStore:
    """The cached codes of one vocabulary. It holds nothing in memory.

    The `ignored` areas are covered before a picture is described, and the cover's own words are dropped.
    A network's tokens are not in these entries: they are read from the `TokenStore`, and joined to the words.
    """

    vocabulary: Vocabulary
    ignored: tuple[Area, ...] = ()

    @cached_property
    def _folder(self) -> Path:
        digest = self.vocabulary.digest
        return cache_root() / "codes" / (key(digest, self.ignored) if self.ignored else digest)

    def token_store(self) -> TokenStore | None:
        return _token_store(self.vocabulary, self.ignored)

    def _entry(self, sample: Sample) -> Path:
        return self._folder / fingerprint(sample)

    def has(self, sample: Sample) -> bool:
        tokens = self.token_store()
        try:
            return self._entry(sample).exists() and (tokens is None or tokens.has(sample))
        except Unreadable:
            return False

    def heeded(self, sample: Sample, codes: Codes) -> Codes:
        """Return the codes of a covered picture without those of its cover."""
        if not self.ignored:
            return codes
        return without_areas(codes, self.ignored, margin_of(sample, self.vocabulary.kind))

    def keep(self, sample: Sample, data: bytes) -> None:
        write_entry(self._entry(sample), data)

    def keep_tokens(self, sample: Sample, tokens: np.ndarray) -> None:
        """Keep the words of a sample's tokens, and the tokens too unless their store has them already."""
        store = self.token_store()
        if store and not store.has(sample):
            store.keep(sample, tokens)
        self._with_words(sample, tokens)

    def codes(self, sample: Sample, progress: Progress = QUIET) -> Codes:
        if not len(self.vocabulary):
            return _NO_CODES
        if tokens := self.token_store():
            return self.heeded(sample, self._with_words(sample, tokens.tokens(sample, progress)))
        if (data := read_entry(self._entry(sample))) is not None:
            return self.heeded(sample, Codes.from_bytes(data))
        frames = described_frames(sample, self.vocabulary.kind)
        codes = extract(sample, self.vocabulary, frames, progress, ignored=self.ignored)
        self.keep(sample, codes.to_bytes())
        return self.heeded(sample, codes)

    def _with_words(self, sample: Sample, tokens: np.ndarray) -> Codes:
        """Return a sample's tokens with their words, which are found and kept if the cache lacks them."""
        if (data := read_entry(self._entry(sample))) is not None:
            return replace(Codes.from_bytes(data), patches=tokens.astype(np.float16, copy=False))
        codes = self.vocabulary.encode_tokens(tokens)
        self.keep(sample, replace(codes, patches=NO_PATCHES).to_bytes())
        return codes

    def frame_codes(self, sample: Sample, frame: int, progress: Progress = QUIET) -> Codes:
        """Return the codes of what is on screen: an image, or one frame of a video."""
        if sample.frames is None or not len(self.vocabulary):
            return self.codes(sample, progress)
        return self.heeded(sample, extract(sample, self.vocabulary, [frame], progress, ignored=self.ignored))
