"""``tileviz evaluate``: test whether tilings or decompositions help classification."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tileviz.cli.idle_options import idle_in_evaluate, idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, add_ranking, get_network, positive, with_learning_options
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import (
    chosen_kind,
    with_evaluation_options,
    with_heatmap_options,
    with_selected_tiling,
    with_tiling_options,
)
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.names import file_stem
from tileviz.engine.io.tables import write_csv
from tileviz.engine.project.defaults import study_inputs
from tileviz.engine.settings import CLASSIFIERS, MACHINES, STUDIES
from tileviz.engine.studies import proxy
from tileviz.engine.studies.charts import Chart, Matrix, charts_of
from tileviz.engine.studies.protocol import DEFAULT_SPLITS
from tileviz.engine.studies.records import method_records, number_or_none
from tileviz.engine.studies.report import Report
from tileviz.engine.studies.running import run_study
from tileviz.engine.studies.tables import picture_rows, text_rows, write_results
from tileviz.engine.tiling.fitness import FITNESS

_RESULTS_NAME = "results.csv"
_PICTURES_NAME = "confusion-pictures.csv"
_OF_OBJECTS = ("Comparison", "By class", "Confusion")
#: The titles of each study's charts, so that their files can be checked before it runs.
_CHART_TITLES = {
    "tilings": (*_OF_OBJECTS, "Fusion"),
    "fitness": ("Fitness", "Equal 3×3", "Simplicity"),
    "objects": _OF_OBJECTS,
    "weak": _OF_OBJECTS,
    "composed": ("2 objects", "3 objects", "4 objects", "By scale"),
}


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
    parser.add_argument("--tiling", metavar="KAPPA", help="also test this tiling of the first mask")
    add_ranking(parser)
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness, for objects and weak")
    parser.add_argument("--coverage", metavar="X", type=float, help="from 0 to 1, for objects and weak")
    parser.add_argument("--classifier", choices=list(CLASSIFIERS), help="of cells, for objects and weak")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="write each chart as PNG and CSV into this folder"
    )


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = open_to_learn(options, progress)
        inputs = study_inputs(document, options.study, chosen_kind(options.features, options.model))
        inputs = with_selected_tiling(_configured(inputs, options), options.tiling)
        warn_of_idle(options, idle_in_learning(options, inputs), idle_in_evaluate(inputs))
        folder = ExportFolder(options.out, input_files(inputs.dataset)) if options.out else None
        if folder:
            folder.check(_files_of(inputs.evaluation.study))
        get_network(inputs, progress)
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
    if folder:
        _write(report, charts, folder)


def _configured(inputs: Inputs, options: Namespace) -> Inputs:
    inputs = with_learning_options(inputs, options)
    inputs = with_tiling_options(
        inputs,
        masks=options.mask or (),
        fitness=options.fitness,
        labels=options.labels,
        edges=options.edges,
        preset=options.preset,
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


def _chart_files(title: str) -> list[str]:
    return [f"{file_stem(title).lower()}.{suffix}" for suffix in ("png", "csv")]


def _files_of(study: str) -> list[str]:
    titles = _CHART_TITLES[study]
    files = [_RESULTS_NAME, *(name for title in titles for name in _chart_files(title))]
    return [*files, _PICTURES_NAME] if "Confusion" in titles else files


def _write(report: Report, charts: Mapping[str, Chart], folder: ExportFolder) -> None:
    from tileviz.render.chart_files import write_chart  # matplotlib is slow to import.

    with folder.writing(last=[_RESULTS_NAME]) as draft:
        write_results(report, draft / _RESULTS_NAME)
        for title, chart in charts.items():
            for name in _chart_files(title):
                write_chart(chart, report, draft / name)
            if isinstance(chart, Matrix):
                write_csv(draft / _PICTURES_NAME, picture_rows(chart))
    if folder.replaced:
        warn(f"replaced {', '.join(folder.replaced)} in {folder.path}")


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
