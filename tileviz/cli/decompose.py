"""``tileviz decompose``"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tileviz.cli.options import add_learning, encode, given, positive, read_document, report_skipped
from tileviz.cli.output import Bars, print_json, print_table
from tileviz.engine.data.media import sampled_frames
from tileviz.engine.data.model import Dataset, Problem, Sample
from tileviz.engine.data.opening import existing, open_dataset
from tileviz.engine.data.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import Unreadable
from tileviz.engine.progress import Progress
from tileviz.engine.workflows.heatmaps import Heatmap, decompose_codes, learn_classes, learnable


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
    parser.add_argument("--gamma", metavar="X", type=float, help="smoothness")
    parser.add_argument(
        "--coverage", metavar="X", type=float, help="the least share of the picture to label, 0 to 1"
    )
    parser.add_argument("--grid", metavar="N", type=positive, help="cells a side (default: 16)")
    parser.add_argument("--out", metavar="DIR", type=Path, help="write each result into this folder")


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = read_document(options, progress)
        dataset = document.dataset
        changes = given(
            labels=options.labels, gamma=options.gamma, coverage=options.coverage, grid=options.grid
        )
        settings = replace(document.heatmap, **changes)
        source = dataset.source(settings.labels)
        samples = training(dataset.samples, options.split)
        examples, known = learnable(samples, source)
        named = _named_classes(options.classes, known) if options.classes is not None else known
        targets, problems = _targets(options, dataset, progress)
        if options.own_classes and not any(set(sample.classes(source)) & set(known) for sample in targets):
            raise UserError(
                "--own-classes needs targets that are labelled with the dataset's classes. Try --classes."
            )
        encoded = encode(document, samples, options, progress, only=examples)
        model = learn_classes(encoded, examples, source, progress)
        pictures = [(sample, frame) for sample in targets for frame in sampled_frames(sample)]

        def work(picture: tuple[Sample, int]) -> Heatmap | Problem:
            sample, frame = picture
            classes = (
                model.own_classes(sample)
                if options.own_classes
                else tuple(c for c in named if c in model.classes)
            )
            try:
                codes = model.store.frame_codes(sample, frame, progress)
            except Unreadable as error:
                return Problem(str(sample.path), error.cause)
            return decompose_codes(model, codes, classes, settings, progress.silent())

        results = []
        for (sample, frame), outcome in zip(
            pictures, progress.map("Decomposing", work, pictures), strict=True
        ):
            if isinstance(outcome, Problem):
                problems.append(outcome)
            else:
                results.append(_described(sample, frame, outcome))
    skipped = report_skipped(list(dict.fromkeys([*document.problems, *encoded.problems, *problems])))
    if options.json:
        print_json({"images": results, "skipped": skipped})
    else:
        print_table([("Picture", "Objective", "Share of the picture"), *map(_row, results)])


def _named_classes(text: str, known: Sequence[str]) -> list[str]:
    by_spelling = {name.casefold(): name for name in known} | {name: name for name in known}
    names = []
    for name in [text] if text in known else map(str.strip, text.split(",")):
        if name not in by_spelling and name.casefold() not in by_spelling:
            raise UserError(f"There is no class {name!r} to find. Choose from: {', '.join(known)}.")
        names.append(by_spelling.get(name) or by_spelling[name.casefold()])
    return list(dict.fromkeys(names))


def _targets(options: Namespace, dataset: Dataset, progress: Progress) -> tuple[list[Sample], list[Problem]]:
    """A target that is one of the dataset's own files keeps the labels that it has there."""
    own = {sample.path: sample for sample in dataset.samples}
    targets: list[Sample] = []
    problems: list[Problem] = []
    for target in options.targets:
        same = existing(target) == existing(options.dataset)
        opened = dataset if same else open_dataset(target, progress=progress)
        targets += [own.get(sample.path, sample) for sample in opened.samples]
        problems += opened.problems
    return list(training(targets, options.target_split)) if options.target_split else targets, problems


def _described(sample: Sample, frame: int, heatmap: Heatmap) -> dict[str, Any]:
    weights = heatmap.weights.reshape(-1, *heatmap.cells.shape).round(9) + 0.0
    return {
        "path": str(sample.path),
        **({} if sample.frames is None else {"frame": frame}),
        "objective": heatmap.objective,
        "weights": dict(zip(heatmap.classes, weights.tolist(), strict=True)),
        "shares": dict(zip(heatmap.classes, heatmap.shares.tolist(), strict=True)),
    }


def _row(result: dict[str, Any]) -> tuple[str, str, str]:
    shares = ", ".join(f"{name} {share:.0%}" for name, share in result["shares"].items() if share >= 0.005)
    frame = f" frame {result['frame']}" if "frame" in result else ""
    return result["path"] + frame, f"{result['objective']:.2f}", shares or "none"
