"""What the last run of learning read of its examples, so that after an edit only the change is read."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from weakref import WeakKeyDictionary

from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.coverage import Size
from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.features.fingerprints import fingerprint
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.media import stamp_of
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.parallel import parallel_map
from tileviz.engine.progress import Progress

#: Codes beyond this many bytes are not kept. It is room for about 600 pictures' tokens at standard detail.
_MOST_BYTES = 2**28
#: A point's place, word and weight take at most this.
_BYTES_A_POINT = 16


class ExampleCache:
    """The codes and the ground truth of one set of examples. A new set takes the place of the last."""

    def __init__(self, store: CodeStore) -> None:
        self._store = store
        self._codes: dict[str, Codes] = {}
        self._truths: dict[Hashable, GroundTruth] = {}

    def codes(self, samples: Sequence[Sample], progress: Progress) -> list[Codes]:
        """Return each sample's codes. A file that has changed is read again."""
        versions = [fingerprint(sample) for sample in samples]
        earlier = self._codes
        missing = [
            sample for sample, version in zip(samples, versions, strict=True) if version not in earlier
        ]
        read = partial(self._store.codes, progress=progress.silent())
        fresh = iter(list(parallel_map(read, missing, progress, "Reading features")))
        pictures = [earlier[version] if version in earlier else next(fresh) for version in versions]

        kept = {}
        room = _MOST_BYTES
        for version, codes in zip(versions, pictures, strict=True):
            room -= codes.patches.nbytes + _BYTES_A_POINT * len(codes)
            if room >= 0:
                kept[version] = codes
        self._codes = kept
        return pictures

    def truths(
        self,
        truth_of: Callable[[Sample, Size, bool], GroundTruth],
        questions: Sequence[tuple[Sample, Size, bool]],
        meaning: Hashable,
        progress: Progress,
    ) -> list[GroundTruth]:
        """Return `truth_of` each question. `meaning` is all else that the answers depend on."""
        kept: dict[Hashable, GroundTruth] = {}
        truths = []
        for question in progress.track("Reading labels", questions):
            key = (meaning, question, _label_image_stamps(question[0]))
            kept[key] = truth = self._truths.get(key) or truth_of(*question)
            truths.append(truth)
        self._truths = kept
        return truths


def _label_image_stamps(sample: Sample) -> Hashable:
    try:
        return tuple(stamp_of(image.path) for image in sample.label_images)
    except OSError:  # No truth is kept under this, since reading the file fails too, and says why.
        return None


_caches: WeakKeyDictionary[Encoded, ExampleCache] = WeakKeyDictionary()


def cache_for(encoded: Encoded) -> ExampleCache:
    """Return the cache of these words. Its memory is freed with them."""
    return _caches.setdefault(encoded, ExampleCache(encoded.store))


def hand_on(earlier: Encoded, later: Encoded) -> None:
    """Let the words of a changed set of examples use the cache of the last, if they have the same store."""
    if earlier.store == later.store:
        _caches[later] = cache_for(earlier)
