"""The records of a project file. docs/projects.md describes them.

The settings are the document's own dataclasses, so renaming one of their fields changes the format.
A change that old files cannot meet needs a new `VERSION` and a step in `migrations`.
"""

from typing import Annotated

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from tileviz.engine.dataset.model import Area, Flag
from tileviz.engine.dataset.reading import NO_CORRECTIONS, Corrections, Reading
from tileviz.engine.project.view import View
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, TilingSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

FORMAT = "tileviz-project"
VERSION = 4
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
    slice_number: NonNegativeInt | None = None


class AcceptedRecord(_Record):
    names: tuple[str, ...]
    width: PositiveInt
    height: PositiveInt
    runs: Base64Bytes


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
    paint: tuple[PaintRecord, ...] = ()
    accepted: AcceptedRecord | None = None
    #: Only a migration sets this, for a sample whose boxes are accepted outlines.
    accepted_boxes: bool = False
    channels: tuple[str, ...] = ()
    channel_files: tuple[Annotated[str, Field(pattern=r"^[^/\\]+\.\w+$")], ...] = ()
    pixel_size: Annotated[float, Field(gt=0)] | None = None
    slice: tuple[NonNegativeInt, PositiveInt] | None = None


class LevelsRecord(_Record):
    channels: Annotated[tuple[str, ...], Field(min_length=1)]
    extremes: Base64Bytes


class VocabularyRecord(_Record):
    settings: FeatureSettings
    fitted_on: tuple[str, ...]
    weights: str = ""
    ignored: tuple[Area, ...] = ()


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
    ignored: tuple[Area, ...] = ()
    view: View
    saved_model: str | None = None
    left_out: tuple[str, ...] = ()
    corrections: Corrections = NO_CORRECTIONS
    reading: Reading | None = None
    #: Only a migration sets this, for a project in which a stack stands for its first slice.
    first_slices_only: bool = Field(default=False, exclude=True)
    levels: tuple[LevelsRecord, ...] | None = None
