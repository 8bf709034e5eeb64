"""Each sample's codes, extracted once and then read from the cache."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Area, Sample, outside
from tileviz.engine.errors import UserError, reason
from tileviz.engine.features.views import described_frames, read_views
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.cache import read_entry, write_entry
from tileviz.engine.io.media import DECODING_REVISION, stamp_of
from tileviz.engine.io.storage import cache_root, key
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.progress import QUIET, Progress


class Unreadable(UserError):
    """One sample's file cannot be decoded. Jobs list it and go on."""

    def __init__(self, sample: Sample, cause: str) -> None:
        super().__init__(f"Cannot read {sample.path}: {cause}.")
        self.cause = cause


def fingerprint(sample: Sample) -> str:
    """Return a name for this version of a sample, which changes whenever its pixels may have."""
    try:
        stamp = stamp_of(sample.path)
    except OSError as error:
        raise Unreadable(sample, reason(error)) from error
    return key(str(sample.path), *stamp, sample.interval, DECODING_REVISION)


def extract(
    sample: Sample,
    vocabulary: Vocabulary,
    frames: list[int],
    progress: Progress = QUIET,
    reader: Reader | None = None,
) -> Codes:
    """Extract the codes of an image, or of these frames of a video together."""
    if vocabulary.weights and vocabulary.kind.weights(vocabulary.settings) != vocabulary.weights:
        raise UserError(f"The weights in {vocabulary.settings.model} have changed. Open the data again.")
    vocabulary.kind.prepare(vocabulary.settings, progress)
    try:
        views = read_views(sample, frames, vocabulary.kind, progress, reader)
        return Codes.joined([vocabulary.encode(view) for view in views])
    except UserError as error:
        raise Unreadable(sample, str(error)) from error


@dataclass(frozen=True)
class CodeStore:
    """The cached codes of one vocabulary. It holds nothing in memory.

    A video's words in the `ignored` areas are dropped as they are read, so changing those costs nothing.
    """

    vocabulary: Vocabulary
    ignored: tuple[Area, ...] = ()

    @cached_property
    def _folder(self) -> Path:
        return cache_root() / "codes" / self.vocabulary.digest

    def _entry(self, sample: Sample) -> Path:
        return self._folder / fingerprint(sample)

    def has(self, sample: Sample) -> bool:
        try:
            return self._entry(sample).exists()
        except Unreadable:
            return False

    def heeded(self, sample: Sample, codes: Codes) -> Codes:
        """Return the codes without a video's words in the ignored areas."""
        if self.ignored and sample.frames:
            return codes.only(outside(self.ignored, codes.positions))
        return codes

    def keep(self, sample: Sample, data: bytes) -> None:
        write_entry(self._entry(sample), data)

    def codes(self, sample: Sample, progress: Progress = QUIET) -> Codes:
        if (data := read_entry(self._entry(sample))) is not None:
            return self.heeded(sample, Codes.from_bytes(data))
        codes = extract(sample, self.vocabulary, described_frames(sample, self.vocabulary.kind), progress)
        self.keep(sample, codes.to_bytes())
        return self.heeded(sample, codes)

    def frame_codes(self, sample: Sample, frame: int, progress: Progress = QUIET) -> Codes:
        """Return the codes of what is on screen: an image, or one frame of a video."""
        if sample.frames is None:
            return self.codes(sample, progress)
        return self.heeded(sample, extract(sample, self.vocabulary, [frame], progress))
