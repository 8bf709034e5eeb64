"""The records of a project file. docs/projects.md describes them.

The settings are the document's own dataclasses, so renaming one of their fields changes the format.
A change that old files cannot meet needs a new `VERSION` and a step in `upgrade`.
"""

from contextlib import suppress
from copy import deepcopy
from typing import Annotated, Any

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from tileviz.engine.dataset.model import Area, Flag
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Reading
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.dataset.windows import PAPER_WINDOW
from tileviz.engine.errors import UserError
from tileviz.engine.project.view import View
from tileviz.engine.settings import (
    RELEASED_TOKENS,
    EvaluationSettings,
    FeatureSettings,
    HeatmapSettings,
    TilingSettings,
)
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

#: Formats 1 and 2 had one flat view. These of its fields now lie in a workspace's record, under these names.
_MOVED_VIEW_FIELDS = {
    "tiling": ("tilings", "selected"),
    "tile": ("tilings", "tile"),
    "together": ("tilings", "together"),
    "divergence": ("tilings", "divergence"),
    "gallery": ("tilings", "gallery"),
    "underlay": ("tilings", "underlay"),
    "regions": ("tilings", "regions"),
    "equal": ("tilings", "equal"),
    "shade": ("decompose", "shade"),
    "smooth": ("decompose", "smooth"),
    "boxes": ("decompose", "boxes"),
    "shelf": ("decompose", "shelf"),
    "worst_first": ("decompose", "worst_first"),
    "round": ("decompose", "round"),
}

FORMAT = "tileviz-project"
VERSION = 3
#: A polygon's corner is two float32.
_CORNER_BYTES = 8


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def _with_area(frame: Area) -> Area:
    x0, y0, x1, y1 = frame
    if x1 <= x0 or y1 <= y0:
        raise ValueError("it has no area")
    return frame


def _whole_corners(points: bytes) -> bytes:
    if len(points) % _CORNER_BYTES:
        raise ValueError("it is cut short")
    return points


_Orientation = Annotated[int, Field(ge=1, le=8)]


class _FramedRecord(_Record):
    frame: Annotated[Area, AfterValidator(_with_area)]
    orientation: _Orientation


class PolygonsRecord(_FramedRecord):
    points: Annotated[Base64Bytes, AfterValidator(_whole_corners)]


class RunLengthsRecord(_FramedRecord):
    counts: str
    width: PositiveInt
    height: PositiveInt


class SegmentRecord(_FramedRecord):
    value: int


ShapeRecord = PolygonsRecord | RunLengthsRecord | SegmentRecord
BoxRecord = (
    tuple[str, Area] | tuple[str, Area, ShapeRecord] | tuple[str, Area, ShapeRecord | None, tuple[Flag, ...]]
)
_Points = Annotated[tuple[tuple[float, float], ...], Field(min_length=1)]
PaintRecord = tuple[str | None, _Points, Annotated[float, Field(gt=0)], NonNegativeInt]


class LabelImageRecord(_Record):
    path: str
    size: int
    changed: int
    digest: str
    regions: tuple[tuple[int, str | None, NonNegativeInt], ...]
    soft: bool
    orientation: _Orientation


class SampleRecord(_Record):
    id: str
    path: str
    size: int
    changed: int
    digest: str
    width: PositiveInt
    height: PositiveInt
    frames: PositiveInt | None = None
    interval: tuple[int, int] | None = None
    labels: tuple[str, ...] = ()
    boxes: tuple[BoxRecord, ...] = ()
    split: str | None = None
    group: str | None = None
    events: tuple[tuple[str, NonNegativeInt, PositiveInt], ...] = ()
    label_images: tuple[LabelImageRecord, ...] = ()
    unknown: tuple[BoxRecord, ...] = ()
    #: Projects from before boxes had flags name the classes whose boxes here are all difficult.
    difficult: tuple[str, ...] = ()
    paint: tuple[PaintRecord, ...] = ()
    accepted: bool = False


class VocabularyRecord(_Record):
    settings: FeatureSettings
    fitted_on: tuple[str, ...]
    weights: str = ""


class ProjectRecord(_Record):
    format: str = FORMAT
    version: int = VERSION
    root: str
    drawn: bool
    classes: dict[str, Annotated[str, Field(pattern="^#[0-9a-fA-F]{6}$")]]
    features: FeatureSettings
    vocabulary: VocabularyRecord | None
    heatmap_features: FeatureSettings | None = None
    heatmap_vocabulary: VocabularyRecord | None = None
    tiling: TilingSettings
    heatmap: HeatmapSettings
    evaluation: EvaluationSettings = EvaluationSettings()
    starred: tuple[Tiling, ...]
    masks: tuple[Annotated[str, AfterValidator(lambda text: parse_mask(text).name)], ...]
    strokes: tuple[Stroke, ...]
    ignored: tuple[Area, ...] = ()
    view: View
    corrections: Corrections = NO_CORRECTIONS
    reading: Reading | None = None


def upgrade(content: Any) -> dict[str, Any]:
    """Return the `project.json` of any released version as the current version has it.

    A field that a later version added needs no step, since it has a default.
    """
    is_project = isinstance(content, dict) and content.get("format") == FORMAT
    if not is_project or not isinstance(content.get("version"), int):
        raise UserError("it is not a tileviz project")
    version = content["version"]
    if version > VERSION:
        raise UserError(f"it was saved by a newer tileviz (format {version}; this one reads up to {VERSION})")
    if version < 3 and isinstance(content.get("view"), dict):
        content = content | {"view": _nested_view(content["view"])}
    if version < 3:
        content = _with_fixed_windows(content)
        content = _with_square_tokens(content)
        content = _with_released_learning(content)
    return content


def _with_fixed_windows(content: dict[str, Any]) -> dict[str, Any]:
    """State the windows that recordings were always cut into, so that the project's results stay the same."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # There may be no vocabulary, and other faults are reported later.
        content["features"]["window"] = PAPER_WINDOW
        content["vocabulary"]["settings"]["window"] = PAPER_WINDOW
    return content


def _with_square_tokens(content: dict[str, Any]) -> dict[str, Any]:
    """State how DINOv2 was always run, so that the results of a project that uses it stay the same."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # There may be no vocabulary, and other faults are reported later.
        if content["features"]["kind"] == "dinov2":
            content["features"] |= RELEASED_TOKENS
        if content["vocabulary"]["settings"]["kind"] == "dinov2":
            content["vocabulary"]["settings"] |= RELEASED_TOKENS
    return content


def _with_released_learning(content: dict[str, Any]) -> dict[str, Any]:
    """State that each picture's own labels were used, and that DINOv2's classes were each learned alone."""
    content = deepcopy(content)
    with suppress(KeyError, TypeError):  # Faults are reported later.
        heatmap = content["heatmap"]
        heatmap["own_classes"] = heatmap["classes"] is None
        if content["features"]["kind"] == "dinov2" and heatmap["recipe"]["classifier"] == "logistic":
            heatmap["recipe"]["classifier"] = "independent"
    return content


def _nested_view(flat: dict[str, Any]) -> dict[str, Any]:
    """Move each field of a flat view that belongs to one workspace into that workspace's record."""
    shared = {}
    records: dict[str, dict[str, Any]] = {}
    for field, value in flat.items():
        if field in _MOVED_VIEW_FIELDS:
            workspace, name = _MOVED_VIEW_FIELDS[field]
            records.setdefault(workspace, {})[name] = value
        else:
            shared[field] = value
    return shared | records
