"""``tileviz decompose``: learn a dataset's classes, and find them in pictures."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import get_args

from tileviz.cli.heatmap_answer import Answer
from tileviz.cli.heatmap_files import (
    DEFAULT_FORMATS,
    FORMATS,
    formats_named,
    prepare_to_write,
    write_videos,
    writing_results,
)
from tileviz.cli.idle_options import idle_in_decompose, idle_in_learning, warn_of_idle
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, get_network, positive, with_learning_options
from tileviz.cli.output import Bars, report_skipped, warn
from tileviz.engine.analysis.heatmaps.export.folder import ResultFolder
from tileviz.engine.analysis.heatmaps.find import (
    each_heatmap,
    learn,
    learnable_classes,
    open_targets,
    plan_for,
)
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.quality import TRY_DINOV2, measure_quality, quality_note
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import chosen_kind, class_named, classes_named, with_heatmap_options
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.decomposition.methods import METHODS, SOLVERS
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.input_files import input_files
from tileviz.engine.progress import Progress
from tileviz.engine.project.defaults import for_heatmaps
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import Display
from tileviz.engine.settings import CLASSIFIERS, PRESETS, SCALES, ShareRange

_TRY_DINOV2 = "SIFT is weak on these pictures. Try --features dinov2, which downloads 88 MB once."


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
    parser.add_argument(
        "--classes", metavar="A,B", help="the classes to report (default: a project's, or all)"
    )
    told = parser.add_mutually_exclusive_group()
    told.add_argument(
        "--own-classes",
        action=BooleanOptionalAction,
        help="tell the program each target's own labels, and let it choose for one that has none",
    )
    told.add_argument("--suggest", action="store_true", help="look only for each target's likeliest classes")
    parser.add_argument(
        "--outline",
        action=BooleanOptionalAction,
        help="follow the picture's edges, and count shares in pixels (default: yes)",
    )
    parser.add_argument(
        "--scale",
        choices=list(SCALES),
        help="score each pixel, or patches (default: auto, as the labels suggest)",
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
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="write shares.csv and each result into this folder"
    )
    parser.add_argument(
        "--view", choices=get_args(Display), help="what figures and videos show (default: heatmap)"
    )
    parser.add_argument("--show", metavar="CLASS", help="the one class that they show (default: all)")
    parser.add_argument(
        "--formats",
        metavar="A,B",
        type=formats_named,
        default=DEFAULT_FORMATS,
        help=f"for --out: {', '.join(FORMATS)} (default: png,npz,mp4,gif; the last two are for videos). "
        "labels are label images, and coco is the outlines as polygons",
    )


def run(options: Namespace) -> None:
    with Bars() as progress, TemporaryFile("w+") if options.json else nullcontext() as scratch:
        document = open_to_learn(options, progress)
        document = for_heatmaps(document, chosen_kind(options.features, options.model), options.preset)
        inputs = _configured(document.heatmap_inputs, options)
        known = learnable_classes(inputs)
        inputs = _with_classes(inputs, known, options)
        targets = open_targets(
            options.targets, inputs.dataset, options.dataset, options.target_split, progress
        )
        document = _with_view(document, known, options)
        warn_of_idle(
            options, idle_in_learning(options, inputs), idle_in_decompose(options, inputs, targets.samples)
        )
        folder = None
        if options.out:
            read = input_files(document.dataset, targets.samples)
            folder = ResultFolder(options.out, targets.samples, options.formats, read)
            prepare_to_write(folder, known, progress)
        get_network(inputs, progress)
        training, unread = learn(inputs, progress)
        plan = plan_for(training, inputs.heatmap, options.solver, progress)
        for note in plan.model.range_notes(targets.samples):
            warn(note)
        problems = [*unread, *targets.problems]
        answer = Answer(scratch)
        replaced = _decompose(plan, targets.samples, document, folder, answer, problems, progress)
        measured = None if inputs.dataset.drawn else measure_quality(training, inputs.heatmap, progress)
        progress.close()
        skipped = report_skipped(list(dict.fromkeys(problems)))
        quality = quality_note(training, measured, inputs.dataset.drawn)
        if TRY_DINOV2 in quality:
            warn(_TRY_DINOV2)
        if training.choice:
            warn(str(training.choice))
        answer.print(
            quality,
            measured,
            classes=plan.model.classes,
            scale=plan.model.scale,
            replaced=replaced,
            skipped=skipped,
        )


def _decompose(
    plan: HeatmapPlan,
    samples: Sequence[Sample],
    document: Document,
    folder: ResultFolder | None,
    answer: Answer,
    problems: list[Problem],
    progress: Progress,
) -> list[str]:
    """Add each picture to the answer, and write its files. Return the names of those that were replaced."""
    if folder is None:
        for result in each_heatmap(plan, samples, problems, progress):
            answer.add(result)
        return []
    table = Table(samples, plan.classes)
    videos = {}
    with writing_results(folder, document, plan, table, progress) as draft:
        for result in each_heatmap(plan, samples, problems, progress):
            answer.add(result, draft.add(result), draft.layout)
            if result.sample.frames:
                videos[result.sample.path] = result.sample
        problems += write_videos(draft, videos.values(), document, plan, progress)
    return folder.replaced


def _configured(inputs: Inputs, options: Namespace) -> Inputs:
    if options.tiling and not options.cells:
        raise UserError("--tiling needs --cells, the mask that it is a tiling of.")
    return with_heatmap_options(
        with_learning_options(inputs, options),
        gamma=options.gamma,
        coverage=options.coverage,
        grid=options.grid,
        cells=options.cells,
        membership=options.tiling,
        method=options.method,
        classifier=options.classifier,
        weak=options.weak,
        scale=options.scale,
        steadiness=options.steadiness,
        outline=options.outline,
        centre=options.centre,
        labels=options.labels,
        own_classes=options.own_classes,
        suggest=options.suggest,
    )


def _with_classes(inputs: Inputs, known: list[str], options: Namespace) -> Inputs:
    """Apply the options that name classes, in whatever letter case they were typed."""
    settings = inputs.heatmap
    classes = settings.classes if options.classes is None else classes_named(options.classes, known)
    context = class_named(options.context, known) if options.context else settings.context
    ranges = tuple(replace(limit, label=class_named(limit.label, known)) for limit in options.share)
    heatmap = replace(settings, classes=classes, context=context, ranges=ranges or settings.ranges)
    return replace(inputs, heatmap=heatmap)


def _with_view(document: Document, known: list[str], options: Namespace) -> Document:
    """Choose what figures show. By default that is what a project showed."""
    view = document.view
    shown = class_named(options.show, known) if options.show else view.decompose.shown
    display = options.view or view.decompose.display
    return replace(document, view=view.changed_in("decompose", display=display, shown=shown))
