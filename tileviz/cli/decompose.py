"""``tileviz decompose``: learn a dataset's classes, and find them in pictures."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from tileviz.cli.heatmap_files import DEFAULT_FORMATS, FORMATS, HeatmapFiles, formats_named
from tileviz.cli.idle_options import idle_in_decompose, idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, positive, with_learning_options
from tileviz.cli.output import Bars, print_json, print_table, printable, report_skipped, warn
from tileviz.engine.analysis.heatmaps.asking import (
    check_own_classes,
    find_heatmaps,
    learnable_classes,
    open_targets,
    plan_heatmaps,
)
from tileviz.engine.analysis.heatmaps.plan import ClassChoice
from tileviz.engine.analysis.heatmaps.quality import TRY_DINOV2, Quality, measure_quality, quality_note
from tileviz.engine.analysis.heatmaps.result import HeatmapReport, HeatmapResult
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import class_named, classes_named, with_heatmap_options, with_preset
from tileviz.engine.dataset.model import places_noun
from tileviz.engine.decomposition.methods import METHODS, SOLVERS
from tileviz.engine.errors import UserError
from tileviz.engine.settings import CLASSIFIERS, PRESETS, ShareRange


def _share_range(text: str) -> ShareRange:
    name, _, limits = text.rpartition("=")
    try:
        least, most = limits.split(":")
        numbers = (float(least or 0), float(most or 1))
    except ValueError:
        raise ArgumentTypeError(f"expected CLASS=MIN:MAX, such as cat=0.1:0.4, not {text!r}") from None
    try:
        return ShareRange(name, *numbers)
    except UserError as error:
        raise ArgumentTypeError(str(error).rstrip(".")) from None


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument(
        "targets", metavar="TARGET", nargs="+", help="an image, video or dataset to decompose"
    )
    parser.add_argument("--target-split", metavar="NAME", help="only this split of the targets")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--classes", metavar="A,B", help="the classes to find (default: all)")
    which.add_argument(
        "--own-classes", action="store_true", help="the classes that each target is labelled with"
    )
    which.add_argument(
        "--suggest", action="store_true", help="the classes that each target most likely holds"
    )
    parser.add_argument(
        "--outline",
        action=BooleanOptionalAction,
        help="follow the picture's edges, and count shares in pixels (default: as the project says, else no)",
    )
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness")
    parser.add_argument(
        "--coverage", metavar="X", type=float, help="the least share of the picture to label, 0 to 1"
    )
    parser.add_argument(
        "--share",
        metavar="CLASS=MIN:MAX",
        type=_share_range,
        action="append",
        default=[],
        help="the range of a class's share of each picture, from 0 to 1; may be repeated",
    )
    parser.add_argument("--centre", metavar="X", type=float, help="pull the classes to the centre, 0 to 10")
    parser.add_argument("--grid", metavar="N", type=positive, help="cells a side (default: 16)")
    parser.add_argument("--cells", metavar="MASK", help="decompose over this mask's tiles instead of a grid")
    parser.add_argument(
        "--tiling", metavar="KAPPA", help="with --cells, over the regions of this tiling of it"
    )
    parser.add_argument("--method", choices=list(METHODS), help="(default: lp)")
    parser.add_argument("--solver", choices=SOLVERS, default="exact", help="(default: exact)")
    parser.add_argument("--classifier", choices=list(CLASSIFIERS), help="(default: logistic)")
    parser.add_argument(
        "--weak", metavar="N", type=int, help="learn weakly, from N boxes a class or with 0 from labels"
    )
    parser.add_argument("--context", metavar="CLASS", help="add the residual histogram to this class")
    parser.add_argument(
        "--steadiness", metavar="SECONDS", type=float, help="smooth a video's heatmaps over time"
    )
    parser.add_argument("--preset", choices=list(PRESETS), help="start from these settings")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write each result into this folder")
    parser.add_argument(
        "--formats",
        metavar="A,B",
        type=formats_named,
        default=DEFAULT_FORMATS,
        help=f"for --out: {', '.join(FORMATS)} (default: png,npz,mp4,gif; the last two are for videos)",
    )


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = open_to_learn(options, progress)
        inputs = _configured(document.heatmap_inputs, options)
        known = learnable_classes(inputs)
        inputs = _with_classes(inputs, known, options)
        targets = open_targets(
            options.targets, inputs.dataset, options.dataset, options.target_split, progress
        )
        if options.own_classes:
            check_own_classes(targets, known)
        warn_of_idle(
            options,
            idle_in_learning(options, inputs, targets.samples),
            idle_in_decompose(options, inputs, targets.samples),
        )
        choice: ClassChoice = "suggested" if options.suggest else "own"
        with HeatmapFiles(options.out, options.formats, document, progress) as files:
            plan, unread = plan_heatmaps(inputs, choice, options.solver, progress)
            report = find_heatmaps(plan, targets, progress, each=files.write_picture)
            unwritten = files.write_videos(plan, report)
        measured = None if inputs.dataset.drawn else measure_quality(plan, progress)

    skipped = report_skipped(list(dict.fromkeys([*unread, *report.problems, *unwritten])))
    quality = quality_note(plan.model, measured, inputs.dataset.drawn)
    if TRY_DINOV2 in quality:
        warn("SIFT is weak on these pictures. Try --features dinov2 --detail 1, which downloads 88 MB once.")
    if options.json:
        images = [_described(result) | {"files": files.written[result]} for result in report.results]
        answer: dict[str, Any] = {"images": images, "mean_iou": report.mean_iou, "quality": quality}
        by_class = measured.classes if measured else {}
        answer["class_quality"] = {name: own._asdict() for name, own in by_class.items()}
        print_json(answer | {"replaced": list(files.replaced), "skipped": skipped})
    else:
        _print(report, quality, measured)


def _configured(inputs: Inputs, options: Namespace) -> Inputs:
    if options.tiling and not options.cells:
        raise UserError("--tiling needs --cells, the mask that it is a tiling of.")
    return with_heatmap_options(
        with_learning_options(with_preset(inputs, options.preset), options),
        gamma=options.gamma,
        coverage=options.coverage,
        grid=options.grid,
        cells=options.cells,
        membership=options.tiling,
        method=options.method,
        classifier=options.classifier,
        weak=options.weak,
        steadiness=options.steadiness,
        outline=options.outline,
        centre=options.centre,
        labels=options.labels,
    )


def _with_classes(inputs: Inputs, known: list[str], options: Namespace) -> Inputs:
    """Name the classes to look for: by default those that a project has ticked, or else all."""
    settings = inputs.heatmap
    if options.own_classes or options.suggest:
        classes = None
    elif options.classes is not None:
        classes = classes_named(options.classes, known)
    else:
        classes = settings.classes or tuple(known)
    context = class_named(options.context, known) if options.context else settings.context
    ranges = tuple(replace(limit, label=class_named(limit.label, known)) for limit in options.share)
    heatmap = replace(settings, classes=classes, context=context, ranges=ranges or settings.ranges)
    return replace(inputs, heatmap=heatmap)


def _described(result: HeatmapResult) -> dict[str, Any]:
    heatmap = result.heatmap
    weights = heatmap.weights.reshape(-1, *heatmap.cells.shape).round(9) + 0.0  # Never -0.0.
    described: dict[str, Any] = {"path": str(result.sample.path)}
    if result.sample.frames is not None:
        described["frame"] = result.frame
    return described | {
        "objective": heatmap.objective,
        "weights": dict(zip(heatmap.classes, weights.tolist(), strict=True)),
        "shares": result.shares,
        "iou": result.overlaps,
        "trained_on": result.trained_on,
        "caption": result.caption,
    }


def _print(report: HeatmapReport, quality: str, measured: Quality | None) -> None:
    rows = [("Picture", "Objective", "Share of the picture")]
    for result in report.results:
        picture = str(result.sample.path)
        if result.sample.frames is not None:
            picture += f" frame {result.frame}"
        rows.append((picture, f"{result.heatmap.objective:.2f}", ", ".join(result.found) or "none"))
    print_table(rows)
    if report.mean_iou is not None:
        places = places_noun(result.sample for result in report.results)
        line = f"Mean IoU with the true {places}: {report.mean_iou:.3f}"
        if seen := sum(result.trained_on for result in report.results):
            line += f" ({seen:,} of the pictures were trained on)"
        print(line)
    print(printable(quality))
    if measured:
        print_table(
            [("Class", "On unseen pictures"), *((name, str(own)) for name, own in measured.classes.items())]
        )
