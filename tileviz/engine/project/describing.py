"""A document's settings in words, as a figure states them."""

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.decomposition.methods import METHODS, WITHOUT_COVERAGE
from tileviz.engine.learning.model import Model
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import WorkspaceName
from tileviz.engine.settings import CLASSIFIERS, FEATURE_KINDS, FeatureSettings, HeatmapSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.wording import counted

_OWN_LABELS = "the pictures' own labels"


def settings_note(document: Document, workspace: WorkspaceName, model: Model | None = None) -> str:
    """Return a sentence with the settings that a workspace's result, made by a `model`, depends on."""
    if workspace == "evaluate":
        kept = document.reports.get(document.evaluation.study)
        return f"On {kept.report.description}." if kept else ""
    if workspace == "decompose":
        parts = _of_decompose(document, model)
    else:
        inputs = document.inputs
        parts = _learning(inputs, inputs.tiling_labels)
        if workspace == "tilings":
            parts += _of_tilings(inputs)
    return f"Settings: {'; '.join(parts)}."


def heatmap_note(heatmap: SegmentedPicture) -> str:
    """Return the sentence for a heatmap that is drawn apart from its document."""
    if not isinstance(heatmap, Heatmap):
        return f"Settings: {_OWN_LABELS}."
    model, settings = heatmap.model, heatmap.settings
    if model.is_fine:
        learning = ["fine evidence"]
    else:
        learning = [_of_features(model.store.vocabulary.settings), CLASSIFIERS[model.recipe.classifier]]
    parts = [*learning, *_of_heatmaps(settings), f"least size {counted(settings.least_size, 'pixel')}"]
    return f"Settings: {'; '.join(parts)}."


def _of_decompose(document: Document, model: Model | None) -> list[str]:
    inputs = document.heatmap_inputs
    settings = inputs.heatmap
    if document.view.decompose.measured == "labels":
        return [_OWN_LABELS]
    if document.model:
        learning = [f"the model {document.model.name}"]
    elif model and model.is_fine:
        learning = _learning(inputs, inputs.heatmap_labels, is_fine=True)
    else:
        learning = [*_learning(inputs, inputs.heatmap_labels), CLASSIFIERS[settings.recipe.classifier]]
    return [*learning, *_of_heatmaps(settings), f"least size {counted(settings.least_size, 'pixel')}"]


def _learning(inputs: Inputs, labels: LabelSource, is_fine: bool = False) -> list[str]:
    source = "labels" if labels == "pictures" else inputs.dataset.places_noun
    parts = [f"learned from {source}", "fine evidence" if is_fine else _of_features(inputs.features)]
    if inputs.ignored:
        parts.append(f"{counted(len(inputs.ignored), 'area')} ignored")
    return parts


def _of_features(features: FeatureSettings) -> str:
    name, _, _ = FEATURE_KINDS[features.kind].partition(" (")
    if features.kind == "dinov2":
        name += f" at detail {features.detail}"
    return f"{name}, {counted(features.words, 'word')}, {features.coding} coding"


def _of_tilings(inputs: Inputs) -> list[str]:
    settings = inputs.tiling
    masks = ", ".join(parse_mask(mask).title for mask in settings.masks)
    price = "λ from the data" if settings.lam is None else f"λ {settings.lam:.3g}"
    parts = [f"mask {masks}", f"{inputs.fitness} fitness", price]
    return [*parts, f"“{settings.target}” against the rest"] if settings.target else parts


def _of_heatmaps(settings: HeatmapSettings) -> list[str]:
    cells = f"{settings.grid}×{settings.grid} cells"
    if settings.outlined:
        cells = "outlines"
    elif settings.tiling:
        cells = f"the regions of {parse_mask(settings.tiling.mask).title}"
    parts = [f"{METHODS[settings.method]} on {cells}"]
    if settings.method != "voting":
        parts.append(f"smoothness {settings.gamma:.2f}")
    if settings.method not in WITHOUT_COVERAGE:
        parts.append(f"coverage {settings.coverage:.0%}")
        parts += [f"{limit.label} from {limit.least:.0%} to {limit.most:.0%}" for limit in settings.ranges]
    if settings.centre:
        parts.append(f"pull to the centre {settings.centre:.2f}")
    if settings.recipe.boxes is not None:
        parts.append(f"{counted(settings.recipe.boxes, 'box', 'boxes')} a class")
    return parts
