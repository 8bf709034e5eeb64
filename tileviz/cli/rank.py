"""``tileviz rank``"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from tileviz.cli.options import (
    add_learning,
    encode,
    given,
    named_classes,
    positive,
    read_document,
    report_skipped,
    with_features,
)
from tileviz.cli.output import Bars, print_json, print_table, warn
from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.analysis.tilings.cached import cached_ranking, with_chance
from tileviz.engine.analysis.tilings.scoring import Comparison, listing_or_none
from tileviz.engine.analysis.video.recordings import BUSY_NOTE, busy_and_quiet, unlabelled_videos
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.windows import examples
from tileviz.engine.errors import UserError
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.folding import distinct
from tileviz.engine.tiling.ranking import Ranking


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument(
        "--mask", action="append", help=f"a name or a mask file; may be repeated (default: {DEFAULT_MASK})"
    )
    parser.add_argument(
        "--top", metavar="N", type=positive, default=10, help="how many to print (default: 10)"
    )
    parser.add_argument(
        "--fitness", type=str.lower, choices=list(FITNESS), help="(default: weighted; joint for motion)"
    )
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


def _tiles(text: str) -> list[int]:
    return [positive(number.strip()) - 1 for number in text.split(",")]


def run(options: Namespace) -> None:
    with Bars() as progress:
        names = {read_mask(text): text for text in options.mask or ()}
        document = with_features(read_document(options, progress), options)
        settings = replace(document.tiling, **given(labels=options.labels, lam=options.lam))
        masks = list(names or map(parse_mask, (settings.mask, *settings.others)))
        if options.together and (len(masks) > 1 or max(options.together) >= len(masks[0])):
            raise UserError("--together needs a single mask, and the numbers of tiles that it has.")
        samples = examples(document.dataset.samples, options.split)
        source = document.dataset.source(settings.labels)
        if unlabelled := unlabelled_videos(samples):
            samples = busy_and_quiet(samples, document.ignored, progress)
        classes = classes_to_compare(samples, source)  # Fails before any slow work.
        target = named_classes(options.target, classes)[0] if options.target else settings.target
        encoded = encode(document, samples, options, progress)
        question = Comparison(encoded, samples, source, options.fitness or document.inputs.fitness, target)
        results = [
            cached_ranking(question, mask, listing_or_none(mask, progress), settings.lam, progress)
            for mask in masks
        ]
        lam = results[0].price(settings.lam)
        first = results[0].tilings.only(together=options.together) if options.together else results[0].tilings
        ranking = Ranking(first, lam, [result.tilings for result in results[1:]])
        entries = (
            distinct(ranking, options.top, progress) if options.distinct else ranking.page(0, options.top)
        )
        gain = with_chance(results[masks.index(entries[0].mask)], progress).gain(lam)
    skipped = report_skipped(document.problems + encoded.problems)
    if warning := aspect_warning(samples, source):
        warn(warning)
    if unlabelled:
        warn(BUSY_NOTE)
    searched = sum(len(result.tilings.listing) for result in results)
    exhaustive = all(result.tilings.listing.complete for result in results)
    tilings = [
        {
            "rank": entry.rank,
            "fitness": entry.fitness,
            "regions": entry.regions,
            "mask": entry.mask.name
            if entry.mask.name == entry.mask.title
            else names.get(entry.mask, entry.mask.name),
            "membership": entry.membership,
        }
        for entry in entries
    ]
    if options.json:
        chance = asdict(gain) | {"beats_chance": gain.beats_chance}
        print_json(
            {
                "searched": searched,
                "exhaustive": exhaustive,
                "lambda": lam,
                "features": document.features.kind,
                "classes": classes,
                "tilings": tilings,
                "gain": chance,
                "skipped": skipped,
            }
        )
        return
    print(f"Ranked {searched:,} tilings on {len(question.ready):,} samples, with lambda {lam:g}.\n{gain}")
    if not exhaustive:
        print("There are too many tilings to list, so these are the best that a search found.")
    rows = [
        (e.rank, f"{e.fitness:.6f}", e.regions, e.mask.title, " ".join(map(str, e.membership)))
        for e in entries
    ]
    print_table([("Rank", "Fitness", "Regions", "Mask", "Membership"), *rows])
