"""``tileviz evaluate``: test whether tilings or decompositions help classification."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tileviz.cli.idle_options import idle_in_evaluate, idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_fitness, add_learning, positive, with_learning_options
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import with_evaluation_options, with_heatmap_options, with_tiling_options
from tileviz.engine.io.names import file_stem
from tileviz.engine.io.tables import write_csv
from tileviz.engine.settings import CLASSIFIERS, MACHINES, STUDIES
from tileviz.engine.studies import proxy
from tileviz.engine.studies.charts import Chart, Matrix, charts_of
from tileviz.engine.studies.protocol import DEFAULT_SPLITS
from tileviz.engine.studies.records import method_records, number_or_none
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.running import run_study
from tileviz.engine.studies.tables import picture_rows, text_rows, write_results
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
    add_fitness(parser)
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness, for objects and weak")
    parser.add_argument("--coverage", metavar="X", type=float, help="from 0 to 1, for objects and weak")
    parser.add_argument("--classifier", choices=list(CLASSIFIERS), help="of cells, for objects and weak")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="write each chart as PNG and CSV into this folder"
    )


def run(options: Namespace) -> None:
    with Bars() as progress:
        inputs = open_to_learn(options, progress).study_inputs(options.study)
        inputs = _configured(inputs, options)
        warn_of_idle(options, idle_in_learning(options, inputs), idle_in_evaluate(inputs))
        report = run_study(inputs, progress)

    skipped = report_skipped(report.problems)
    charts = charts_of(report)
    if inputs.dataset.drawn:
        warn("The sample is drawn and easy, so these figures say nothing of real data.")
    if report.leak:
        warn(report.leak)
    if options.json:
        print_json(_described(report) | {"skipped": skipped})
    else:
        _print(report, charts)
    if options.out:
        _write(report, charts, options.out)


def _configured(inputs: Inputs, options: Namespace) -> Inputs:
    inputs = with_learning_options(inputs, options)
    inputs = with_tiling_options(
        inputs, masks=options.mask or (), fitness=options.fitness, labels=options.labels
    )
    inputs = with_heatmap_options(
        inputs, gamma=options.gamma, coverage=options.coverage, classifier=options.classifier
    )
    return with_evaluation_options(
        inputs,
        study=options.study,
        machine=options.svm,
        splits=options.splits,
        per_class=options.train_per_class,
        by_group=options.by_group,
    )


def _print(report: Report, charts: Mapping[str, Chart]) -> None:
    print(f"On {report.description}.")
    print(printable(f"Classes: {', '.join(report.classes)}."))
    for title, chart in charts.items():
        if not isinstance(chart, Matrix):
            print(f"\n{title}. {chart.caption}")
            print_table(text_rows(chart))


def _write(report: Report, charts: Mapping[str, Chart], folder: Path) -> None:
    from tileviz.render.chart_files import write_chart  # matplotlib is slow to import.

    results_path = folder / "results.csv"
    chart_paths = {
        folder / f"{file_stem(title).lower()}.{suffix}": chart
        for title, chart in charts.items()
        for suffix in ("png", "csv")
    }
    pictures_path = folder / "confusion-pictures.csv"
    matrix = charts.get("Confusion")
    paths = [results_path, *chart_paths, *([pictures_path] if matrix else [])]
    replaced = [path.name for path in paths if path.exists()]
    write_results(report, results_path)
    if isinstance(matrix, Matrix):
        write_csv(pictures_path, picture_rows(matrix))
    for path, chart in chart_paths.items():
        write_chart(chart, report, path)
    if replaced:
        warn(f"replaced {', '.join(replaced)} in {folder}")


def _described(report: Report) -> dict[str, Any]:
    described: dict[str, Any] = {
        "protocol": report.description,
        "classes": report.classes,
        "results": method_records(report),
        "warnings": [report.leak] if report.leak else [],
    }
    if report.study == "fitness":
        described["r"] = {
            key: {
                name: number_or_none(report.correlation(section, name)) for name in (*FITNESS, "divergence")
            }
            for key, section in (("sample", proxy.SAMPLE), ("equal", proxy.EQUAL))
        }
    return described
