"""Apply a saved model, which needs neither its examples nor any learning."""

import os
from dataclasses import replace
from pathlib import Path

from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.dataset.model import Area
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import weights_of
from tileviz.engine.features.store import CodeStore
from tileviz.engine.learning.model import Model
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.settings import HeatmapSettings


def adapted(model: Model, network: str | None = None, ignored: tuple[Area, ...] = ()) -> Model:
    """Return a model that finds its `network` in another place, and ignores these areas as well."""
    vocabulary = model.store.vocabulary
    if network and model.network:
        vocabulary = replace(vocabulary, settings=replace(vocabulary.settings, model=network))
    return replace(model, store=CodeStore(vocabulary, tuple(dict.fromkeys([*model.store.ignored, *ignored]))))


def plan_of(
    model: Model, settings: HeatmapSettings, solver: str = "exact", progress: Progress = QUIET
) -> HeatmapPlan:
    """Return the plan that applies a saved model. A published network that is not here is downloaded."""
    if settings.method == "spm" and model.pyramid is None:
        raise UserError(f"{model.name} cannot use LP-SPM, since it was saved with another method.")
    if network := model.network:
        if os.path.isabs(network.model) and not os.path.exists(network.model):
            raise UserError(
                f"{model.name} needs the network {Path(network.model).name}. Put that beside it, "
                "or say where it is with --model."
            )
        if weights_of(network, progress) != model.store.vocabulary.weights:
            raise UserError(f"{model.name} was learned with other weights than those in {network.model}.")
    return HeatmapPlan(model, replace(settings, recipe=model.recipe), solver)
