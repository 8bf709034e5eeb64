"""``tileviz [PATH]``: the window."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tileviz.cli.opening import add_corrections, corrections_in
from tileviz.cli.options import add_scheduler
from tileviz.cli.warm_up import start_warming_up
from tileviz.engine.errors import UserError
from tileviz.gui.frame.display import check_display


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", nargs="?", type=Path, help="a folder, image, video or project"
    )
    parser.add_argument("--annotations", metavar="PATH", type=Path, help="annotations for PATH")
    parser.add_argument("--demo", action="store_true", help="open the built-in sample `layouts`")
    add_scheduler(parser)
    add_corrections(parser)


def run(options: Namespace) -> None:
    if options.demo and options.path:
        raise UserError("Give either PATH or --demo, not both.")
    if options.annotations and not options.path:
        raise UserError("--annotations needs the PATH of the pictures too.")
    for path in (options.path, options.annotations):
        if path and not path.exists():
            raise UserError(f"There is no command, file or folder {path}. See tileviz --help.")
    check_display()
    start_warming_up()
    from tileviz.gui.app import run_window

    run_window(options.path, options.annotations, options.demo, options.scheduler, corrections_in(options))
