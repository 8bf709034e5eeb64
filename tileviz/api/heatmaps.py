"""Find classes in pictures from Python."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from tileviz.api.common import PathLike, as_list, axes_or_new, get_network, opened
from tileviz.api.picture_heatmap import PictureHeatmap
from tileviz.engine.analysis.heatmaps.export.comparisons import (
    NO_GROUPS,
    GroupTally,
    check_comparison,
    group_records,
)
from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.analysis.options import (
    chosen_kind,
    class_named,
    classes_named,
    with_feature_options,
    with_heatmap_options,
)
from tileviz.engine.errors import UserError
from tileviz.engine.learning.model import is_model_file
from tileviz.engine.measuring.overlap import mean_iou, mean_of_true_classes
from tileviz.engine.measuring.units import parse_length
from tileviz.engine.project.defaults import for_heatmaps
from tileviz.engine.project.requests import Prepared, Request, kind_to_learn
from tileviz.engine.project.view import Display
from tileviz.engine.settings import overridden
from tileviz.engine.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 10


class Heatmaps(list[PictureHeatmap]):
    """A list of `PictureHeatmap`, as `find_classes` returns it.

    Attributes
    ----------
    classes : tuple of str
        The classes that were learned.
    scale : {"fine", "coarse"} or None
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
    provenance : dict
        The model's name and digest, the settings, and the version of tileviz.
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

    def __init__(self, request: Request, prepared: Prepared) -> None:
        results = list(prepared.results())
        super().__init__(PictureHeatmap(result, request.document.colours) for result in results)
        self._request = request
        self._prepared = prepared
        self.classes = prepared.plan.all_classes
        self.scale = prepared.model.scale if prepared.model else None
        self.quality, measured = prepared.quality(request.inputs.dataset.drawn)
        self.class_quality = {
            name: own._asdict() for name, own in (measured.classes if measured else {}).items()
        }
        agreements = [result.agreement for result in results if isinstance(result, Heatmap)]
        self.miou = mean_iou(agreements)
        self.mean_iou = mean_of_true_classes(agreements)
        self.skipped = tuple(dict.fromkeys(prepared.problems))

    @property
    def provenance(self) -> dict[str, Any]:
        return self._prepared.provenance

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

    def objects(self) -> list[dict[str, object]]:
        """Return the rows of objects.csv, each as a dictionary. This reads the pictures again."""
        return [row for picture in self for row in picture.objects()]

    def _comparisons(self, control: str | None, quantities: Sequence[str] = ()) -> list[GroupComparison]:
        results = [each._heatmap for each in self]
        samples = [result.sample for result in results]
        check_comparison(samples, quantities, control)
        tally = GroupTally(samples, self._prepared.plan.classes)
        for result in results:
            tally.add(result)
        return tally.comparisons(control)

    def groups(self, control: str | None = None) -> list[dict[str, object]]:
        """Compare groups of pictures, such as the folders control and treated.

        The picture is the unit, and the slices or frames of one file count once.

        Parameters
        ----------
        control : str, default=None
            The group that the others are compared with. By default, one that is so named, or the first.

        Returns
        -------
        list of dict
            The rows of groups.csv: for each class, quantity and group, the mean and its difference from the
            control, each with its 95% interval. It is empty if the pictures are not in groups.

        References
        ----------
        Welch, "The generalization of Student's problem when several different population variances are
        involved", 1947.

        Examples
        --------
        >>> pandas.DataFrame(tileviz.find_classes("nuclei.tvmodel", "plate").groups())
        """
        return group_records(self._comparisons(control))

    def plot_groups(
        self,
        quantity: str = "count",
        show: str | None = None,
        control: str | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw each picture as a point, beside its group's mean and 95% interval.

        Parameters
        ----------
        quantity : str, default="count"
            "count", "share", "area", "object_area", "length", or a channel's intensity, as in "mean_red".
        show : str, default=None
            The class. By default, the first.
        control : str, default=None
            The group to draw first, as in `groups`.
        ax : matplotlib Axes, default=None
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> heatmaps.plot_groups("share", show="weed")
        """
        from tileviz.render.charts import draw_chart  # matplotlib is slow to import.

        shown = self._prepared.plan.classes
        name = class_named(show, shown) if show else shown[0]
        comparisons = self._comparisons(control, [quantity])
        for comparison in comparisons:
            if (comparison.class_name, comparison.quantity) == (name, quantity):
                ax = axes_or_new(ax)
                draw_chart(replace(comparison, colour=self._request.document.colours[name]), ax)
                return ax
        raise UserError(f"No picture has any {name}." if comparisons else NO_GROUPS)

    def save_model(self, path: PathLike) -> None:
        """Save what was learned, with its settings, so that `find_classes` takes it in place of a dataset.

        Parameters
        ----------
        path : path
            The file's name ends in .tvmodel. It replaces only another model.

        Examples
        --------
        >>> tileviz.find_classes("wells").save_model("nuclei.tvmodel")
        """
        self._prepared.saving(Path(path), self._request.input_files())

    def plot(self, ax: "Axes | None" = None, view: Display = "heatmap", show: str | None = None) -> "Axes":
        """Draw the first heatmap, as `PictureHeatmap.plot` does, and return the Axes."""
        return self[0].plot(ax, view, show)


def find_classes(
    dataset: PathLike,
    targets: PathLike | Sequence[PathLike] = (),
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
    measure_labels: bool = False,
    pixel_size: str | None = None,
    least_size: int | None = None,
    split_objects: str | None = None,
    ignore: Sequence[Sequence[float]] = (),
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
        So does a saved .tvmodel, with which nothing is learned.
    targets : path or list of paths
        Images, videos or datasets. A video gives eight evenly spaced frames. With none, it only learns.
    classes : list of str
        The classes to report, which changes no other. By default those that a project has ticked, or all.
    own_classes : bool
        Tell the program each target's own labels, and let it choose the likeliest for one that has none.
    scale : {"auto", "fine", "coarse"}
        Score each pixel or patches. By default, whichever does better on the labels.
    outline : bool
        Whether the classes follow the picture's edges, or keep to the cells. By default, as in the window.
    measure_labels : bool
        Measure the targets' own labels, or with no targets the dataset's, and learn nothing.
    pixel_size : str
        The side of a pixel with its unit, such as "0.5um". By default, what each file states.
    features : str
        Photographs get "dinov2" by default, which is downloaded once, with a line on standard error.
        "sift" needs no download.
    gamma, coverage, grid, method, words, coding, least_size, split_objects
        As the options of ``tileviz decompose``.
    model, detail, precision, weak, ignore, labels, split, target_split, annotations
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
    >>> tileviz.find_classes("wells").save_model("nuclei.tvmodel")
    >>> tileviz.find_classes("nuclei.tvmodel", "plate-2").objects()
    """
    path, aims = Path(dataset), (as_list(targets), target_split, measure_labels)
    if is_model_file(path):
        request = Request.of_model(path, *aims)
    else:
        document = opened(dataset, annotations, corrections)
        kind = kind_to_learn(document, chosen_kind(features, model), scale=scale, boxes=weak)
        document = for_heatmaps(document, kind)
        request = Request.of_dataset(path, document, *aims)
    inputs = with_feature_options(
        request.inputs,
        kind=features,
        words=words,
        coding=coding,
        model=model,
        detail=detail,
        precision=precision,
        ignore=ignore,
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
    settings = overridden(
        inputs.heatmap,
        least_size=least_size,
        split=split_objects,
        pixel_size=None if pixel_size is None else parse_length(str(pixel_size)),
    )
    request = replace(request, inputs=inputs)
    if classes is not None:
        settings = replace(settings, classes=classes_named(classes, request.classes))
    request = replace(request, inputs=replace(inputs, heatmap=settings))
    with threadpool_limits(1, "blas"):  # Tiles are spread over the cores, and more threads would only wait.
        prepared = request.prepare(get_network)
        for warning in prepared.warnings:
            warnings.warn(warning, stacklevel=2)
        return Heatmaps(request, prepared)
