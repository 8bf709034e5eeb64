"""``tileviz tilings``: list or count a mask's tilings."""

import sys
from argparse import ArgumentParser, Namespace

from tileviz.cli.output import print_json
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.tiling.counting import BUDGET, count_tilings
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.mask import Mask

#: Up to this many tiles, a longer count may still come out exact. Past it, only a rough bound can.
_COUNTABLE_TILES = 36
_LINES_AT_ONCE = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "mask",
        metavar="MASK",
        help="such as rectangle:3x3, diamond:3x3, hexagon:1.5, ellipse:4, or a mask file",
    )
    parser.add_argument(
        "--equal", action="store_true", help="only tilings whose regions have as many tiles each"
    )
    parser.add_argument("--count", action="store_true", help="print only how many there are")


def run(options: Namespace) -> None:
    mask = read_mask(options.mask)
    if options.count:
        _print_count(mask, options)
    else:
        _print_list(mask, options)


def _print_count(mask: Mask, options: Namespace) -> None:
    budget = BUDGET * 8 if len(mask) <= _COUNTABLE_TILES else BUDGET // 4
    count = count_tilings(mask, options.equal, budget)
    if options.json:
        print_json({"mask": mask.name, "count": count.value, "exact": count.exact})
    else:
        print(str(count).replace(",", ""))


def _print_list(mask: Mask, options: Namespace) -> None:
    memberships = list_tilings(mask, options.equal).memberships()
    if options.json:
        print_json(
            {"mask": mask.name, "count": len(memberships), "exact": True, "tilings": memberships.tolist()}
        )
        return
    # There can be millions of lines, so many are formatted at once.
    line_format = " ".join(["%d"] * len(mask)) + "\n"
    for start in range(0, len(memberships), _LINES_AT_ONCE):
        block = memberships[start : start + _LINES_AT_ONCE]
        block_format = line_format * len(block)
        sys.stdout.write(block_format % tuple(block.ravel().tolist()))
