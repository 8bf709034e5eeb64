"""``tileviz rank``: the best tilings of a dataset."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tileviz.cli.idle_options import idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, add_ranking, get_network, positive, with_learning_options
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.options import with_tiling_options
from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.analysis.tilings.export import MapSize, export_tiling, tiling_files
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.analysis.tilings.result import TilingResult, accuracy_record, gain_text
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.progress import Progress
from tileviz.engine.settings import TilingSettings
from tileviz.engine.tiling.edges import LARGEST_MAP, USUAL_MAP, edges_text
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.folding import distinct
from tileviz.engine.tiling.ranking import Entry, Ranking
from tileviz.engine.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument(
        "--mask", action="append", help=f"a name or a mask file; may be repeated (default: {DEFAULT_MASK})"
    )
    parser.add_argument(
        "--top", metavar="N", type=positive, default=10, help="how many to print (default: 10)"
    )
    add_ranking(parser)
    parser.add_argument(
        "--lambda", dest="lam", metavar="X", type=float, help="a region's cost (default: from the data)"
    )
    parser.add_argument("--class", dest="target", metavar="NAME", help="rank for this class against the rest")
    parser.add_argument(
        "--together",
        metavar="A,B",
        type=_tiles,
        default=(),
        help="only tilings with these tiles, numbered from 1, in one region",
    )
    parser.add_argument("--distinct", action="store_true", help="leave out near-duplicates of better tilings")
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        help="write the first tiling, its pooling weights and the vocabulary",
    )
    parser.add_argument(
        "--map-size",
        metavar="ROWSxCOLUMNS",
        type=_map_size,
        action="append",
        help="the feature map that --out writes weights for; may be repeated (default: 7x7)",
    )


def _map_size(text: str) -> MapSize:
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,]\s*(\d{1,9})\s*", text)
    if not sides or not all(1 <= int(side) <= LARGEST_MAP for side in sides.groups()):
        raise ArgumentTypeError(f"expected rows and columns from 1 to {LARGEST_MAP}, as in 7x7, not {text!r}")
    return int(sides[1]), int(sides[2])


def _tiles(text: str) -> list[int]:
    return [positive(number.strip()) - 1 for number in text.split(",")]


def run(options: Namespace) -> None:
    with Bars() as progress:
        inputs = open_to_learn(options, progress).inputs
        inputs = with_learning_options(inputs, options)
        inputs = with_tiling_options(
            inputs,
            masks=options.mask or (),
            fitness=options.fitness,
            lam=options.lam,
            labels=options.labels,
            edges=options.edges,
            preset=options.preset,
        )
        _check_together(options.together, inputs.tiling)
        warn_of_idle(options, idle_in_learning(options, inputs))
        if options.map_size and not options.out:
            raise UserError("--map-size needs --out, the folder to write the weights into.")
        sizes = options.map_size or [USUAL_MAP]
        folder = ExportFolder(options.out, input_files(inputs.dataset)) if options.out else None
        if folder:
            folder.check(tiling_files(sizes))
        get_network(inputs, progress)
        result = find_tilings(inputs, options.target or None, progress)
        entries = _listed(result, options, progress)

    if folder:
        export_tiling(result, entries[0].tiling, sizes, folder)
        if folder.replaced:
            warn(f"replaced {', '.join(folder.replaced)} in {folder.path}")
    skipped = report_skipped(result.problems)
    if warning := aspect_warning(result.comparison.samples, result.comparison.source):
        warn(warning)
    if options.json:
        for caveat in result.caveats:
            warn(caveat)
        print_json(_described(result, entries, options.mask or ()) | {"skipped": skipped})
    else:
        _print(result, entries)


def _check_together(tiles: Sequence[int], settings: TilingSettings) -> None:
    if tiles and (len(settings.masks) > 1 or max(tiles) >= len(parse_mask(settings.mask))):
        raise UserError("--together needs a single mask, and the numbers of tiles that it has.")


def _listed(result: TilingResult, options: Namespace, progress: Progress) -> list[Entry]:
    """Return the top of the ranking, after the options that filter it."""
    ranking = result.ranking
    if options.together:
        ranking = Ranking(ranking.tilings.only(together=options.together), result.lam)
    if options.distinct:
        return distinct(ranking, options.top, progress)
    return ranking.page(0, options.top)


def _described(result: TilingResult, entries: list[Entry], typed_masks: Sequence[str]) -> dict[str, Any]:
    # A drawn mask's name is its whole drawing, so it goes by the file that it was read from.
    typed = {read_mask(text): text for text in typed_masks}
    files = {mask: text for mask, text in typed.items() if mask.name != mask.title}
    tilings = [
        {
            "rank": entry.rank,
            "fitness": entry.fitness,
            "regions": entry.regions,
            "mask": files.get(entry.mask, entry.mask.name),
            "membership": entry.membership,
            "gain": result.gain_of(entry),
            "accuracy": accuracy and accuracy.value,
            "accuracy_low": accuracy and accuracy.low,
            "accuracy_high": accuracy and accuracy.high,
        }
        for entry, accuracy in zip(entries, map(result.accuracy_of, entries), strict=True)
    ]
    return {
        "searched": result.searched,
        "exhaustive": result.exhaustive,
        "lambda": result.lam,
        "softness": result.softness,
        "features": result.comparison.encoded.store.vocabulary.settings.kind,
        "classes": result.classes,
        "tilings": tilings,
        "gain": asdict(result.gain) | {"beats_chance": result.gain.beats_chance},
        "independent": result.leading.independent,
        "accuracy": accuracy_record(result),
        "caption": result.caption,
    }


def _print(result: TilingResult, entries: list[Entry]) -> None:
    samples = counted(len(result.comparison.ready), "sample")
    settings = f"lambda {result.lam:g} and {edges_text(result.softness)}"
    print(f"Ranked {counted(result.searched, 'tiling')} on {samples}, with {settings}.")
    print(printable(f"Classes: {', '.join(result.classes)}."))
    print(printable(result.caption))
    rows: list[Sequence[object]] = [("Rank", "Fitness", "Regions", "Gain", "Accuracy", "Mask", "Membership")]
    for entry in entries:
        membership = " ".join(map(str, entry.membership))
        figures = (gain_text(result.gain_of(entry)), str(result.accuracy_of(entry) or ""))
        rows.append(
            (entry.rank, f"{entry.fitness:.6f}", entry.regions, *figures, entry.mask.title, membership)
        )
    print_table(rows)
