"""Find classes in pictures from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from tileviz.engine.analysis.heatmaps.asking import (
    find_heatmaps,
    learnable_classes,
    open_targets,
    plan_heatmaps,
)
from tileviz.engine.analysis.heatmaps.measuring import Measured, Rows, Table
from tileviz.engine.analysis.heatmaps.quality import Quality, measure_quality, quality_note
from tileviz.engine.analysis.heatmaps.result import HeatmapReport, HeatmapResult
from tileviz.engine.analysis.options import classes_named, with_feature_options, with_heatmap_options
from tileviz.engine.dataset.model import Problem
from tileviz.engine.io.media import read_picture
from tileviz.engine.wording import counted
from tileviz.notebook.common import PathLike, as_list, axes_or_new, opened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 10
_PLOTTED_PIXELS = 2_000_000


class PictureHeatmap:
    """Where the classes are in one image, or in one frame of a video.

    Attributes
    ----------
    path : Path
    frame : int or None
    classes : tuple of str
        The classes that were looked for.
    weights : dict of str to array (rows, columns)
        How much of each cell goes to each class, from 0 to 1.
    label_image : array (height, width)
        Each pixel's class: 0 for none, and n for the n-th of `classes`.
    shares : dict of str to float
        Each class's share of the picture.
    areas, pieces : dict of str to int
        Each class's number of pixels in `label_image`, and its number of separate pieces.
    iou : dict of str to float
        Each class's overlap with its true boxes, where the picture has any.
    trained_on : bool
    caption : str
        The sentence that the window shows.
    """

    def __init__(self, result: HeatmapResult, colours: Mapping[str, str]) -> None:
        heatmap = result.heatmap
        self._result = result
        self._colours = colours
        self.path = result.sample.path
        self.frame = None if result.sample.frames is None else result.frame
        self.classes = heatmap.classes
        self.weights = dict(zip(self.classes, heatmap.weights.reshape(-1, *heatmap.cells.shape), strict=True))
        self.shares = result.shares
        self.iou = result.overlaps
        self.trained_on = result.trained_on
        self.caption = result.caption

    @property
    def label_image(self) -> np.ndarray:
        sample = self._result.sample
        return self._result.heatmap.label_image((sample.width, sample.height))

    @cached_property
    def _counts(self) -> tuple[dict[str, int], dict[str, int]]:
        measured = Measured(self._result)
        return measured.areas, measured.pieces

    @property
    def areas(self) -> dict[str, int]:
        areas, _ = self._counts
        return {name: areas[name] for name in self.classes}

    @property
    def pieces(self) -> dict[str, int]:
        _, pieces = self._counts
        return {name: pieces[name] for name in self.classes}

    @property
    def _name(self) -> str:
        return self.path.name if self.frame is None else f"{self.path.name}, frame {self.frame}"

    def __repr__(self) -> str:
        return f"{self._name}. {self.caption}"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each class's outline over the picture, and return the Axes."""
        from tileviz.render.axes import draw_heatmap  # matplotlib is slow to import.

        picture = read_picture(self._result.sample, self._result.frame, _PLOTTED_PIXELS)
        ax = axes_or_new(ax)
        draw_heatmap(self._result.heatmap, self._colours, picture, ax)
        ax.set_title(self._name, parse_math=False)
        return ax


class Heatmaps(list[PictureHeatmap]):
    """A list of `PictureHeatmap`, as `find_classes` returns it.

    Attributes
    ----------
    classes : tuple of str
        The classes that were learned.
    quality : str
        How far the heatmaps can be trusted.
    class_quality : dict of str to dict
        For each class, on unseen pictures: its `iou`, in how many `pictures` that have it it was `found`, and
        in how many `others` it was `found_in_others`.
    miou : float or None
        The mean over classes of their IoU in all the targets together, which counts false finds.
    mean_iou : float or None
        The mean IoU of each class in each target that truly holds it.
    skipped : tuple of (path, reason)
    """

    def __init__(
        self,
        report: HeatmapReport,
        colours: Mapping[str, str],
        measured: Quality | None,
        drawn: bool,
        unread: Sequence[Problem],
    ) -> None:
        super().__init__(PictureHeatmap(result, colours) for result in report.results)
        model = report.results[0].model
        self.classes = model.classes
        self.quality = quality_note(model, measured, drawn)
        self.class_quality = {
            name: own._asdict() for name, own in (measured.classes if measured else {}).items()
        }
        self.miou = report.miou
        self.mean_iou = report.mean_iou
        self.skipped = tuple(dict.fromkeys([*unread, *report.problems]))

    def __repr__(self) -> str:
        lines = [f"{counted(len(self), 'heatmap')} of {', '.join(self.classes)}. {self.quality}"]
        lines += [f"  {heatmap!r}" for heatmap in self[:_ROWS_SHOWN]]
        if len(self) > _ROWS_SHOWN:
            lines.append(f"  and {len(self) - _ROWS_SHOWN:,} more")
        return "\n".join(lines)

    def table(self) -> list[dict[str, object]]:
        """Return the rows of shares.csv, each as a dictionary, which ``pandas.DataFrame`` takes."""
        results = [heatmap._result for heatmap in self]
        sought = tuple(name for name in self.classes if any(name in heatmap.classes for heatmap in self))
        table = Table(Rows([result.sample for result in results]), sought)
        for result in results:
            table.put(Measured(result))
        return [dict(zip(table.header, record, strict=True)) for record in table.records()]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first heatmap, and return the Axes. Each of the others has its own `plot`."""
        return self[0].plot(ax)


def find_classes(
    dataset: PathLike,
    targets: PathLike | Sequence[PathLike],
    *,
    classes: str | Sequence[str] | None = None,
    own_classes: bool | None = None,
    outline: bool | None = None,
    gamma: float | None = None,
    coverage: float | None = None,
    grid: int | None = None,
    method: str | None = None,
    features: str | None = None,
    words: int | None = None,
    coding: str | None = None,
    model: PathLike | None = None,
    detail: int | None = None,
    precision: str | None = None,
    weak: int | None = None,
    labels: str | None = None,
    split: str | None = None,
    target_split: str | None = None,
    annotations: PathLike | None = None,
    corrections: Mapping[str, Any] | None = None,
) -> Heatmaps:
    """Learn what a dataset's classes look like, and find where they are in the targets.

    Parameters
    ----------
    dataset : path
        Anything that the window opens. A project brings its settings, which the other parameters override.
    targets : path or list of paths
        Images, videos or datasets. A video gives eight evenly spaced frames.
    classes : list of str
        The classes to look for. By default those that a project has ticked, or else all.
    own_classes : bool
        Look instead for the classes that each target is labelled with, or if it has none for the likeliest.
    outline : bool
        Whether the classes follow the picture's edges, or keep to the cells. By default, as in the window.
    gamma, coverage, grid, method, features, words, coding
        As the options of ``tileviz decompose``.
    model, detail, precision, weak, labels, split, target_split, annotations
        Likewise.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Raises
    ------
    ValueError
        If nothing can be learned or no target can be read, with a message that names the cause.

    Examples
    --------
    >>> [heatmap] = tileviz.find_classes("voc", "new.jpg", features="dinov2")
    >>> heatmap.shares
    >>> heatmap.plot()
    """
    document = opened(dataset, annotations, corrections)
    inputs = document.heatmap_inputs
    inputs = with_feature_options(
        inputs,
        kind=features,
        words=words,
        coding=coding,
        model=model,
        detail=detail,
        precision=precision,
        split=split,
    )
    inputs = with_heatmap_options(
        inputs,
        outline=outline,
        gamma=gamma,
        coverage=coverage,
        grid=grid,
        method=method,
        weak=weak,
        labels=labels,
    )
    if own_classes is not None:
        ticked = None if own_classes else inputs.heatmap.classes
        inputs = replace(inputs, heatmap=replace(inputs.heatmap, classes=ticked, own_classes=own_classes))
    if classes is not None:
        named = classes_named(classes, learnable_classes(inputs))
        inputs = replace(inputs, heatmap=replace(inputs.heatmap, classes=named))
    pictures = open_targets(as_list(targets), inputs.dataset, str(dataset), target_split)
    plan, unread = plan_heatmaps(inputs)
    drawn = inputs.dataset.drawn
    measured = None if drawn else measure_quality(plan)
    return Heatmaps(find_heatmaps(plan, pictures), document.colours, measured, drawn, unread)
