"""See where your own classifier looks, from Python."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tileviz.api.common import PathLike, axes_or_new, get_network, opened
from tileviz.engine.analysis.explain.classifier import Classifier
from tileviz.engine.analysis.explain.network import ClassifierSettings, set_up
from tileviz.engine.analysis.explain.places import shape_of
from tileviz.engine.analysis.explain.result import TABLE_NAMES, ExplanationResult
from tileviz.engine.analysis.explain.run import run_explanation, tiling_to_explain
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import check_area
from tileviz.engine.dataset.model import Area
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Tested(NamedTuple):
    """An audit's `finding`, with how many predictions for its `pictures` are `changed` by hiding it."""

    finding: str
    area: Area | None
    used: bool
    verdict: str
    pictures: int
    changed: int
    changed_elsewhere: float
    text: str


class Explanation:
    """Where a classifier looks in a dataset, as `explain` returns it.

    Attributes
    ----------
    classes : tuple of str
        The model's, in the order of its outputs.
    accuracy : float or None
        In percent, on the pictures whose label is one of `classes`.
    advice : str or None
        What to try, if the accuracy is poor.
    method : {"exact", "occlusion"}
    map : list of list of float
        Each place's mean part in the score: a grid's rows, or one row of any other places.
    maps : dict
        The same for each class.
    findings : list
        The audit's marks and borders, each with `finding`, `area`, `used`, `verdict`, `pictures`,
        `changed`, `changed_elsewhere` and `text`.
    caption : str
        The sentence that the window shows under the map.
    skipped : tuple of (path, reason)
        The files that could not be used.

    References
    ----------
    docs/methods-explain.md describes both methods.

    Examples
    --------
    >>> seen = tileviz.explain("model.onnx", "photos")
    >>> seen.leaning_on((0.5, 0.8, 1, 1))[:5]
    """

    def __init__(self, result: ExplanationResult, inputs: Inputs) -> None:
        self._result = result
        self._dataset = inputs.dataset
        accuracy = result.predictions.accuracy
        self.classes = result.network.names
        self.accuracy = None if accuracy is None else round(100 * accuracy, 1)
        self.advice = result.advice.text if result.advice else None
        self.method = result.network.method
        self.map = result.rows(result.only)
        self.maps = {name: result.rows(name) for name in result.attribution.classes}
        self.findings = [
            Tested(
                each.finding.text,
                each.finding.area,
                each.is_used,
                each.outcome,
                each.tested,
                len(each.changed),
                each.changed_elsewhere,
                each.text,
            )
            for each in result.verdicts
        ]
        self.caption = result.attribution.caption(result.only)
        self.skipped = inputs.problems + result.predictions.problems

    def __repr__(self) -> str:
        lines = [f"  {number}. {each.finding} {each.text}" for number, each in enumerate(self.findings, 1)]
        return "\n".join([self._result.predictions.headline, self.caption, *lines])

    def leaning_on(self, area: Sequence[float]) -> list[tuple[str, float]]:
        """Return each picture's path with the part of (x0, y0, x1, y1) in its score, the largest first."""
        ranked = self._result.attribution.leaning_on(shape_of((check_area(area),)), self._result.only)
        return [(str(each.sample.path), part) for each, part in ranked]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the map over the mean picture, and return the Axes."""
        from tileviz.render.axes import draw_attribution  # matplotlib is slow to import.

        ax = axes_or_new(ax)
        draw_attribution(self._result.attribution, self._result.only, ax)
        return ax

    def save(self, folder: PathLike) -> None:
        """Write predictions.csv, places.csv and verdicts.csv. None replaces a file of your own."""
        with ExportFolder(Path(folder), input_files(self._dataset)).writing(TABLE_NAMES) as draft:
            self._result.write_tables(draft)


def explain(
    model: PathLike,
    dataset: PathLike,
    *,
    names: PathLike | Sequence[str] | None = None,
    target: str | None = None,
    mask: PathLike | None = None,
    tiling: str | None = None,
    occlusion: bool = False,
    audit: bool = True,
    pixels: str | None = None,
    mean: float | Sequence[float] | None = None,
    std: float | Sequence[float] | None = None,
    bgr: bool = False,
    size: int | tuple[int, int] | None = None,
    split: str | None = None,
    annotations: PathLike | None = None,
    corrections: Mapping[str, Any] | None = None,
) -> Explanation:
    """Map where an ONNX classifier's evidence lies, and test whether it uses what the audit finds.

    Parameters
    ----------
    model : path
        The ONNX file.
    dataset : path
        Anything that the window opens.
    names : path or list of str
        The model's classes, in order. By default those in its metadata, or else the dataset's, sorted.
    target : str
        Map this class alone.
    audit : bool
        Whether to audit the dataset, and test each mark and border.
    size : int or (width, height)
        The size that the model takes, if it leaves that open.
    mask, tiling, occlusion, pixels, mean, std, bgr, split, annotations
        As the options of ``tileviz explain``.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    Explanation
        The accuracy, the map and the verdicts. A poor accuracy also gives a warning with advice.

    Raises
    ------
    ValueError
        If the model does not fit, with a message that names the cause.

    References
    ----------
    docs/methods-explain.md describes both methods.

    Examples
    --------
    >>> seen = tileviz.explain("model.onnx", "photos", pixels="0-1")
    >>> seen.accuracy, [finding.text for finding in seen.findings]
    """
    places = tiling_to_explain(mask, tiling)
    settings = ClassifierSettings.stated(
        names, pixels, mean, std, bgr, None if size is None else str(size), occlusion
    )
    classifier = Classifier(Path(model))
    inputs = replace(opened(dataset, annotations, corrections).inputs, split=split)
    network = set_up(classifier, settings, inputs.dataset)
    if audit:
        get_network(inputs.features)
    result = run_explanation(network, inputs, places, target, with_audit=audit)
    if result.advice:
        warnings.warn(f"{result.predictions.headline} {result.advice.text}", stacklevel=2)
    return Explanation(result, inputs)
