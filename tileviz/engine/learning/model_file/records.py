"""A model as a description and named arrays, which is what its file holds.

Every name here is part of the file format, and so are the fields of the classifiers in `_PARTS`.
"""

import hashlib
import json
import os
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from tileviz.engine.dataset.levels import GRID, Levels
from tileviz.engine.dataset.model import Area, LabelSource
from tileviz.engine.errors import UserError
from tileviz.engine.features.backbones.running import precision_of
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.features.store import NO_VOCABULARY, CodeStore
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.learning.calibration import Calibration
from tileviz.engine.learning.logistic import PlaceScorer
from tileviz.engine.learning.model import Model
from tileviz.engine.learning.multinomial import Multinomial
from tileviz.engine.learning.one_vs_rest import OneVsRest
from tileviz.engine.learning.perceptron import Perceptron
from tileviz.engine.learning.pixel_classifier import PixelClassifier
from tileviz.engine.learning.word_classifiers import MeanScorer, SumScorer
from tileviz.engine.settings import FeatureSettings, Recipe

Arrays = dict[str, np.ndarray]

#: All that a classifier can be made of, by its name in the file. Loading makes nothing else.
_PARTS: dict[str, type] = {
    "pixels": PixelClassifier,
    "perceptron": Perceptron,
    "multinomial": Multinomial,
    "one-vs-rest": OneVsRest,
    "calibration": Calibration,
    "places": PlaceScorer,
    "word means": MeanScorer,
    "word sums": SumScorer,
}
_PART_NAMES = {part: name for name, part in _PARTS.items()}


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class VocabularyRecord(Record):
    """How pictures become words. A network of the user's own `is_local`, and is named without its folder."""

    features: FeatureSettings
    revision: int
    weights: str
    is_local: bool


class ChannelsRecord(Record):
    """The channels of one kind of picture, and the stored values that stand for black and white in each."""

    names: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]


class ModelRecord(Record):
    """All that decides a model's scores, beside its arrays. In `channels`, None is an ordinary picture."""

    classes: tuple[str, ...]
    classifier: dict[str, Any]
    vocabulary: VocabularyRecord | None
    ignored: tuple[Area, ...]
    channels: tuple[ChannelsRecord | None, ...]
    source: LabelSource
    recipe: Recipe
    round: int | None


def checksum(description: object, arrays: Arrays) -> str:
    """Return the SHA-256 digest of a description in JSON's types, and of the arrays."""
    digest = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def model_digest(model: Model) -> str:
    """Return a name that two models share only if they score alike. Saving and loading keep it."""
    record, arrays = record_of(model)
    return checksum(record.model_dump(mode="json", exclude_defaults=True), arrays)


def record_of(model: Model) -> tuple[ModelRecord, Arrays]:
    arrays: Arrays = {}
    if model.needs_words:
        arrays["words"] = model.store.vocabulary.centres
    if model.pyramid is not None:
        arrays["pyramid"] = model.pyramid
    ignored = model.store.ignored
    record = ModelRecord(
        classes=model.classes,
        classifier=_described(model.classifier, "classifier", arrays),
        vocabulary=vocabulary_record(model.store.vocabulary) if model.needs_words else None,
        ignored=ignored,
        channels=tuple(_channels_record(levels, ignored) if levels else None for levels in model.levels),
        source=model.source,
        recipe=model.recipe,
        round=model.round,
    )
    return record, {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def model_of(record: ModelRecord, arrays: Arrays, folder: Path) -> Model:
    """Return the model that a file in `folder` describes. A network of the user's own is sought there."""
    vocabulary = NO_VOCABULARY
    if record.vocabulary:
        vocabulary = vocabulary_of(record.vocabulary, arrays["words"], record.ignored, folder)
    return Model(
        record.classes,
        _built(record.classifier, arrays),
        CodeStore(vocabulary, record.ignored),
        record.source,
        record.recipe,
        round=record.round,
        pyramid=arrays.get("pyramid"),
        levels=tuple(_levels_of(channels) if channels else None for channels in record.channels),
    )


def _described(value: Any, name: str, arrays: Arrays) -> Any:
    """Return a classifier or one of its fields in JSON's types. Its arrays are added to `arrays`."""
    if isinstance(value, np.ndarray):
        if value is arrays.get("words"):
            return {"array": "words"}
        arrays[name] = value
        return {"array": name}
    if type(value) not in _PART_NAMES:
        return np.asarray(value).tolist()
    names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
    described = {field: _described(getattr(value, field), f"{name}.{field}", arrays) for field in names}
    return {"part": _PART_NAMES[type(value)], **described}


def _built(described: Any, arrays: Arrays) -> Any:
    """Undo `_described`."""
    if not isinstance(described, dict):
        return tuple(described) if isinstance(described, list) else described
    if "array" in described:
        return arrays[described["array"]]
    values = {field: _built(value, arrays) for field, value in described.items() if field != "part"}
    return _PARTS[described["part"]](**values)


def vocabulary_of(
    record: VocabularyRecord, centres: np.ndarray, ignored: tuple[Area, ...], folder: Path
) -> Vocabulary:
    """Undo `vocabulary_record`, for a file in `folder`."""
    features = record.features
    if record.revision != KINDS[features.kind].revision:
        raise UserError(f"this version of tileviz computes {features.kind} features differently")
    if record.is_local:
        features = replace(features, model=os.path.abspath(folder / features.model))
    return Vocabulary(features, centres, (), record.weights, ignored)


def vocabulary_record(vocabulary: Vocabulary) -> VocabularyRecord:
    features = vocabulary.settings
    if not vocabulary.kind.network:
        features = replace(features, model=FeatureSettings.model)
    elif features.precision == "auto":  # Another machine must compute as this one did.
        features = replace(features, precision=precision_of(features))
    is_local = os.path.isabs(features.model) or os.path.exists(features.model)
    if is_local:
        features = replace(features, model=Path(features.model).name)
    return VocabularyRecord(
        features=features, revision=vocabulary.kind.revision, weights=vocabulary.weights, is_local=is_local
    )


def _channels_record(levels: Levels, ignored: tuple[Area, ...]) -> ChannelsRecord:
    """Keep only the ranges, since the extremes that they come from are small copies of the pictures."""
    ranges = np.array(levels.separate_ranges(ignored), np.float32)
    return ChannelsRecord(names=levels.channels, ranges=ranges.tolist())


def _levels_of(record: ChannelsRecord) -> Levels:
    return Levels.of(record.names, [np.broadcast_to(record.ranges, (GRID, GRID, len(record.names), 2))])
