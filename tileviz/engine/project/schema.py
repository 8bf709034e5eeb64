"""The records of a project file. docs/projects.md describes them.

The settings are the document's own dataclasses, so renaming one of their fields changes the format.
A change that old files cannot meet needs a new `VERSION` and a step in `upgrade`.
"""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from tileviz.engine.dataset.model import Area
from tileviz.engine.dataset.strokes import Stroke
from tileviz.engine.errors import UserError
from tileviz.engine.project.view import View
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, HeatmapSettings, TilingSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

FORMAT = "tileviz-project"
VERSION = 3


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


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
    boxes: tuple[tuple[str, tuple[float, float, float, float]], ...] = ()
    split: str | None = None
    group: str | None = None
    events: tuple[tuple[str, NonNegativeInt, PositiveInt], ...] = ()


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
    tiling: TilingSettings
    heatmap: HeatmapSettings
    evaluation: EvaluationSettings = EvaluationSettings()
    starred: tuple[Tiling, ...]
    masks: tuple[Annotated[str, AfterValidator(lambda text: parse_mask(text).name)], ...]
    strokes: tuple[Stroke, ...]
    ignored: tuple[Area, ...] = ()
    view: View


def upgrade(content: Any) -> dict[str, Any]:
    """`project.json` of any released version, as the current version has it."""
    if (
        not isinstance(content, dict)
        or content.get("format") != FORMAT
        or not isinstance(content.get("version"), int)
    ):
        raise UserError("it is not a tileviz project")
    if content["version"] > VERSION:
        raise UserError(
            f"it was saved by a newer tileviz (format {content['version']}; this one reads up to {VERSION})"
        )
    return content  # Later versions only added fields, each with a default.
