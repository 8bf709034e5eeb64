"""``tileviz export``: write a dataset as it has been mended, perhaps with a new split."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from tileviz.cli.opening import add_dataset, open_to_learn
from tileviz.cli.options import area, get_network, positive
from tileviz.cli.output import Bars, print_json, printable, report_skipped
from tileviz.engine.analysis.cleaning.resplit import shares_of
from tileviz.engine.analysis.cleaning.run import Choices, Exported, export_dataset
from tileviz.engine.io.writers.layouts import LAYOUTS
from tileviz.engine.project.exporting import source_of


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset(parser)
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder outside the dataset")
    parser.add_argument(
        "--as",
        dest="kind",
        required=True,
        type=str.lower,
        choices=list(LAYOUTS),
        help="the format: folders is DIR/split/class/file, and labels is label images",
    )
    parser.add_argument(
        "--resplit",
        metavar="TRAIN,VAL,TEST",
        help="draw a split of these sizes, such as 70,15,15, with copies and groups on one side",
    )
    parser.add_argument(
        "--ignore",
        metavar="X0,Y0,X1,Y1",
        type=area,
        action="append",
        default=[],
        help="an area of the frame to ignore, from 0 to 1; may be repeated",
    )
    parser.add_argument("--blank", action="store_true", help="make the ignored areas black in the pictures")
    parser.add_argument(
        "--words", metavar="N", type=positive, help="the vocabulary's size, for the accuracies of --resplit"
    )


def run(options: Namespace) -> None:
    shares = None if options.resplit is None else shares_of(options.resplit)
    with Bars() as progress:
        source = source_of(open_to_learn(options, progress), options.ignore, options.words)
        if shares:
            get_network(source.inputs, progress)
        choices = Choices(options.kind, shares, options.blank)
        exported = export_dataset(source, choices, options.folder.expanduser(), progress)

    skipped = report_skipped(source.inputs.problems)
    if options.json:
        print_json(_described(exported) | {"skipped": skipped})
    else:
        print(*map(printable, exported.text.split("\n")), sep="\n")


def _described(exported: Exported) -> dict[str, Any]:
    return {
        "folder": str(exported.dataset.root),
        "kind": exported.layout.name,
        "pictures": len(exported.dataset.samples),
        "splits": exported.sizes,
        "accuracy": exported.leak.in_percent() if exported.leak else None,
        "notes": exported.notes,
        "changes": [change._asdict() for change in exported.changes],
    }
