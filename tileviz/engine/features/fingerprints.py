"""Name the version of a sample's file for the cache, and say when the file cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from tileviz.engine.dataset.model import Sample
from tileviz.engine.errors import UserError, reason
from tileviz.engine.features.backbones.base import ModelError
from tileviz.engine.io.media import DECODING_REVISION, stamp_of
from tileviz.engine.io.storage import key


class Unreadable(UserError):
    """One sample's file cannot be decoded. Jobs list it and go on."""

    def __init__(self, sample: Sample, cause: str) -> None:
        super().__init__(f"Cannot read {sample.path}: {cause}.")
        self.cause = cause


def fingerprint(sample: Sample) -> str:
    """Return a name for this version of a sample, which changes whenever its pixels may have."""
    try:
        stamps = [stamp_of(path) for path in sample.paths]
    except OSError as error:
        raise Unreadable(sample, reason(error)) from error
    levels = sample.levels.digest if sample.levels else None
    return key(str(sample.path), *stamps, sample.slice or sample.interval, levels, DECODING_REVISION)


@contextmanager
def blaming_file(sample: Sample) -> Iterator[None]:
    """Turn a `UserError` from reading and describing a sample into `Unreadable`, unless it is the model's."""
    try:
        yield
    except ModelError:
        raise
    except UserError as error:
        raise Unreadable(sample, str(error)) from error
