"""Save and load a vocabulary alone, as a `.tvwords` file."""

from pathlib import Path
from typing import Any

import numpy as np

from tileviz.engine.dataset.model import Area
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.learning.model_file.container import Container
from tileviz.engine.learning.model_file.records import (
    Arrays,
    Record,
    VocabularyRecord,
    vocabulary_of,
    vocabulary_record,
)

_FILE = Container("vocabulary", ".tvwords", format=1)


class _Description(Record):
    """If the words are `precomputed`, they stand for the user's own descriptors, whatever the kind says."""

    vocabulary: VocabularyRecord
    ignored: tuple[Area, ...]
    precomputed: bool


def save_vocabulary(vocabulary: Vocabulary, path: Path, precomputed: bool = False) -> None:
    _FILE.check_destination(path)
    record = vocabulary_record(vocabulary)
    description = _Description(vocabulary=record, ignored=vocabulary.ignored, precomputed=precomputed)
    _FILE.write(path, description, {"words": np.ascontiguousarray(vocabulary.centres)})


def load_vocabulary(path: Path) -> tuple[Vocabulary, bool]:
    """Return the vocabulary in a file, and whether it is of precomputed descriptors."""

    def built(described: Any, arrays: Arrays) -> tuple[Vocabulary, bool]:
        saved = _Description.model_validate(described)
        return vocabulary_of(saved.vocabulary, arrays["words"], saved.ignored, path.parent), saved.precomputed

    return _FILE.read(path, built)
