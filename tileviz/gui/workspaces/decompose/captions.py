"""What the Decompose workspace says about a result."""

from collections.abc import Mapping

import numpy as np

from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.learning import Model
from tileviz.engine.decomposition.methods import METHODS
from tileviz.engine.project.document import Document

#: Heatmaps must beat the baseline by this much not to be called weak.
_MARGIN = 0.1


def caption(heatmap: Heatmap, model: Model, document: Document) -> str:
    sample, method = document.sample, heatmap.settings.method
    found = sorted(zip(heatmap.shares.tolist(), heatmap.classes, strict=True), reverse=True)
    parts = [f"{name} {share:.0%}" for share, name in found if share >= 0.005]
    listed = ", ".join(parts[:4]) + (f" and {len(parts) - 4} more" if len(parts) > 4 else "")
    suggested = document.heatmap.classes is None and not model.own_classes(sample)
    result = (
        f"{'Suggested' if suggested else 'Found'}: {listed} of the picture"
        if parts
        else "No class was found; try less smoothness or more coverage"
    )
    seen = "This picture was trained on" if model.has_seen(sample) else "This picture was not trained on"
    exact = "Exact optimum" if method == "lp" else METHODS[method]
    solver = "Live estimate" if heatmap.solver == "live" else exact
    start = "Provisional. " * model.provisional + (
        f"Round {len(model.rounds) - 1}. " if model.recipe.boxes is not None else ""
    )
    return f"{start}{result}. {seen}. {solver}."


def quality(model: Model | None, overlaps: Mapping[str, list[float]] | None, document: Document) -> str:
    """How far the heatmaps can be trusted."""
    if model is None:
        return ""
    measured = model.classifier.quality
    trained = {example.id for example in model.examples}
    held_out = [values for name, values in (overlaps or {}).items() if name not in trained]
    if held_out:
        text = f"IoU on {len(held_out):,} held-out pictures: {np.concatenate(held_out).mean():.2f}."
    elif measured is None:
        why = (
            "Tick “Sort pictures by IoU” to measure it"
            if model.recipe.boxes is not None
            else "There are too few examples to measure it"
        )
        return f"Quality unknown. {why}." if model.source == "boxes" else "Quality unknown."
    elif model.source == "boxes":
        text = f"IoU on unseen pictures: {measured.value:.2f} (painting it all: {measured.baseline:.2f})."
    else:
        text = (
            f"The top class is right on {measured.value:.0%} of unseen pictures. "
            "Without boxes, its place is unchecked."
        )
    if document.dataset.drawn:
        return "Drawn pictures are easy, so no quality is given for them."
    weak = measured is not None and measured.value < measured.baseline + _MARGIN
    return f"⚠ Weak. {text}" + " Try DINOv2." * document.features.kind.startswith("sift") if weak else text


def readout(heatmap: Heatmap, x: float, y: float) -> str:
    cell = heatmap.cells.at(np.array([[x, y]]))[0]
    order = np.lexsort((-heatmap.scores[:, cell], -heatmap.weights[:, cell]))[:4]
    return "\n".join(
        f"{heatmap.classes[p]}: weight {heatmap.weights[p, cell]:.2f}, score {heatmap.scores[p, cell]:+.2f}"
        for p in order
    )
