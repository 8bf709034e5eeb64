"""``tileviz rank``"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace

from tileviz.cli.options import add_learning, encode, given, positive, read_document, report_skipped
from tileviz.cli.output import Bars, print_json, print_table, warn
from tileviz.engine.data.splits import training
from tileviz.engine.tiling.families import DEFAULT_MASK, parse_mask
from tileviz.engine.tiling.fitness import FITNESS
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.workflows.overview import aspect_warning
from tileviz.engine.workflows.rank import classes_to_compare, rank_tilings


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument("--mask", action="append", help=f"may be repeated (default: {DEFAULT_MASK})")
    parser.add_argument(
        "--top", metavar="N", type=positive, default=10, help="how many to print (default: 10)"
    )
    parser.add_argument("--fitness", type=str.lower, choices=list(FITNESS), help="(default: weighted)")
    parser.add_argument(
        "--lambda", dest="lam", metavar="X", type=float, help="a region's cost (default: from the data)"
    )


def run(options: Namespace) -> None:
    with Bars() as progress:
        masks = list(dict.fromkeys(map(parse_mask, options.mask or ())))
        document = read_document(options, progress)
        settings = replace(
            document.tiling, **given(labels=options.labels, fitness=options.fitness, lam=options.lam)
        )
        samples = training(document.dataset.samples, options.split)
        source = document.dataset.source(settings.labels)
        classes_to_compare(samples, source)  # These two fail before any slow work.
        listings = [list_tilings(mask, progress=progress) for mask in masks or [parse_mask(settings.mask)]]
        encoded = encode(document, samples, options, progress)
        results = [
            rank_tilings(encoded, samples, source, listing, settings.fitness, progress)
            for listing in listings
        ]
    skipped = report_skipped(document.problems + encoded.problems)
    if warning := aspect_warning(samples, source):
        warn(warning)
    lam = max(result.default_lambda for result in results) if settings.lam is None else settings.lam
    entries = [entry for result in results for entry in result.ranking(lam).page(0, options.top)]
    entries = sorted(entries, key=lambda entry: -(entry.fitness or 0))[: options.top]
    gain = next(result.gain(lam) for result in results if result.tilings.listing.mask == entries[0].mask)
    searched = sum(map(len, listings))
    if options.json:
        tilings = [
            {"mask": e.mask.name, "membership": e.membership, "regions": e.regions, "fitness": e.fitness}
            for e in entries
        ]
        chance = asdict(gain) | {"beats_chance": gain.beats_chance}
        print_json(
            {"searched": searched, "lambda": lam, "tilings": tilings, "gain": chance, "skipped": skipped}
        )
        return
    print(f"Ranked {searched:,} tilings on {results[0].samples:,} samples, with lambda {lam:g}.\n{gain}")
    rows = [
        (rank, f"{e.fitness:.6f}", e.regions, e.mask.name, " ".join(map(str, e.membership)))
        for rank, e in enumerate(entries, 1)
    ]
    print_table([("Rank", "Fitness", "Regions", "Mask", "Membership"), *rows])
