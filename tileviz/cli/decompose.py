"""``tileviz decompose``"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from tileviz.cli.heatmap_files import FORMATS, formats_named, picture_writer, write_videos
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
from tileviz.cli.output import Bars, print_json, print_table
from tileviz.engine.analysis.heatmaps.learning import Model, learn_classes, learnable
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan, HeatmapResult
from tileviz.engine.dataset.model import Dataset, Problem, Sample
from tileviz.engine.dataset.splits import training
from tileviz.engine.dataset.windows import examples
from tileviz.engine.decomposition.methods import METHODS, SOLVERS
from tileviz.engine.errors import UserError
from tileviz.engine.io.datasets.opening import existing, open_dataset
from tileviz.engine.io.tiling_files import read_mask
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.settings import CLASSIFIERS, PRESETS
from tileviz.engine.tiling.notation import parse_tiling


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
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness")
    parser.add_argument(
        "--coverage", metavar="X", type=float, help="the least share of the picture to label, 0 to 1"
    )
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
        default="png,npz,mp4,gif",
        help=f"for --out: {', '.join(FORMATS)} (default: png,npz,mp4,gif; the last two are for videos)",
    )


def _configured(document: Document, options: Namespace) -> Document:
    if options.preset:
        features, heatmap = PRESETS[options.preset]
        document = replace(document, features=features, heatmap=heatmap)
    if options.tiling and not options.cells:
        raise UserError("--tiling needs --cells, the mask that it is a tiling of.")
    settings = document.heatmap
    recipe = replace(settings.recipe, **given(classifier=options.classifier, boxes=options.weak))
    changes = given(
        **{
            name: getattr(options, name)
            for name in ("labels", "gamma", "coverage", "grid", "method", "steadiness")
        }
    )
    tiling = None if options.grid else settings.tiling
    if options.cells:
        tiling = parse_tiling(read_mask(options.cells).name, options.tiling)
    return replace(document, heatmap=replace(settings, recipe=recipe, tiling=tiling, **changes))


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = with_features(_configured(read_document(options, progress), options), options)
        dataset, settings = document.dataset, document.heatmap
        source = dataset.source(settings.labels)
        samples = examples(dataset.samples, options.split)
        chosen, known = learnable(samples, source)
        if options.own_classes or options.suggest:
            settings = replace(settings, classes=None)
        else:
            named = (
                settings.classes or known
                if options.classes is None
                else named_classes(options.classes, known)
            )
            settings = replace(settings, classes=tuple(named))
        if options.context:
            settings = replace(settings, context=named_classes(options.context, known)[0])
        targets, problems = _targets(options, dataset, progress)
        if options.own_classes and not any(set(sample.classes(source)) & set(known) for sample in targets):
            raise UserError(
                "--own-classes needs targets that are labelled with the dataset's classes. Try --classes."
            )
        write = picture_writer(document, options, progress)
        encoded = encode(document, samples, options, progress, only=chosen)
        model = learn_classes(encoded, chosen, source, settings.recipe, progress)
        plan = HeatmapPlan(
            model, settings, document.strokes, "suggested" if options.suggest else "only own", options.solver
        )
        results, failed = [], list[Problem]()
        for result in plan.run(targets, failed, progress):
            write(result)
            results.append(_described(result, model))
        problems += failed
        videos = [s for s in targets if s.frames and options.out and str(s.path) not in dict(failed)]
        write_videos(plan, document, videos, options, problems, progress)
    if not results:
        raise UserError(f"Cannot decompose {': '.join(problems[-1])}.")
    skipped = report_skipped(list(dict.fromkeys([*document.problems, *encoded.problems, *problems])))
    overlaps = [value for result in results for value in result["iou"].values()]
    mean = sum(overlaps) / len(overlaps) if overlaps else None
    if options.json:
        print_json({"images": results, "mean_iou": mean, "skipped": skipped})
        return
    print_table([("Picture", "Objective", "Share of the picture"), *map(_row, results)])
    if mean is not None:
        seen = sum(result["trained_on"] for result in results)
        print(
            f"Mean IoU with the true boxes: {mean:.3f}"
            + f" ({seen:,} of the pictures were trained on)" * bool(seen)
        )


def _targets(options: Namespace, dataset: Dataset, progress: Progress) -> tuple[list[Sample], list[Problem]]:
    """A target that is one of the dataset's own files keeps its labels and strokes. No other gets its id."""
    own = {sample.path: sample for sample in dataset.samples}
    targets: list[Sample] = []
    problems: list[Problem] = []
    for target in options.targets:
        same = existing(target) == existing(options.dataset)
        opened = dataset if same else open_dataset(target, progress=progress)
        targets += [own.get(sample.path) or replace(sample, id=f"./{sample.id}") for sample in opened.samples]
        problems += opened.problems
    return list(training(targets, options.target_split)) if options.target_split else targets, problems


def _described(result: HeatmapResult, model: Model) -> dict[str, Any]:
    sample, frame, heatmap = result
    weights = heatmap.weights.reshape(-1, *heatmap.cells.shape).round(9) + 0.0
    return {
        "path": str(sample.path),
        **({} if sample.frames is None else {"frame": frame}),
        "objective": heatmap.objective,
        "weights": dict(zip(heatmap.classes, weights.tolist(), strict=True)),
        "shares": dict(zip(heatmap.classes, heatmap.shares.tolist(), strict=True)),
        "iou": heatmap.overlaps(sample) if model.source == "boxes" else {},
        "trained_on": model.has_seen(sample),
    }


def _row(result: dict[str, Any]) -> tuple[str, str, str]:
    shares = ", ".join(f"{name} {share:.0%}" for name, share in result["shares"].items() if share >= 0.005)
    frame = f" frame {result['frame']}" if "frame" in result else ""
    return result["path"] + frame, f"{result['objective']:.2f}", shares or "none"
