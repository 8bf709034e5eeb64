"""Save and load a `.tvmodel`: a safetensors file whose header describes the model in JSON."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError

from tileviz import __version__
from tileviz.engine.errors import UserError, reason
from tileviz.engine.io.export_folder import refuse_inputs
from tileviz.engine.io.storage import open_regular, replacing
from tileviz.engine.learning.adopting import Content
from tileviz.engine.learning.model import MODEL_SUFFIX, Model, is_model_file
from tileviz.engine.learning.model_file.records import ModelRecord, Record, checksum, model_of, record_of
from tileviz.engine.learning.training import Training, with_pyramid
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings

FORMAT = 1
_KEY = "tileviz model"
#: A safetensors file starts with the length of its header, in this many bytes.
_LENGTH_BYTES = 8
#: A model's key lies within this many bytes of the start, so even a truncated one is known for a model.
_START_BYTES = 64
_DAMAGED = "it is damaged or incomplete. Copy it or save it again"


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


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise `UserError` if a model may not be saved here. It replaces only another model."""
    refuse_inputs([path], inputs)
    if os.path.lexists(path) and not _holds_model(path):
        raise UserError(f"Will not replace {path}, since it is not a model. Choose another name.")
    if not is_model_file(path):
        raise UserError(f"The name of a model ends in {MODEL_SUFFIX}, unlike {path}.")


def _holds_model(path: Path) -> bool:
    try:
        with open_regular(path) as stream:
            return _KEY.encode() in stream.read(_START_BYTES)
    except OSError:
        return False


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
        given_pixel_size=saved.pixel_size,
        learned_from=sorted((content, frames.start, frames.stop) for content, frames in model.contents),
    ).model_dump(mode="json")
    header = {"format": FORMAT, "sha256": checksum(description, arrays), "description": description}
    with replacing(path, durable=True) as stream:
        stream.write(safetensors.numpy.save(arrays, {_KEY: json.dumps(header)}))


def load_model(path: Path) -> SavedModel:
    """Read a model. Raise `UserError` if the file is no model, is damaged, or is of a newer format."""
    try:
        return _loaded(path)
    except OSError as error:
        cause = reason(error)
    except UserError as error:
        cause = str(error)
    except (ValueError, LookupError, TypeError, RecursionError, SafetensorError):
        cause = _DAMAGED
    raise UserError(f"Cannot open the model {path}: {cause}.")


def _loaded(path: Path) -> SavedModel:
    with open_regular(path) as stream:
        if not _holds_model(path):
            raise UserError("it is not a tileviz model, or its start is damaged")
        data = stream.read()
    header = _header(data)
    if header["format"] > FORMAT:
        raise UserError(
            f"it has format {header['format']}, from a newer version of tileviz. Upgrade tileviz to use it"
        )
    arrays = safetensors.numpy.load(data)
    if header["format"] != FORMAT or header["sha256"] != checksum(header["description"], arrays):
        raise UserError(_DAMAGED)
    description = _Description.model_validate(header["description"])
    model = replace(
        model_of(description.model, arrays, path.parent),
        name=path.name,
        pixel_size=description.learned_pixel_size,
        contents=frozenset((content, range(*span)) for content, *span in description.learned_from),
    )
    return SavedModel(model, description.settings, description.colours, description.given_pixel_size)


def _header(data: bytes) -> Any:
    """Return our entry in the file's metadata, which safetensors reads only by mapping a whole file."""
    length = int.from_bytes(data[:_LENGTH_BYTES], "little")
    return json.loads(json.loads(data[_LENGTH_BYTES : _LENGTH_BYTES + length])["__metadata__"][_KEY])
