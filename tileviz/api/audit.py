"""Audit a dataset from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tileviz.api.common import PathLike, axes_or_new, get_network, opened
from tileviz.engine.analysis.audit.evidence import has_classes
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.audit.result import AuditResult, Inspection
from tileviz.engine.analysis.audit.run import run_audit, tiling_to_map
from tileviz.engine.analysis.options import with_feature_options, with_tiling_options
from tileviz.engine.dataset.model import Area, Dataset
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Found(NamedTuple):
    """One finding. `label` is its class, `area` its bounds, and `ignore` the areas that would hide it.

    Copies come in `sets`, and leaving out the `spare` files keeps one of each.
    """

    kind: str
    text: str
    pictures: list[str]
    label: str | None
    area: Area | None
    ignore: tuple[Area, ...]
    sets: list[list[str]]
    spare: list[str]


def _found(finding: Finding, inspection: Inspection) -> Found:
    return Found(
        finding.kind,
        finding.text,
        inspection.paths(finding.pictures),
        finding.label,
        finding.area,
        finding.areas,
        [inspection.paths(ids) for ids in finding.sets],
        inspection.paths(finding.spare),
    )


class Audit:
    """Where a dataset's labels can be read, and what is suspect in it, as `audit` returns them.

    Attributes
    ----------
    classes : tuple of str
    accuracy, chance : float or None
        How often the whole frame tells the classes apart, and how often a guess would, in percent.
        Without two classes they are None, `map` is empty, and only copies are looked for.
    before : float or None
        The accuracy with nothing ignored, if anything is.
    map : list of list of float
        The accuracy from each place alone: a grid's rows, or one row of any other places.
    findings : list
        The most serious first, each with `kind`, `text`, `pictures`, `label`, `area`, `ignore`,
        and for copies `sets` and `spare`.
    checked : tuple of str
        Sentences that say what was looked at.
    caption : str
        The sentence that the window shows under the map.
    skipped : tuple of (path, reason)
        The files that could not be used.

    References
    ----------
    docs/methods-audit.md describes each check.

    Examples
    --------
    >>> found = tileviz.audit("photos")
    >>> [finding.text for finding in found.findings]
    >>> found.save("audit.html")
    """

    def __init__(self, result: AuditResult, dataset: Dataset) -> None:
        self._result = result
        self._dataset = dataset
        reading = result.reading
        inspection = result.inspection
        self.classes = tuple(inspection.evidence.classes)
        self.accuracy = round(100 * reading.whole.value, 1) if reading else None
        self.chance = round(100 * reading.whole.chance, 1) if reading else None
        self.before = round(100 * reading.before.value, 1) if reading and reading.before else None
        self.map = reading.rows if reading else []
        self.findings = [_found(finding, inspection) for finding in inspection.findings]
        self.checked = inspection.checked
        self.caption = result.caption
        self.skipped = result.problems

    def __repr__(self) -> str:
        lines = [f"  {number}. {finding.text}" for number, finding in enumerate(self.findings, 1)]
        return "\n".join([self.caption, self._result.inspection.summary, *lines])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the map over the dataset's mean picture, and return the Axes."""
        from tileviz.render.axes import draw_places  # matplotlib is slow to import.

        result = self._result
        if not (result.places and result.reading):
            raise UserError(self.caption)
        ax = axes_or_new(ax)
        draw_places(result.reading, result.places.evidence.mean(result.only), ax)
        ax.set_title(f"Accuracy from each place alone (whole frame {self.accuracy:.0f}%)")
        return ax

    def save(self, path: PathLike) -> None:
        """Write the report, as one HTML file that needs no other.

        A file that is there raises `UserError`, unless it is just as tileviz wrote it.
        """
        from tileviz.render.audit_report import write_report

        file = Path(path)
        with ExportFolder(file.parent, input_files(self._dataset)).writing([file.name]) as draft:
            write_report(self._result, draft / file.name)


def audit(
    dataset: PathLike,
    *,
    ignore: Sequence[Sequence[float]] = (),
    mask: PathLike | None = None,
    tiling: str | None = None,
    target: str | None = None,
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
) -> Audit:
    """Map where a dataset's labels can be read, and look for marks, copies, telling files and wrong labels.

    Parameters
    ----------
    dataset : path
        Anything that the window opens. A project brings its settings, which the other parameters override.
    ignore : list of (x0, y0, x1, y1)
        Areas that count for nothing, as shares of the frame.
    mask, tiling : str
        The places to map: a mask's tiles, or the regions of a tiling of it. By default a 6×6 grid.
    target : str
        Map this one class against the rest.
    features, words, coding, model, detail, precision, labels, split, annotations
        As the options of ``tileviz audit``.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    Audit
        The accuracy from each place alone, and the findings.

    Raises
    ------
    ValueError
        If the input cannot be audited, with a message that names the cause.

    References
    ----------
    docs/methods-audit.md describes each check.

    Examples
    --------
    >>> found = tileviz.audit("photos")
    >>> again = tileviz.audit("photos", ignore=found.findings[0].ignore)
    >>> again.before, again.accuracy
    """
    places = tiling_to_map(mask, tiling)
    inputs = with_feature_options(
        opened(dataset, annotations, corrections).inputs,
        kind=features,
        words=words,
        coding=coding,
        model=model,
        detail=detail,
        precision=precision,
        ignore=ignore,
        split=split,
    )
    inputs = with_tiling_options(inputs, labels=labels)
    if has_classes(inputs):
        get_network(inputs.features)
    return Audit(run_audit(inputs, places, target), inputs.dataset)
