"""``tileviz evaluate``"""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from tileviz.cli.options import add_learning, given, positive, read_document, report_skipped, with_features
from tileviz.cli.output import Bars, print_json, print_table, warn
from tileviz.engine.errors import UserError
from tileviz.engine.io.names import file_stem
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CLASSIFIERS, MACHINES, STUDIES
from tileviz.engine.studies import proxy
from tileviz.engine.studies.charts import Matrix, charts_of
from tileviz.engine.studies.protocol import DEFAULT_SPLITS
from tileviz.engine.studies.report import MethodResult, Report
from tileviz.engine.studies.running import run_study
from tileviz.engine.studies.tables import text_rows, write_results
from tileviz.engine.tiling.fitness import FITNESS


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument("--study", choices=list(STUDIES), help="which experiment (default: tilings)")
    parser.add_argument(
        "--train-per-class", metavar="N", type=positive, help="in each random split (default: half)"
    )
    parser.add_argument(
        "--splits",
        metavar="N",
        type=positive,
        help=f"random splits (default: the dataset's own, or {DEFAULT_SPLITS})",
    )
    parser.add_argument("--by-group", action="store_true", help="leave out each group in turn instead")
    parser.add_argument(
        "--svm", choices=list(MACHINES), help="(default: the χ² kernel, or linear for a large set)"
    )
    parser.add_argument("--mask", action="append", help="also learn tilings of this mask; may be repeated")
    parser.add_argument(
        "--fitness", type=str.lower, choices=list(FITNESS), help="(default: weighted; joint for motion)"
    )
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness, for objects and weak")
    parser.add_argument("--coverage", metavar="X", type=float, help="from 0 to 1, for objects and weak")
    parser.add_argument("--classifier", choices=list(CLASSIFIERS), help="of cells, for objects and weak")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="write each chart as PNG and CSV into this folder"
    )


def _configured(document: Document, options: Namespace) -> Document:
    if options.by_group and (options.splits or options.train_per_class):
        raise UserError("--by-group cannot be used with --splits or --train-per-class.")
    evaluation = replace(document.evaluation, **given(study=options.study, machine=options.svm))
    if options.by_group or options.splits or options.train_per_class:
        evaluation = replace(
            evaluation, splits=options.splits, per_class=options.train_per_class, by_group=options.by_group
        )
    tiling = replace(document.tiling, **given(labels=options.labels, fitness=options.fitness))
    if masks := [read_mask(text).name for text in options.mask or ()]:
        tiling = replace(tiling, mask=masks[0], others=tuple(masks[1:]))
    recipe = replace(document.heatmap.recipe, **given(classifier=options.classifier))
    heatmap = replace(
        document.heatmap, recipe=recipe, **given(gamma=options.gamma, coverage=options.coverage)
    )
    return replace(with_features(document, options), evaluation=evaluation, tiling=tiling, heatmap=heatmap)


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = _configured(read_document(options, progress), options)
        report = run_study(
            replace(document.inputs, split=options.split, scheduler=options.scheduler), progress
        )
    skipped, charts = report_skipped(report.problems), charts_of(report)
    if document.dataset.drawn:
        warn("The sample is drawn and easy, so these figures say nothing of real data.")
    if options.json:
        correlations = {
            key: {name: _number(report.correlation(section, name)) for name in (*FITNESS, "divergence")}
            for key, section in (("sample", proxy.SAMPLE), ("equal", proxy.EQUAL))
        }
        results = [_described(result, report) for result in report.results.values()]
        print_json(
            {"protocol": report.description, "results": results, "skipped": skipped}
            | ({"r": correlations} if report.study == "fitness" else {})
        )
    else:
        print(f"On {report.description}.")
        for title, chart in charts.items():
            if not isinstance(chart, Matrix):
                print(f"\n{title}. {chart.caption}")
                print_table(text_rows(chart))
    if options.out:
        from tileviz.render.chart_files import write_chart

        write_results(report, options.out / "results.csv")
        for title, chart in charts.items():
            for suffix in ("png", "csv"):
                write_chart(chart, report, options.out / f"{file_stem(title).lower()}.{suffix}")


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value


def _described(result: MethodResult, report: Report) -> dict[str, Any]:
    first = result.first
    found: dict[str, Any] = {"name": first.name, "title": first.title, "splits": len(result.outcomes)}
    for metric in dict.fromkeys(["accuracy", "map", *first.scored.values]):
        found[metric], found[f"{metric}_spread"] = map(_number, result.value(metric))
    return found | {
        "ap": dict(zip(report.classes, map(_number, result.precisions.tolist()), strict=False)),
        "tilings": [
            [{"mask": t.mask, "membership": t.membership} for t in o.tilings] for o in result.outcomes
        ],
        **{axis: result.place(axis) for axis in first.places if axis != "order"},
    }
