"""``tileviz cache``: where the cache is and how large."""

from argparse import ArgumentParser, Namespace

from tileviz.cli.output import print_json, print_table
from tileviz.engine.io import cache
from tileviz.engine.io.storage import cache_root
from tileviz.engine.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="remove every entry first")


def run(options: Namespace) -> None:
    if options.clear:
        cache.clear()
    usage = cache.usage()
    if options.json:
        print_json({"path": str(cache_root()), **{name: used._asdict() for name, used in usage.items()}})
        return
    print(cache_root())
    rows = [
        (cache.FOLDERS[name], counted(used.entries, "entry", "entries"), f"{used.size / 1e6:,.1f} MB")
        for name, used in usage.items()
    ]
    print_table(rows)
