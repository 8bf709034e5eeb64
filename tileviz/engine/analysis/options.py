"""Lay a user's options over a dataset's or a project's settings. An option of None was not given.

The command line and the Python calls both come through here, so an option means the same in each.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Area
from tileviz.engine.errors import UserError, check_choice
from tileviz.engine.features.backbones.models import is_own_network
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.settings import given, overridden
from tileviz.engine.tiling.notation import parse_tiling

#: Each preset's edges and fitness function. The paper's are those of its authors' code.
TILING_PRESETS = {"default": ("soft", None), "paper": ("hard", "authors")}


def check_area(area: Sequence[float]) -> Area:
    if len(area) == 4:
        x0, y0, x1, y1 = area
        if 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1:
            return x0, y0, x1, y1
    raise UserError(f"An area is left, top, right and bottom, as shares of the frame, not {tuple(area)}.")


def chosen_kind(kind: str | None, model: str | os.PathLike[str] | None) -> str | None:
    """Return the kind of feature that a user asked for. To name their own network is to ask for it."""
    if kind is None and model is not None and is_own_network(os.fspath(model)):
        return "dinov2"
    return kind


def with_feature_options(
    inputs: Inputs,
    *,
    kind: str | None = None,
    words: int | None = None,
    coding: str | None = None,
    step: int | None = None,
    model: str | os.PathLike[str] | None = None,
    window: int | Literal["fitted"] | None = None,
    detail: int | None = None,
    precision: str | None = None,
    ignore: Sequence[Sequence[float]] = (),
    split: str | None = None,
    scheduler: str | None = None,
) -> Inputs:
    if model is not None:
        model = os.path.abspath(model) if os.path.exists(model) else os.fspath(model)
    features = overridden(
        inputs.features,
        kind=chosen_kind(kind, model),
        words=words,
        coding=coding,
        step=step,
        model=model,
        detail=detail,
        precision=precision,
    )
    if window is not None:
        features = replace(features, window=None if window == "fitted" else window)
    ignored = (*inputs.ignored, *map(check_area, ignore))
    return replace(inputs, features=features, ignored=ignored, split=split, scheduler=scheduler)


def with_tiling_options(
    inputs: Inputs,
    *,
    masks: Sequence[str] = (),
    fitness: str | None = None,
    lam: float | None = None,
    labels: str | None = None,
    edges: str | None = None,
    preset: str | None = None,
) -> Inputs:
    """Each of `masks` is a mask's name or the path of a mask file. The other options overrule `preset`."""
    tiling = inputs.tiling
    if preset is not None:
        check_choice("preset", preset, TILING_PRESETS)
        preset_edges, preset_fitness = TILING_PRESETS[preset]
        tiling = replace(tiling, edges=preset_edges, fitness=preset_fitness, lam=None)
    tiling = overridden(tiling, fitness=fitness, lam=lam, labels=labels, edges=edges)
    if masks:
        main, *others = (read_mask(text).name for text in masks)
        tiling = replace(tiling, mask=main, others=tuple(others))
    return replace(inputs, tiling=tiling)


def with_selected_tiling(inputs: Inputs, membership: str | None) -> Inputs:
    """Have the study of tilings also test this tiling of the main mask, if one is given."""
    if membership is None:
        return inputs
    if inputs.evaluation.study != "tilings":
        raise UserError("Only the study “tilings” tests a tiling of your own.")
    return replace(inputs, selected=parse_tiling(inputs.tiling.mask, membership))


def with_heatmap_options(
    inputs: Inputs,
    *,
    gamma: float | None = None,
    coverage: float | None = None,
    grid: int | None = None,
    cells: str | None = None,
    membership: str | None = None,
    method: str | None = None,
    classifier: str | None = None,
    weak: int | None = None,
    scale: str | None = None,
    steadiness: float | None = None,
    labels: str | None = None,
    outline: bool | None = None,
    centre: float | None = None,
    own_classes: bool | None = None,
    suggest: bool = False,
) -> Inputs:
    """`cells` is a mask to decompose over in place of a grid, and `membership` a tiling of it."""
    heatmap = overridden(
        inputs.heatmap,
        gamma=gamma,
        coverage=coverage,
        grid=grid,
        method=method,
        steadiness=steadiness,
        outline=outline,
        centre=centre,
        labels=labels,
        recipe=inputs.heatmap.recipe.choosing(**given(classifier=classifier, boxes=weak, scale=scale)),
    )
    if suggest or own_classes is not None:
        heatmap = replace(heatmap, candidates="suggested" if suggest else "own" if own_classes else "all")
    if cells:
        heatmap = replace(heatmap, tiling=parse_tiling(read_mask(cells).name, membership))
    elif grid:
        heatmap = replace(heatmap, tiling=None)
    return replace(inputs, heatmap=heatmap)


def with_evaluation_options(
    inputs: Inputs,
    *,
    study: str | None = None,
    machine: str | None = None,
    splits: int | None = None,
    per_class: int | None = None,
    by_group: bool = False,
) -> Inputs:
    """Any option on how to split replaces all of a project's, since they only make sense together."""
    random_splits = splits is not None or per_class is not None
    if by_group and random_splits:
        raise UserError("Leaving out each group cannot be combined with a number of splits or of samples.")
    evaluation = overridden(inputs.evaluation, study=study, machine=machine)
    if by_group or random_splits:
        evaluation = replace(evaluation, splits=splits, per_class=per_class, by_group=by_group)
    return replace(inputs, evaluation=evaluation)


def class_named(typed: str, known: Sequence[str]) -> str:
    """Return the class that a user means, in whatever letter case they typed it."""
    if typed in known:
        return typed
    for name in known:
        if name.casefold() == typed.casefold():
            return name
    raise UserError(f"There is no class {typed!r}. Choose from: {', '.join(known)}.")


def classes_named(typed: str | Sequence[str], known: Sequence[str]) -> tuple[str, ...]:
    """Return the classes in a list, or in a text that parts them with commas."""
    if isinstance(typed, str):
        typed = [typed] if typed in known else [name.strip() for name in typed.split(",")]
    return tuple(dict.fromkeys(class_named(name, known) for name in typed))
