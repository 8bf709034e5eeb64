"""``tileviz tilings``"""

import sys
from argparse import ArgumentParser, Namespace

from tileviz.cli.output import print_json
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.tiling.counting import BUDGET, count_tilings
from tileviz.engine.tiling.listing import list_tilings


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
        count = count_tilings(mask, options.equal, BUDGET * 8 if len(mask) <= 36 else BUDGET // 4)
        if options.json:
            print_json({"mask": mask.name, "count": count.value, "exact": count.exact})
        else:
            print(count.value if count.exact else str(count).replace(",", ""))
        return
    memberships = list_tilings(mask, options.equal).memberships()
    if options.json:
        print_json(
            {"mask": mask.name, "count": len(memberships), "exact": True, "tilings": memberships.tolist()}
        )
        return
    line = " ".join(["%d"] * len(mask)) + "\n"
    for start in range(0, len(memberships), 10_000):
        block = memberships[start : start + 10_000]
        sys.stdout.write(line * len(block) % tuple(block.ravel().tolist()))
