"""A report as tables, plots and a confusion matrix: what to show, for any way of showing it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tileviz.engine.dataset.model import Sample
from tileviz.engine.evaluation.metrics import METRICS
from tileviz.engine.studies import composed, objects, proxy, tilings
from tileviz.engine.studies.report import MethodResult, Report
from tileviz.engine.tiling.fitness import FITNESS

NO_CLASS = "(none)"


class Limits(NamedTuple):
    """The least and the most that a quantity can be, beyond which its scale never runs."""

    lowest: float = -math.inf
    highest: float = math.inf


PERCENT = Limits(0, 100)
#: What a part of a chart stands for: a result's name, or the row and column of a matrix's cell.
Target = str | tuple[int, int]


class TableRow(NamedTuple):
    """`cells` are means with their spreads. `name` is the result's, if the row is one."""

    section: str
    title: str
    cells: Sequence[tuple[float, float]]
    name: str = ""


class Table(NamedTuple):
    """The columns `drawn` are also shown as dots on a scale."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[TableRow]
    drawn: Sequence[int]


class Point(NamedTuple):
    x: float
    y: float
    spread: float
    name: str


class Curves(NamedTuple):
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


Chart = Table | Curves | Matrix


def targets_of(chart: Chart) -> list[Target]:
    """Return what can be chosen in a chart, in reading order."""
    if isinstance(chart, Table):
        return [row.name for row in chart.rows if row.name]
    if isinstance(chart, Curves):
        return list(dict.fromkeys(point.name for series in chart.series.values() for point in series))
    return [*sorted(chart.cells)]


def spread_text(mean: float, spread: float) -> str:
    return "–" if math.isnan(mean) else f"{mean:.1f}" + f" ± {spread:.1f}" * (not math.isnan(spread))


def _table(report: Report, results: Sequence[MethodResult], caption: str) -> Table:
    rows = [
        TableRow(r.first.section, r.first.title, [r.value(m) for m in report.metrics], r.first.name)
        for r in results
    ]
    return Table(
        caption, [METRICS[m] for m in report.metrics], rows, [report.metrics.index("map")] if rows else []
    )


def _points(results: Sequence[MethodResult], axis: str, metric: str = "map", shift: float = 0) -> list[Point]:
    return sorted(
        Point(r.place(axis) + shift, *r.value(metric), r.first.name)
        for r in results
        if axis in r.first.places
    )


def _by_class(report: Report, names: Sequence[str]) -> Table:
    results = [report.results[name] for name in names if name in report.results]
    rows = [
        TableRow("", title, [(r.precisions[n], math.nan) for r in results])
        for n, title in enumerate(report.classes)
    ]
    return Table(
        "Each class's average precision, in percent.",
        [r.first.title for r in results],
        rows,
        range(len(results)),
    )


def confusion(report: Report, name: str) -> Matrix:
    """A sample with several classes is right if its top class is any of them, and else counts under each."""
    result, cells = report.results[name], dict[tuple[int, int], list[Sample]]()
    for run, outcome in zip(result.runs, result.outcomes, strict=True):
        for sample, truth, top in zip(run.test, run.truth, outcome.scored.top.tolist(), strict=True):
            own = np.flatnonzero(truth).tolist() or [len(truth)]
            for label in [top] if top in own else own:
                cells.setdefault((label, top), []).append(sample)
    classes = [*report.classes, *[NO_CLASS] * any(len(report.classes) in cell for cell in cells)]
    return Matrix(f"{result.first.title}: what each class (row) was taken for (column).", classes, cells)


def _verdict(report: Report, name: str, rival: str, text: str) -> str:
    """Splits are paired, so the difference is taken split by split."""
    if name not in report.results or rival not in report.results:
        return ""
    pairs = zip(report.results[name].outcomes, report.results[rival].outcomes, strict=False)
    gains = [mine.scored.values["map"] - theirs.scored.values["map"] for mine, theirs in pairs]
    wins = f", ahead on {sum(gain > 0 for gain in gains)} of {len(gains)} splits" * (len(gains) > 1)
    return f"{text}: {np.mean(gains):+.1f} MAP{wins}. "


def _tiling_charts(report: Report, chosen: str) -> dict[str, Chart]:
    shown = [
        result
        for section in (tilings.FIXED, tilings.PYRAMID, tilings.LEARNED, tilings.STARRED, tilings.FUSED)
        for result in sorted(report.section(section), key=lambda result: result.first.places.get("order", 0))
    ]
    brief = [r for r in shown if not r.first.name.startswith("fused-")]
    verdict = _verdict(report, "best-tiling", "bow", "Best tiling against the whole frame") + _verdict(
        report, "fused", "spm", "Fusion against the pyramid"
    )
    series = {
        tilings.PYRAMID: _points(
            report.section(tilings.FIXED) + report.section(tilings.PYRAMID), "level", shift=1
        ),
        tilings.FUSED: _points(
            report.section(tilings.LEARNED) + report.section(tilings.FUSED), "level", shift=1
        ),
    }
    return {
        "Comparison": _table(report, brief, verdict.strip()),
        "Fusion": Curves(
            "MAP as tilings, or levels of the pyramid, are added.", "Tilings or levels", "MAP, %", series
        ),
        "By class": _by_class(report, list(dict.fromkeys(["bow", "spm", chosen]))),
    }


def _correlations(report: Report, section: str) -> str:
    titles = {name: name for name in FITNESS} | {"divergence": f"{report.fitness} before λ"}
    own, *others = (
        f"{titles[name]} {r:.2f}"
        if not math.isnan(r := report.correlation(section, name))
        else f"{titles[name]} –"
        for name in dict.fromkeys([report.fitness, *titles])
    )
    return f"Pearson's r: {own} (shown); {', '.join(others)}."


def _fitness_charts(report: Report) -> dict[str, Chart]:
    charts: dict[str, Chart] = {
        title: Curves(
            _correlations(report, section),
            "Fitness",
            "True MAP, %",
            {section: _points(report.section(section), report.fitness)},
            False,
        )
        for title, section in (("Fitness", proxy.SAMPLE), ("Equal 3×3", proxy.EQUAL))
    }
    points = {proxy.LAMBDA: _points(report.section(proxy.LAMBDA), "factor")}
    return charts | {
        "Simplicity": Curves(
            "The true MAP of the fittest tiling as λ grows.",
            "λ, as a multiple of its default",
            "MAP, %",
            points,
        )
    }


def _by_title(results: Sequence[MethodResult], axis: str, metric: str) -> dict[str, list[Point]]:
    return {
        r.first.title: _points([o for o in results if o.first.title == r.first.title], axis, metric)
        for r in results
    }


def _composed_charts(report: Report) -> dict[str, Chart]:
    charts: dict[str, Chart] = {}
    for section in ("2 objects", "3 objects", "4 objects"):
        if series := _by_title(report.section(section), "candidates", "map"):
            columns = [f"k = {point.x:g}" for point in next(iter(series.values()))]
            rows = [
                TableRow("", title, [(point.y, point.spread) for point in points])
                for title, points in series.items()
            ]
            charts[section] = Table(
                f"MAP on pictures of {section}, among k candidate classes.", columns, rows, []
            )
    caption = "How often an object's class outscores every absent one of five candidates."
    return charts | {
        "By scale": Curves(
            caption,
            "The object's share of the picture, %",
            "Recognised, %",
            _by_title(report.section(composed.BY_SCALE), "scale", "accuracy"),
        )
    }


def default_choice(report: Report) -> str:
    """The result that the charts of one result are of, until another is chosen."""
    if sample := report.section(proxy.SAMPLE):
        return max(sample, key=lambda result: result.place(report.fitness)).first.name
    return next(
        n
        for n in ("fused", "best-tiling", "lp-decomposed-mapped", "lp-decomposed", *report.results)
        if n in report.results
    )


def charts_of(report: Report, chosen: str | None = None, counted: bool = True) -> dict[str, Chart]:
    """By title. `chosen` names a result. The confusion matrix, which is slow, is empty unless `counted`."""
    chosen = chosen if chosen in report.results else default_choice(report)
    if report.study in ("fitness", "composed"):
        return _fitness_charts(report) if report.study == "fitness" else _composed_charts(report)
    charts = (_tiling_charts if report.study == "tilings" else _object_charts)(report, chosen)
    return charts | {"Confusion": confusion(report, chosen) if counted else Matrix("", [], {})}


def _object_charts(report: Report, chosen: str) -> dict[str, Chart]:
    shown = [
        r for section in (objects.SIMPLE, objects.MAPPED, objects.MAX_POOLED) for r in report.section(section)
    ]
    suffix = "-mapped" * chosen.endswith("-mapped")
    verdict = _verdict(
        report, f"lp-decomposed{suffix}", f"bow{suffix}", "LP-relax against the whole histogram"
    )
    return {
        "Comparison": _table(report, shown, verdict.strip()),
        "By class": _by_class(report, list(dict.fromkeys([f"bow{suffix}", f"boxes{suffix}", chosen]))),
    }
