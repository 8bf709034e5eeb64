"""Find classes in pictures from Python."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from tileviz.api.common import PathLike, as_list, axes_or_new, get_network, opened
from tileviz.engine.analysis.heatmaps.find import (
    each_heatmap,
    learn,
    learnable_classes,
    open_targets,
    plan_for,
)
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.quality import Quality, measure_quality, quality_note
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.analysis.options import (
    chosen_kind,
    class_named,
    classes_named,
    with_feature_options,
    with_heatmap_options,
)
from tileviz.engine.dataset.model import Problem
from tileviz.engine.errors import check_choice
from tileviz.engine.io.media import read_picture
from tileviz.engine.measuring.overlap import mean_iou, mean_of_true_classes
from tileviz.engine.project.defaults import for_heatmaps
from tileviz.engine.project.view import Display, HeatmapStyle, View
from tileviz.engine.wording import counted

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
        The classes that were looked for, and are not hidden.
    evidence : dict of str to array (rows, columns)
        How likely each class is at each place, from 0 to 1, before any smoothing.
    weights : dict of str to array (rows, columns)
        How much of each cell goes to each class, from 0 to 1.
    label_image : array (height, width)
        Each pixel's class: 0 for none, and n for the n-th of all the learned classes, `Heatmaps.classes`.
    shares : dict of str to float
        Each class's share of the picture.
    areas, pieces : dict of str to int
        Each class's number of pixels in `label_image`, and its number of separate pieces.
    iou : dict of str to float
        Each class's overlap with its true boxes, where the picture has any.
    trained_on : bool
    caption : str
        The sentence that the window shows.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> [heatmap] = tileviz.find_classes("voc", "new.jpg")
    >>> heatmap.shares["dog"], heatmap.evidence["dog"].max()
    """

    def __init__(self, heatmap: Heatmap, colours: Mapping[str, str]) -> None:
        self._heatmap = heatmap
        self._colours = colours
        self.path = heatmap.sample.path
        self.frame = heatmap.sample.frame_in_file(heatmap.frame)
        self.classes = heatmap.classes
        self.evidence = heatmap.probabilities
        self.weights = heatmap.weights
        self.shares = heatmap.shares
        self.iou = heatmap.overlaps
        self.trained_on = heatmap.trained_on
        self.caption = heatmap.caption

    @property
    def label_image(self) -> np.ndarray:
        return self._heatmap.segmentation.label_image().copy()

    @property
    def areas(self) -> dict[str, int]:
        return {name: self._heatmap.segmentation.areas[name] for name in self.classes}

    @cached_property
    def pieces(self) -> dict[str, int]:
        pieces = self._heatmap.measures.pieces
        return {name: pieces[name] for name in self.classes}

    @property
    def _name(self) -> str:
        return self.path.name if self.frame is None else f"{self.path.name}, frame {self.frame}"

    def __repr__(self) -> str:
        return f"{self._name}. {self.caption}"

    def plot(self, ax: "Axes | None" = None, view: Display = "outlines", show: str | None = None) -> "Axes":
        """Draw the classes over the picture.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default a new figure is made.
        view : {"outlines", "heatmap", "weights"}, default="outlines"
            Each class's outline, its evidence under the linear program's weights, or those weights alone.
        show : str, default=None
            The one class to draw. By default, each that is found.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> heatmap.plot(view="heatmap", show="dog")
        """
        from tileviz.render.heatmap_axes import draw_heatmap  # matplotlib is slow to import.

        check_choice("view", view, get_args(Display))
        style = HeatmapStyle(View.opacity, view, show and class_named(show, self.classes))
        picture = read_picture(self._heatmap.sample, self._heatmap.frame, _PLOTTED_PIXELS)
        ax = axes_or_new(ax)
        draw_heatmap(self._heatmap, self._colours, style, picture, ax)
        ax.set_title(self._name, parse_math=False)
        return ax


class Heatmaps(list[PictureHeatmap]):
    """A list of `PictureHeatmap`, as `find_classes` returns it.

    Attributes
    ----------
    classes : tuple of str
        The classes that were learned.
    scale : {"fine", "coarse"}
        Whether each pixel was scored by its filter responses, or patches by their features.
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
        The files that could not be used.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> heatmaps = tileviz.find_classes("voc", "new-pictures")
    >>> pandas.DataFrame(heatmaps.table())
    """

    def __init__(
        self,
        heatmaps: Sequence[Heatmap],
        colours: Mapping[str, str],
        note: str,
        measured: Quality | None,
        problems: Sequence[Problem],
    ) -> None:
        super().__init__(PictureHeatmap(heatmap, colours) for heatmap in heatmaps)
        self.classes = heatmaps[0].model.classes
        self.scale = heatmaps[0].model.scale
        self.quality = note
        self.class_quality = {
            name: own._asdict() for name, own in (measured.classes if measured else {}).items()
        }
        self.miou = mean_iou(heatmap.agreement for heatmap in heatmaps)
        self.mean_iou = mean_of_true_classes(heatmap.agreement for heatmap in heatmaps)
        self.skipped = tuple(dict.fromkeys(problems))

    def __repr__(self) -> str:
        lines = [f"{counted(len(self), 'heatmap')} of {', '.join(self.classes)}. {self.quality}"]
        lines += [f"  {heatmap!r}" for heatmap in self[:_ROWS_SHOWN]]
        if len(self) > _ROWS_SHOWN:
            lines.append(f"  and {len(self) - _ROWS_SHOWN:,} more")
        return "\n".join(lines)

    def table(self) -> list[dict[str, object]]:
        """Return the rows of shares.csv, each as a dictionary, which ``pandas.DataFrame`` takes."""
        heatmaps = [each._heatmap for each in self]
        shown = tuple(name for name in self.classes if any(name in each.classes for each in self))
        table = Table([heatmap.sample for heatmap in heatmaps], shown)
        for heatmap in heatmaps:
            table.put(heatmap.sample, heatmap.frame, heatmap.measures)
        return [dict(zip(table.header, record, strict=True)) for record in table.records()]

    def plot(self, ax: "Axes | None" = None, view: Display = "outlines", show: str | None = None) -> "Axes":
        """Draw the first heatmap, as `PictureHeatmap.plot` does, and return the Axes."""
        return self[0].plot(ax, view, show)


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
    scale: str | None = None,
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
        The classes to report, which changes no other. By default those that a project has ticked, or all.
    own_classes : bool
        Tell the program each target's own labels, and let it choose the likeliest for one that has none.
    scale : {"auto", "fine", "coarse"}
        Score each pixel or patches. By default, whichever does better on the labels.
    outline : bool
        Whether the classes follow the picture's edges, or keep to the cells. By default, as in the window.
    features : str
        Photographs get "dinov2" by default, which is downloaded once, with a line on standard error.
        "sift" needs no download.
    gamma, coverage, grid, method, words, coding
        As the options of ``tileviz decompose``.
    model, detail, precision, weak, labels, split, target_split, annotations
        Likewise.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    Heatmaps
        A `PictureHeatmap` for each picture or frame, and how far they can be trusted.

    Raises
    ------
    ValueError
        If nothing can be learned, no target can be read or DINOv2 cannot be downloaded.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> [heatmap] = tileviz.find_classes("voc", "new.jpg")
    >>> heatmap.shares
    >>> heatmap.plot()
    """
    document = for_heatmaps(opened(dataset, annotations, corrections), chosen_kind(features, model))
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
        scale=scale,
        labels=labels,
        own_classes=own_classes,
    )
    if classes is not None:
        named = classes_named(classes, learnable_classes(inputs))
        inputs = replace(inputs, heatmap=replace(inputs.heatmap, classes=named))
    pictures = open_targets(as_list(targets), inputs.dataset, str(dataset), target_split)
    get_network(inputs.features)
    training, unread = learn(inputs)
    for note in training.model.range_notes(pictures.samples):
        warnings.warn(note, stacklevel=2)
    problems = [*unread, *pictures.problems]
    heatmaps = list(each_heatmap(plan_for(training, inputs.heatmap), pictures.samples, problems))
    drawn = inputs.dataset.drawn
    measured = None if drawn else measure_quality(training, inputs.heatmap)
    return Heatmaps(heatmaps, document.colours, quality_note(training, measured, drawn), measured, problems)
