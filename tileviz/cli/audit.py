"""``tileviz audit``: where a dataset's labels can be read, and whether to believe them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from tileviz.cli.idle_options import idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, get_network, with_learning_options
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.audit.accuracy_map import GRID
from tileviz.engine.analysis.audit.evidence import has_classes
from tileviz.engine.analysis.audit.findings import KINDS, Finding, Severity
from tileviz.engine.analysis.audit.result import AuditResult, Inspection
from tileviz.engine.analysis.audit.run import run_audit, tiling_to_map
from tileviz.engine.analysis.options import with_tiling_options
from tileviz.engine.evaluation.accuracy import Accuracy
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.progress import Progress
from tileviz.engine.wording import listed
from tileviz.render.audit_report import write_report

#: The exit status when `--fail-on` meets a finding. A mistake gives 2.
FOUND = 1
#: For `--fail-on`, this stands for those of the copies that lie across splits.
_LEAK = "leak"
_FAULTS = (*KINDS, _LEAK)
_PICTURES_NAMED = 3
_SETS_NAMED = 5
_REPORT_NAME = "audit.html"
_TABLE_NAME = "findings.csv"


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument("--mask", help=f"the places to map: a name or a mask file (default: {GRID.mask})")
    parser.add_argument("--tiling", metavar="KAPPA", help="map the regions of this tiling of the mask")
    parser.add_argument("--class", dest="only", metavar="NAME", help="map this class against the rest")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write audit.html and findings.csv here")
    parser.add_argument(
        "--fail-on",
        metavar="KINDS",
        type=_kinds,
        default=(),
        help=f"exit with status {FOUND} on a finding: any, or some of {','.join(_FAULTS)}; "
        f"a {_LEAK} is copies across splits",
    )


def _kinds(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    if not set(names) <= {"any", *_FAULTS}:
        raise ArgumentTypeError(f"expected any, or some of {','.join(_FAULTS)}, not {text!r}")
    return list(KINDS) if "any" in names else names


def run(options: Namespace) -> int:
    tiling = tiling_to_map(options.mask, options.tiling)
    with Bars() as progress:
        inputs = with_learning_options(open_to_learn(options, progress).inputs, options)
        inputs = with_tiling_options(inputs, labels=options.labels)
        warn_of_idle(options, idle_in_learning(options, inputs))
        folder = ExportFolder(options.out, input_files(inputs.dataset)) if options.out else None
        if folder:
            folder.check([_REPORT_NAME, _TABLE_NAME])
        if has_classes(inputs):
            get_network(inputs, progress)
        result = run_audit(inputs, tiling, options.only, progress)
        files = _write(result, folder, progress) if folder else []

    skipped = report_skipped(result.problems)
    if options.json:
        print_json(_described(result) | {"files": list(map(str, files)), "skipped": skipped})
    else:
        _print(result, files)
    return FOUND if any(_fails(finding, options.fail_on) for finding in result.inspection.findings) else 0


def _fails(finding: Finding, faults: list[str]) -> bool:
    is_leak = finding.severity is Severity.COPIES_ACROSS_SPLITS
    return finding.kind in faults or (is_leak and _LEAK in faults)


def _write(result: AuditResult, folder: ExportFolder, progress: Progress) -> list[Path]:
    with folder.writing(last=[_REPORT_NAME]) as draft:
        write_report(result, draft / _REPORT_NAME, progress)
        result.inspection.write_pictures(result.inspection.findings, draft / _TABLE_NAME, progress)
    for name in folder.replaced:
        warn(f"Replacing {folder.path / name}")
    return [folder.path / _REPORT_NAME, folder.path / _TABLE_NAME]


def _described(result: AuditResult) -> dict[str, Any]:
    reading = result.reading
    inspection = result.inspection
    accuracy = _in_percent(reading.whole) if reading else None
    if accuracy and reading and reading.before:
        accuracy["before"] = _in_percent(reading.before)["whole"]
    return {
        "classes": inspection.evidence.classes,
        "accuracy": accuracy,
        "map": reading.rows if reading else [],
        "caption": result.caption,
        "findings": [_finding(finding, inspection) for finding in inspection.findings],
        "checked": inspection.checked,
    }


def _in_percent(accuracy: Accuracy) -> dict[str, float]:
    return {
        name: round(100 * share, 1)
        for name, share in zip(("whole", "error", "chance", "low", "high"), accuracy, strict=True)
    }


def _finding(finding: Finding, inspection: Inspection) -> dict[str, Any]:
    where_they_apply = {
        "class": finding.label,
        "area": finding.area,
        "ignore": finding.areas,
        "sets": [inspection.paths(ids) for ids in finding.sets],
        "spare": inspection.paths(finding.spare),
    }
    always = {"kind": finding.kind, "text": finding.text, "pictures": inspection.paths(finding.pictures)}
    return always | {key: value for key, value in where_they_apply.items() if value}


def _print(result: AuditResult, files: list[Path]) -> None:
    if reading := result.reading:
        print(printable(reading.caption))
        print("\nAccuracy from each place alone, in percent:")
        print_table([[f"{percent:3.0f}" for percent in row] for row in reading.rows])
        print()

    inspection = result.inspection
    print(inspection.summary)
    for number, finding in enumerate(inspection.findings, 1):
        print(printable(f"{number}. {KINDS[finding.kind]}: {finding.text}"))
        for names in finding.sets[:_SETS_NAMED]:
            print(printable(f"   A set: {listed(names, most=_PICTURES_NAMED + 1)}"))
        if finding.need_new_split:
            print("   To make that split: tileviz export DATASET DIR --as folders --resplit 70,15,15")
        if finding.pictures and not finding.sets:
            print(printable(f"   Such as: {', '.join(finding.pictures[:_PICTURES_NAMED])}"))
        if finding.areas:
            print(
                "   To hide it:",
                *("--ignore {:.3g},{:.3g},{:.3g},{:.3g}".format(*area) for area in finding.areas),
            )
    print("\nWhat was checked:")
    for sentence in inspection.checked:
        print(printable(f"- {sentence}"))
    for file in files:
        print(printable(f"Wrote {file}"))
