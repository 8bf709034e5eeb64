"""A report as tables, plots and a confusion matrix: what to show, for any way of showing it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Sample, samples_noun
from tileviz.engine.evaluation.metrics import METRICS
from tileviz.engine.studies import composed, objects, proxy, tilings
from tileviz.engine.studies.report import MethodResult, Report
from tileviz.engine.studies.verdicts import (
    about,
    against_pyramid,
    baseline_gain,
    baseline_title,
    gain,
    overall_verdict,
    verdict,
)
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.wording import counted, sentences

NO_CLASS = "(none)"


class Limits(NamedTuple):
    """The least and the most that a quantity can be, beyond which its scale never runs."""

    lowest: float = -math.inf
    highest: float = math.inf


PERCENT = Limits(0, 100)
#: What a part of a chart stands for: a result's name, or the row and column of a matrix's cell.
Target = str | tuple[int, int]


class TableRow(NamedTuple):
    """A line of a table. `cells` are means with their spreads. `name` is the result's, if it is one.

    `about` says what its method is. `within_noise` says that it cannot be told from the undivided picture.
    A row of tilings has its `size`, and its standing `against_pyramid`.
    """

    section: str
    title: str
    cells: Sequence[tuple[float, float]]
    name: str = ""
    about: str = ""
    within_noise: bool = False
    size: str = ""
    against_pyramid: str = ""


class Table(NamedTuple):
    """Rows of percentages. The columns numbered in `drawn` are also shown as dots on a scale."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[TableRow]
    drawn: Sequence[int]


class Point(NamedTuple):
    """The result called `name` on a plot. `spread` is that of `y` over the splits."""

    x: float
    y: float
    spread: float
    name: str


class Curves(NamedTuple):
    """Series of points, by title. `across` and `up` name the axes, of which `up` is a percentage."""

    caption: str
    across: str
    up: str
    series: dict[str, list[Point]]
    joined: bool = True
    across_limits: Limits = Limits()


class Matrix(NamedTuple):
    """The test samples of each true class (row) that were taken for each class (column), over all splits."""

    caption: str
    classes: Sequence[str]
    cells: dict[tuple[int, int], list[Sample]]

    def pictures(self, cell: tuple[int, int]) -> list[Sample]:
        """Return a cell's samples in order of name, each once however many splits put it there."""
        by_name = {sample.id: sample for sample in self.cells.get(cell, ())}
        return [by_name[name] for name in sorted(by_name)]

    def described(self, cell: tuple[int, int]) -> str:
        """Say what a cell holds, as in "3 “cat” pictures taken for “dog”"."""
        true, predicted = (self.classes[place] for place in cell)
        samples = self.pictures(cell)
        count = len(samples)
        what = counted(count, f"“{true}” {samples_noun(samples)}")
        text = f"{what} classified rightly" if true == predicted else f"{what} taken for “{predicted}”"
        times = len(self.cells.get(cell, ()))
        return text if times == count else f"{text}, {times:,} times in all the splits"


Chart = Table | Curves | Matrix


def targets_of(chart: Chart) -> list[Target]:
    """Return what can be chosen in a chart, in reading order."""
    if isinstance(chart, Table):
        return [row.name for row in chart.rows if row.name]
    if isinstance(chart, Curves):
        return list(dict.fromkeys(point.name for series in chart.series.values() for point in series))
    return [*sorted(chart.cells)]


def spread_text(mean: float, spread: float) -> str:
    """Return text such as "61.2 ± 1.4", without whichever part is unknown."""
    if math.isnan(mean):
        return "–"
    if math.isnan(spread):
        return f"{mean:.1f}"
    return f"{mean:.1f} ± {spread:.1f}"


def charts_of(report: Report, chosen: str | None = None, with_confusion: bool = True) -> dict[str, Chart]:
    """Return a report's charts, by title.

    `chosen` names the result that the charts of one result are of. The confusion matrix, which is slow to
    count, is left empty unless `with_confusion`.
    """
    charts = _charts(report, chosen, with_confusion)
    return {title: _with_spread_explained(chart) for title, chart in charts.items()}


def _with_spread_explained(chart: Chart) -> Chart:
    """Return a chart whose caption says what its spreads are, if it has any."""
    if isinstance(chart, Table):
        mark, spreads = "A ± in the table", [spread for row in chart.rows for _, spread in row.cells]
    elif isinstance(chart, Curves):
        mark, spreads = "A bar", [point.spread for series in chart.series.values() for point in series]
    else:
        return chart
    if all(map(math.isnan, spreads)):
        return chart
    return chart._replace(
        caption=sentences(chart.caption, f"{mark} is one standard deviation over the splits.")
    )


def _charts(report: Report, chosen: str | None, with_confusion: bool) -> dict[str, Chart]:
    if report.study == "fitness":
        return _fitness_charts(report)
    if report.study == "composed":
        return _composed_charts(report)
    if chosen not in report.results:
        chosen = default_choice(report)
    charts = _tiling_charts(report, chosen) if report.study == "tilings" else _object_charts(report, chosen)
    charts["Confusion"] = confusion(report, chosen) if with_confusion else Matrix("", [], {})
    return charts


def default_choice(report: Report) -> str:
    """Return the name of the result that the charts of one result are of, until another is chosen."""
    if sampled := report.section(proxy.SAMPLE):
        fittest = max(sampled, key=lambda result: result.place(report.fitness))
        return fittest.first.name
    preferred = (
        "selected",
        "drawn-1",
        "fused",
        "best-tiling",
        "lp-decomposed-mapped",
        "lp-decomposed",
        *report.results,
    )
    return next(name for name in preferred if name in report.results)


def confusion(report: Report, name: str) -> Matrix:
    """Return the confusion matrix of one result.

    A sample with several classes is right if its top class is any of them, and else counts under each.
    """
    result = report.results[name]
    no_class = len(report.classes)
    cells: dict[tuple[int, int], list[Sample]] = {}
    for run, outcome in zip(result.runs, result.outcomes, strict=True):
        for sample, truth, predicted in zip(run.test, run.truth, outcome.scored.top.tolist(), strict=True):
            true_classes = np.flatnonzero(truth).tolist() or [no_class]
            rows = [predicted] if predicted in true_classes else true_classes
            for row in rows:
                cells.setdefault((row, predicted), []).append(sample)
    classes = list(report.classes)
    if any(no_class in cell for cell in cells):
        classes.append(NO_CLASS)
    return Matrix(f"{result.first.title}: what each class (row) was taken for (column).", classes, cells)


def _comparison(report: Report, results: Sequence[MethodResult], caption: str) -> Table:
    """Return a table of each result's metrics, with its MAP drawn."""
    rows = []
    for result in results:
        cells = [result.value(metric) for metric in report.metrics]
        first = result.first
        lead = baseline_gain(report, first.name)
        within_noise = lead is not None and lead.within_noise
        row = TableRow(
            first.section, first.title, cells, first.name, about(report.study, first), within_noise
        )
        if first.tilings:
            row = row._replace(size=result.size, against_pyramid=against_pyramid(report, first.name))
        rows.append(row)
    caption = sentences(overall_verdict(report, [row.name for row in rows]), caption)
    columns = [METRICS[metric] for metric in report.metrics]
    drawn = [report.metrics.index("map")] if rows else []
    return Table(caption, columns, rows, drawn)


def _by_class(report: Report, names: Sequence[str]) -> Table:
    """Return a table with a row for each class, and a column for each of these results that is in."""
    results = [report.results[name] for name in dict.fromkeys(names) if name in report.results]
    precisions = [result.precisions for result in results]
    rows = [
        TableRow("", title, [(column[label], math.nan) for column in precisions])
        for label, title in enumerate(report.classes)
    ]
    columns = [result.first.title for result in results]
    return Table("Each class's average precision, in percent.", columns, rows, range(len(results)))


def _points(results: Sequence[MethodResult], axis: str, metric: str = "map", shift: float = 0) -> list[Point]:
    """Return the results that have a place on this axis, from left to right, moved along it by `shift`."""
    placed = [result for result in results if axis in result.first.places]
    return sorted(
        Point(result.place(axis) + shift, *result.value(metric), result.first.name) for result in placed
    )


def _series_by_title(results: Sequence[MethodResult], axis: str, metric: str) -> dict[str, list[Point]]:
    """Return a series for each group of results that share a title."""
    groups: dict[str, list[MethodResult]] = {}
    for result in results:
        groups.setdefault(result.first.title, []).append(result)
    return {title: _points(group, axis, metric) for title, group in groups.items()}


def _tiling_charts(report: Report, chosen: str) -> dict[str, Chart]:
    results: list[MethodResult] = []
    # A saved report may have the user's own tilings under another heading, so those are whatever is left.
    usual = (tilings.FIXED, tilings.PYRAMID, tilings.LEARNED, tilings.FUSED)
    own = {result.first.section for result in report.results.values()}.difference(usual)
    for section in (*sorted(own), *usual):
        results += sorted(report.section(section), key=lambda result: result.first.places.get("order", 0))
    # The steps on the way to the whole fusion are left to its curve.
    compared = [result for result in results if not result.first.name.startswith("fused-")]
    whole = baseline_title(report)
    verdicts = sentences(
        verdict("Your tiling", baseline_gain(report, "selected") or baseline_gain(report, "drawn-1"), whole),
        verdict("The best tiling", baseline_gain(report, "best-tiling"), whole),
        verdict("It", gain(report, "best-tiling", "spm"), "the pyramid"),
        verdict("The fusion", gain(report, "fused", "spm"), "the pyramid"),
    )
    pyramid = report.section(tilings.FIXED) + report.section(tilings.PYRAMID)
    fused = report.section(tilings.LEARNED) + report.section(tilings.FUSED)
    fusion = Curves(
        "MAP as tilings, or levels of the pyramid, are added.",
        across="Tilings or levels",
        up="MAP, %",
        series={
            tilings.PYRAMID: _points(pyramid, "level", shift=1),
            tilings.FUSED: _points(fused, "level", shift=1),
        },
    )
    return {
        "Comparison": _comparison(report, compared, verdicts),
        "Fusion": fusion,
        "By class": _by_class(report, ["bow", "spm", chosen]),
    }


def _object_charts(report: Report, chosen: str) -> dict[str, Chart]:
    results: list[MethodResult] = []
    for section in (objects.SIMPLE, objects.MAPPED, objects.MAX_POOLED):
        results += report.section(section)
    variant = "-mapped" if chosen.endswith("-mapped") else ""
    whole = f"bow{variant}"
    standing = verdict("LP-relax", baseline_gain(report, f"lp-decomposed{variant}"), baseline_title(report))
    return {
        "Comparison": _comparison(report, results, standing),
        "By class": _by_class(report, [whole, f"boxes{variant}", chosen]),
    }


def _correlations(report: Report, section: str) -> str:
    """Say how well each fitness predicts the true MAP, starting with the one that is plotted."""

    def described(fitness: str) -> str:
        title = f"{report.fitness} before λ" if fitness == "divergence" else fitness
        correlation = report.correlation(section, fitness)
        return f"{title} –" if math.isnan(correlation) else f"{title} {correlation:.2f}"

    others = [described(fitness) for fitness in (*FITNESS, "divergence") if fitness != report.fitness]
    return (
        f"How closely fitness follows the true MAP, as Pearson's r, where 1 is perfect: "
        f"{described(report.fitness)}, which is plotted; {', '.join(others)}."
    )


def _fitness_scatter(report: Report, section: str) -> Curves:
    series = {section: _points(report.section(section), report.fitness)}
    caption = _correlations(report, section)
    return Curves(caption, across="Fitness", up="True MAP, %", series=series, joined=False)


def _fitness_charts(report: Report) -> dict[str, Chart]:
    simplicity = Curves(
        "The true MAP of the fittest tiling as λ grows.",
        across="λ, as a multiple of its default",
        up="MAP, %",
        series={proxy.LAMBDA: _points(report.section(proxy.LAMBDA), "factor")},
        across_limits=Limits(lowest=0),
    )
    return {
        "Fitness": _fitness_scatter(report, proxy.SAMPLE),
        "Equal 3×3": _fitness_scatter(report, proxy.EQUAL),
        "Simplicity": simplicity,
    }


def _candidates_table(report: Report, section: str) -> Table:
    """Return a table with a row for each method, and a column for each number of candidate classes."""
    series = _series_by_title(report.section(section), "candidates", "map")
    first_series = next(iter(series.values()))
    columns = [f"k = {point.x:g}" for point in first_series]
    rows = []
    for title, points in series.items():
        what = about(report.study, report.results[points[0].name].first)
        rows.append(TableRow("", title, [(point.y, point.spread) for point in points], about=what))
    return Table(f"MAP on pictures of {section}, among k candidate classes.", columns, rows, drawn=[])


def _composed_charts(report: Report) -> dict[str, Chart]:
    charts: dict[str, Chart] = {}
    for section in ("2 objects", "3 objects", "4 objects"):
        if report.section(section):
            charts[section] = _candidates_table(report, section)
    charts["By scale"] = Curves(
        "How often an object's class outscores every absent one of five candidates.",
        across="The object's share of the picture, %",
        up="Recognised, %",
        series=_series_by_title(report.section(composed.BY_SCALE), "scale", "accuracy"),
        across_limits=PERCENT,
    )
    return charts
