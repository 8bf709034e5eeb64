"""What the Decompose workspace says of the paint, and of the place under the pointer."""

import numpy as np

from tileviz.engine.analysis.heatmaps.active_learning import SURE
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.dataset.painting import NO_BACKGROUND, lacks_background
from tileviz.engine.decomposition.evidence import probabilities
from tileviz.engine.decomposition.segmentation import value_at
from tileviz.engine.project.document import Document

_CLASSES_NAMED = 5


def background_note(document: Document) -> str | None:
    """Return a warning if heatmaps learn from paint alone, and none of it is Background."""
    is_from_places = document.heatmap_inputs.heatmap_labels == "boxes"
    return NO_BACKGROUND if is_from_places and lacks_background(document.dataset.samples) else None


def _of_pixel(heatmap: Heatmap, x: float, y: float) -> str:
    assert heatmap.evidence.pixel_scores is not None
    scores = value_at(heatmap.evidence.pixel_scores, x, y)
    chances = heatmap.of_classes(probabilities(scores)[1:])
    found = heatmap.segmentation.class_at(x, y)
    rows = sorted(
        zip(heatmap.classes, heatmap.of_classes(scores), chances, strict=True), key=lambda row: -row[2]
    )
    return "\n".join(
        _line(name, name == found, score, chance) for name, score, chance in rows[:_CLASSES_NAMED]
    )


def _line(name: str, weight: float, score: float, evidence: float) -> str:
    return f"{name}: weight {weight:.2f}, score {score:+.2f}, evidence {evidence:.2f}"


def readout(heatmap: Heatmap, shown: str | None, x: float, y: float) -> str:
    """List each class's weight, score and evidence here, `shown` first. Outlines name their class."""
    if heatmap.to_the_pixel:
        return _of_pixel(heatmap, x, y)
    if heatmap.decomposition is None:
        name = heatmap.segmentation.class_at(x, y) or "No class"
        return name if value_at(heatmap.evidence.certainty, x, y) >= SURE else f"{name}, but unsure"
    [cell] = heatmap.evidence.cells.at(np.array([[x, y]]))
    weights = {name: own.ravel()[cell] + 0.0 for name, own in heatmap.weights.items()}
    scores = dict(zip(heatmap.classes, heatmap.of_classes(heatmap.decomposition.scores), strict=True))
    evidence = {name: float(value_at(own, x, y)) for name, own in heatmap.probabilities.items()}
    strongest = sorted(heatmap.classes, key=lambda name: (name != shown, -weights[name], -evidence[name]))
    return "\n".join(
        _line(name, weights[name], scores[name].ravel()[cell], evidence[name])
        for name in strongest[:_CLASSES_NAMED]
    )
