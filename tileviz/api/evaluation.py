"""Run a study from Python."""

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tileviz.api.common import PathLike, as_list, axes_or_new, get_network, opened
from tileviz.engine.analysis.options import (
    chosen_kind,
    with_evaluation_options,
    with_feature_options,
    with_selected_tiling,
    with_tiling_options,
)
from tileviz.engine.errors import check_choice
from tileviz.engine.project.defaults import study_inputs
from tileviz.engine.studies.charts import Matrix, charts_of
from tileviz.engine.studies.records import method_records
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.running import run_study
from tileviz.engine.studies.tables import text_rows
from tileviz.engine.wording import aligned, sentences

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _confused_paths(matrix: object) -> dict[tuple[str, str], list[str]]:
    if not isinstance(matrix, Matrix):
        return {}
    return {
        (matrix.classes[row], matrix.classes[column]): [
            str(sample.path) for sample in matrix.pictures((row, column))
        ]
        for row, column in sorted(matrix.cells)
    }


class Evaluation:
    """What a study found, as `evaluate` returns it.

    Attributes
    ----------
    classes : tuple of str
        The classes that were compared.
    protocol : str
        How the samples were split, and the features and classifier that were used.
    results : dict of str to dict
        For each method by name, such as "bow" or "best-tiling", the same keys as in the JSON of
        ``tileviz evaluate``. `accuracy` and `map` are in percent. `about` says what the method is, and
        `within_noise` whether its `gain` over the undivided picture could be chance.
    charts : tuple of str
        The titles of the charts that `plot` can draw.
    confusion : dict of (str, str) to list of str
        For each true class and the class that it was taken for, the paths of those test pictures. It is that
        of the chart "Confusion", and is empty for a study that has none.
    warnings : list of str
        Why the figures may be too high, such as a split with the same pictures on both sides.
    skipped : tuple of (path, reason)
        The files that could not be used.

    References
    ----------
    Jiang, Tong, Meng and Hauptmann, "Towards Efficient Learning of Optimal Spatial Bag-of-Words
    Representations".
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> found = tileviz.evaluate("photos", splits=1)
    >>> {name: result["map"] for name, result in found.results.items()}
    """

    def __init__(self, report: Report) -> None:
        self._charts = charts_of(report)
        self.classes = report.classes
        self.protocol = report.description
        self.results: dict[str, dict[str, Any]] = {row["name"]: row for row in method_records(report)}
        self.charts = tuple(self._charts)
        self.confusion = _confused_paths(self._charts.get("Confusion"))
        self.warnings = [report.leak] if report.leak else []
        self.skipped = report.problems

    def __repr__(self) -> str:
        first = self._charts[self.charts[0]]
        return "\n".join(
            [sentences(f"On {self.protocol}.", *self.warnings), first.caption, *aligned(text_rows(first))]
        )

    def plot(self, ax: "Axes | None" = None, *, chart: str | None = None) -> "Axes":
        """Draw one of `charts`, by default the first, and return the Axes."""
        from tileviz.render.charts import draw_chart  # matplotlib is slow to import.

        title = self.charts[0] if chart is None else chart
        check_choice("chart", title, self.charts)
        ax = axes_or_new(ax)
        draw_chart(self._charts[title], ax)
        return ax


def evaluate(
    dataset: PathLike,
    *,
    study: str | None = None,
    splits: int | None = None,
    train_per_class: int | None = None,
    by_group: bool = False,
    mask: PathLike | Sequence[PathLike] | None = None,
    tiling: str | None = None,
    edges: str | None = None,
    preset: str | None = None,
    features: str | None = None,
    words: int | None = None,
    coding: str | None = None,
    model: PathLike | None = None,
    detail: int | None = None,
    precision: str | None = None,
    labels: str | None = None,
    split: str | None = None,
    annotations: PathLike | None = None,
    corrections: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Test whether tilings or decompositions help to classify a dataset's pictures. It can take minutes.

    Parameters
    ----------
    dataset : path
        Anything that the window opens. A project brings its settings, which the other parameters override.
    study : "tilings", "fitness", "objects", "weak" or "composed"
        The last three are of heatmaps, and have the features of `find_classes`.
    splits, train_per_class, by_group, mask, tiling, edges, preset, features, words, coding
        As the options of ``tileviz evaluate``.
    model, detail, precision, labels, split, annotations
        Likewise.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    Evaluation
        Each method's scores, and the charts that compare them.

    Raises
    ------
    ValueError
        If the study cannot be run on this data, with a message that names the cause.

    References
    ----------
    Jiang, Tong, Meng and Hauptmann, "Towards Efficient Learning of Optimal Spatial Bag-of-Words
    Representations".
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> found = tileviz.evaluate("photos", splits=1)
    >>> found.results["best-tiling"]["accuracy"]
    >>> found.plot(chart="Confusion")
    """
    inputs = study_inputs(opened(dataset, annotations, corrections), study, chosen_kind(features, model))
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
    inputs = with_tiling_options(inputs, masks=as_list(mask), labels=labels, edges=edges, preset=preset)
    inputs = with_evaluation_options(
        inputs, study=study, splits=splits, per_class=train_per_class, by_group=by_group
    )
    inputs = with_selected_tiling(inputs, tiling)
    get_network(inputs.features)
    found = Evaluation(run_study(inputs))
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)
    return found
