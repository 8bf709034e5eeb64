"""Save and load a `.tvmodel`: a safetensors file whose header describes the model in JSON."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from tileviz.engine import __version__
from tileviz.engine.errors import UserError
from tileviz.engine.learning.adopting import Content
from tileviz.engine.learning.model import MODEL_SUFFIX, Model
from tileviz.engine.learning.model_file.container import Container
from tileviz.engine.learning.model_file.records import Arrays, ModelRecord, Record, model_of, record_of
from tileviz.engine.learning.pyramid_training import with_pyramid
from tileviz.engine.learning.training import Training
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

FORMAT = 1
_FILE = Container("model", MODEL_SUFFIX, FORMAT)


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A model with the settings to apply it by, and its classes' colours.

    `pixel_size` is one that the user gave, in micrometres. It serves only pictures that state none.
    """

    model: Model
    settings: HeatmapSettings
    colours: Mapping[str, str]
    pixel_size: float | None = None

    @classmethod
    def of(
        cls,
        training: Training,
        settings: HeatmapSettings,
        colours: Mapping[str, str],
        progress: Progress = QUIET,
    ) -> "SavedModel":
        """Return what was learned, with no more need of its examples' files."""
        model = with_pyramid(training, progress) if settings.method == "spm" else training.model
        given = settings.pixel_size
        sizes = [given] if given else [each.pixel_size for each in training.examples if each.pixel_size]
        model = replace(model.identified(progress), pixel_size=median(sizes) if sizes else None)
        own_colours = {name: colours[name] for name in model.classes if name in colours}
        return cls(model, replace(settings, pixel_size=None), own_colours, given)


class _Description(Record):
    """`learned_from` has the content of each example, with its first frame and the one past its last."""

    tileviz: str
    model: ModelRecord
    settings: HeatmapSettings
    colours: dict[str, str]
    learned_pixel_size: float | None
    given_pixel_size: float | None
    learned_from: list[tuple[Content, int, int]]
    learned_longest_side: int | None = None


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise `UserError` if a model may not be saved here. It replaces only another model."""
    _FILE.check_destination(path, inputs)


def save_model(path: Path, saved: SavedModel, inputs: Iterable[Path] = ()) -> None:
    """Write a model whole or not at all, and never in the place of one of the `inputs`."""
    check_destination(path, inputs)
    model = saved.model
    if model.provisional:
        raise UserError("The model is still provisional. Save it when the learning has finished.")
    record, arrays = record_of(model)
    description = _Description(
        tileviz=__version__,
        model=record,
        settings=saved.settings,
        colours=dict(saved.colours),
        learned_pixel_size=model.pixel_size,
        learned_longest_side=model.longest_side,
        given_pixel_size=saved.pixel_size,
        learned_from=sorted((content, frames.start, frames.stop) for content, frames in model.contents),
    )
    _FILE.write(path, description, arrays)


def load_model(path: Path) -> SavedModel:
    """Read a model. Raise `UserError` if the file is no model, is damaged, or is of a newer format."""
    return _FILE.read(path, partial(_built, path))


def _built(path: Path, described: Any, arrays: Arrays) -> SavedModel:
    description = _Description.model_validate(described)
    model = replace(
        model_of(description.model, arrays, path.parent),
        name=path.name,
        pixel_size=description.learned_pixel_size,
        longest_side=description.learned_longest_side,
        contents=frozenset((content, range(*span)) for content, *span in description.learned_from),
    )
    return SavedModel(model, description.settings, description.colours, description.given_pixel_size)
