"""A report as plain dictionaries, for JSON and for Python."""

import math
from statistics import fmean
from typing import Any

from tileviz.engine.evaluation.jackknife import Gain
from tileviz.engine.studies.report import MethodResult, Report
from tileviz.engine.studies.verdicts import about, baseline_gain, gain


def method_records(report: Report) -> list[dict[str, Any]]:
    """Describe each method. docs/reference.md lists the keys."""
    return [_method_record(result, report) for result in report.results.values()]


def number_or_none(value: float) -> float | None:
    """Return a number for JSON, which has no NaN."""
    return None if math.isnan(value) else value


def _gain_record(lead: Gain, keys: tuple[str, str, str]) -> dict[str, Any]:
    """Return a gain, its margin and whether it is within the noise, under these keys."""
    margin = lead.margin if math.isfinite(lead.margin) else None
    within_noise = None if math.isnan(lead.margin) else lead.within_noise
    return dict(zip(keys, (lead.points, margin, within_noise), strict=True))


def _method_record(result: MethodResult, report: Report) -> dict[str, Any]:
    first = result.first
    record: dict[str, Any] = {"name": first.name, "title": first.title, "splits": len(result.outcomes)}
    for metric in dict.fromkeys(["accuracy", "map", *first.scored.values]):
        mean, spread = result.value(metric)
        record[metric] = number_or_none(mean)
        record[f"{metric}_spread"] = number_or_none(spread)
    record["about"] = about(report.study, first)
    if lead := baseline_gain(report, first.name):
        record |= _gain_record(lead, ("gain", "gain_margin", "within_noise"))
    record["ap"] = dict(zip(report.classes, map(number_or_none, result.precisions.tolist()), strict=False))
    record["tilings"] = [
        [{"mask": tiling.mask, "membership": tiling.membership} for tiling in outcome.tilings]
        for outcome in result.outcomes
    ]
    if first.tilings:
        record["regions"] = fmean(outcome.regions for outcome in result.outcomes)
    if first.name != "spm" and (lead := gain(report, first.name, "spm")):
        record |= _gain_record(lead, ("pyramid_gain", "pyramid_margin", "pyramid_within_noise"))
    return record | {axis: result.place(axis) for axis in first.places if axis != "order"}
