"""``tileviz decompose``: learn a dataset's classes, and find them in pictures."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import get_args

from tileviz.cli.heatmap_answer import Answer
from tileviz.cli.heatmap_files import (
    DEFAULT_FORMATS,
    FORMATS,
    formats_named,
    result_folder,
    write_videos,
    writing_results,
)
from tileviz.cli.idle_options import idle_in_request, warn_of_idle, warn_of_unwritten
from tileviz.cli.opening import open_to_learn
from tileviz.cli.options import add_learning, positive, with_learning_options
from tileviz.cli.output import Bars, report_skipped, warn
from tileviz.engine.analysis.heatmaps.export.comparisons import GroupTally, check_comparison
from tileviz.engine.analysis.heatmaps.export.folder import ResultFolder
from tileviz.engine.analysis.heatmaps.groups import TITLES
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.quality import TRY_DINOV2
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import chosen_kind, class_named, classes_named, with_heatmap_options
from tileviz.engine.decomposition.methods import METHODS, SOLVERS
from tileviz.engine.errors import UserError
from tileviz.engine.features.kinds import obtain_network
from tileviz.engine.learning.model import is_model_file
from tileviz.engine.measuring.units import parse_length
from tileviz.engine.progress import Progress
from tileviz.engine.project.defaults import for_heatmaps
from tileviz.engine.project.document import Document
from tileviz.engine.project.requests import WITHOUT_NETWORK, Prepared, Request, kind_to_learn
from tileviz.engine.project.view import Display
from tileviz.engine.settings import (
    CLASSIFIERS,
    DEFAULT_LEAST_SIZE,
    PRESETS,
    SCALES,
    SPLITTING,
    FeatureSettings,
    ShareRange,
    overridden,
)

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


def _length(text: str) -> float:
    try:
        return parse_length(text)
    except UserError as error:
        raise ArgumentTypeError(str(error).rstrip(".")) from None


def _add_measuring(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("measuring")
    group.add_argument(
        "--measure-labels",
        action="store_true",
        help="measure the targets' own labels, or with no TARGET the dataset's, and learn nothing",
    )
    group.add_argument(
        "--pixel-size",
        metavar="LENGTH",
        type=_length,
        help="the side of a pixel, such as 0.5um (default: what each file states)",
    )
    group.add_argument(
        "--least-size",
        metavar="PIXELS",
        type=int,
        help=f"drop predicted objects of a smaller area (default: {DEFAULT_LEAST_SIZE})",
    )
    group.add_argument(
        "--split-objects", choices=list(SPLITTING), help="part objects that touch (default: auto, if round)"
    )
    group.add_argument(
        "--compare",
        metavar="A,B",
        type=lambda text: [name.strip() for name in text.split(",")],
        help=f"what to print and chart of groups: {', '.join(TITLES)} or mean_CHANNEL (default: count,share)",
    )
    group.add_argument(
        "--control", metavar="GROUP", help="the group to compare with (default: one so named, or the first)"
    )


def add_arguments(parser: ArgumentParser) -> None:
    add_learning(parser)
    parser.add_argument(
        "targets", metavar="TARGET", nargs="*", help="an image, video or dataset to decompose"
    )
    parser.add_argument(
        "--save-model",
        metavar="FILE",
        type=Path,
        help="save what is learned as a .tvmodel, which can then take the place of DATASET",
    )
    _add_measuring(parser)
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
        "--out", metavar="DIR", type=Path, help="write shares.csv, objects.csv and each result here"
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
        "labels and objects are images of classes and of numbered objects, and coco and yolo are polygons",
    )


def run(options: Namespace) -> None:
    _check_aim(options)
    with Bars() as progress, TemporaryFile("w+") if options.json else nullcontext() as scratch:
        request = _request(options, progress)
        warn_of_idle(options, idle_in_request(options, request))
        warn_of_unwritten(options)
        check_comparison(
            request.targets.samples, options.compare or (), None if options.out else options.control
        )
        folder = (
            result_folder(request, options, progress) if options.out and request.targets.samples else None
        )
        if options.save_model:
            request.check_model_path(options.save_model)

        prepared = request.prepare(partial(_get_network, request, progress), options.solver, progress)
        if options.save_model:
            prepared = prepared.saving(options.save_model, request.input_files())
        for warning in prepared.warnings:
            warn(warning)
        answer = Answer(scratch, options.compare or ())
        if folder:
            _write(prepared, request.document, folder, answer, progress)
        else:
            _only_measure(prepared, options.control, answer, progress)
        note, quality = prepared.quality(request.inputs.dataset.drawn, progress)
        progress.close()
        skipped = report_skipped(list(dict.fromkeys(prepared.problems)))
        if TRY_DINOV2 in note:
            warn(_TRY_DINOV2)
        if prepared.training and prepared.training.choice:
            warn(str(prepared.training.choice))
        if options.save_model:
            warn(f"saved the model as {options.save_model}")
        answer.print(
            note,
            quality,
            classes=prepared.plan.all_classes,
            scale=prepared.model and prepared.model.scale,
            provenance=prepared.provenance,
            replaced=folder.replaced if folder else [],
            skipped=skipped,
        )


def _check_aim(options: Namespace) -> None:
    if options.measure_labels and options.save_model:
        raise UserError("--measure-labels learns nothing, so there is no model for --save-model.")
    measures_dataset = options.measure_labels and not is_model_file(options.dataset)
    if not (options.targets or options.save_model or measures_dataset):
        raise UserError("the following arguments are required: TARGET. See tileviz decompose --help.")


def _request(options: Namespace, progress: Progress) -> Request:
    """Open the dataset or the model and the targets, and lay the options over their settings."""
    targets = (options.targets, options.target_split, options.measure_labels)
    if is_model_file(options.dataset):
        request = Request.of_model(options.dataset, *targets, progress)
    else:
        document = open_to_learn(options, progress)
        kind = chosen_kind(options.features, options.model)
        kind = kind_to_learn(
            document, kind, scale=options.scale, classifier=options.classifier, boxes=options.weak
        )
        document = for_heatmaps(document, kind, options.preset)
        request = Request.of_dataset(options.dataset, document, *targets, progress)
    request = replace(request, inputs=_configured(request.inputs, options))
    known = request.classes
    inputs = _with_classes(request.inputs, known, options)
    return replace(request, inputs=inputs, document=_with_view(request.document, known, options))


def _get_network(request: Request, progress: Progress, features: FeatureSettings) -> None:
    obtain_network(features, warn, "--features sift" if request.learns else WITHOUT_NETWORK, progress)


def _only_measure(prepared: Prepared, control: str | None, answer: Answer, progress: Progress) -> None:
    tally = GroupTally(prepared.targets.samples, prepared.plan.classes)
    for result in prepared.results(progress):
        answer.add(result)
        tally.add(result)
    answer.comparisons = tally.comparisons(control)


def _write(
    prepared: Prepared, document: Document, folder: ResultFolder, answer: Answer, progress: Progress
) -> None:
    """Add each picture to the answer, and write its files."""
    plan = prepared.plan
    table = Table(prepared.targets.samples, plan.classes)
    videos = {}
    with writing_results(folder, document, plan.all_classes, table, progress) as draft:
        for result in prepared.results(progress):
            draft.add(result)
            answer.add(result, draft.layout)
            if result.sample.frames:
                videos[result.sample.path] = result.sample
        if isinstance(plan, HeatmapPlan):
            prepared.problems.extend(write_videos(draft, videos.values(), document, plan, progress))
    answer.comparisons = folder.comparisons


def _configured(inputs: Inputs, options: Namespace) -> Inputs:
    if options.tiling and not options.cells:
        raise UserError("--tiling needs --cells, the mask that it is a tiling of.")
    heatmap = overridden(
        inputs.heatmap,
        least_size=options.least_size,
        split=options.split_objects,
        pixel_size=options.pixel_size,
    )
    return with_heatmap_options(
        with_learning_options(replace(inputs, heatmap=heatmap), options),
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
