"""``tileviz sample NAME DIR``: write a built-in sample as an ordinary dataset."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tileviz.cli.output import Bars, print_json, printable
from tileviz.engine.io.demo.catalogue import SAMPLES, write_sample
from tileviz.engine.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", choices=list(SAMPLES), help=f"one of {', '.join(SAMPLES)}")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")


def run(options: Namespace) -> None:
    drawing = SAMPLES[options.name]
    with Bars() as progress:
        write_sample(drawing.name, options.folder, progress)
    if options.json:
        print_json({"name": drawing.name, "path": str(options.folder), "files": list(drawing.files)})
        return
    print(f"Wrote {counted(len(drawing.files), 'file')} to {printable(str(options.folder))}.")
    print(drawing.summary)
    if drawing.credit:
        print(f"{drawing.credit}.")
