"""The ``tileviz`` command: the window, or one of the commands below."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from tileviz import __version__
from tileviz.engine.errors import UserError

COMMANDS = {
    "tilings": "list or count the tilings of a mask",
    "info": "show what a dataset holds and what was skipped",
    "rank": "rank tilings by fitness on a dataset",
    "decompose": "learn classes from a dataset and find them in pictures",
    "audit": "map where the labels can be read, and find marks, copies and wrong labels",
    "export": "write the dataset as it has been mended, with a new split if asked",
    "explain": "show where your own ONNX classifier looks, and whether it uses what the audit finds",
    "evaluate": "test whether tilings or decompositions help classification",
    "sample": "write a built-in sample as an ordinary dataset",
    "cache": "show or clear the cache of features",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See {self.prog} --help.")


def limit_native_threads() -> None:
    """Give BLAS one thread, since work is already spread over the cores. Call it before importing NumPy."""
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")


def _set_up_process() -> None:
    """Make the changes to the whole process that the library itself must never make."""
    limit_native_threads()
    # Pillow's usual small blocks stay with the thread that decoded a picture. Large ones are given back.
    os.environ.setdefault("PILLOW_BLOCK_SIZE", "1024m")
    # A rough optimum is all that the SVMs need.
    warnings.filterwarnings("ignore", "Liblinear failed to converge")
    # Pillow warns of a large GIF, which is within our own limit.
    warnings.filterwarnings("ignore", r"Image size \(\d+ pixels\) exceeds limit")
    # A damaged TIFF is named in one line of our own.
    warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")
    logging.getLogger("tifffile").disabled = True
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For names that the terminal cannot encode.


def _command_parser(name: str) -> _Parser:
    parser = _Parser(
        prog=f"tileviz {name}", description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _window_parser() -> _Parser:
    listed = [f"  {command:11}{text}" for command, text in COMMANDS.items()]
    parser = _Parser(
        prog="tileviz",
        description="See where in a picture the information is. Without a command, opens the window.",
        epilog="\n".join(["commands:", *listed]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tileviz {__version__}")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, or else open the window, and return the exit status."""
    _set_up_process()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = _command_parser(name)
    else:
        name = "window"
        parser = _window_parser()
    command = import_module(f"tileviz.cli.{name}")
    command.add_arguments(parser)
    status = None
    try:
        status = command.run(parser.parse_intermixed_args(words))
        sys.stdout.flush()
    except UserError as error:
        print("tileviz:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:  # As under `| head`. Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return status or 0
