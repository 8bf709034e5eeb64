"""``tileviz info``"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from tileviz.cli.options import add_dataset
from tileviz.cli.output import Bars, print_json, print_table, printable
from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.io.label_images.rasterising import areas
from tileviz.engine.project.opening import open_with_pictures


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset(parser)


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = open_with_pictures(options.dataset, options.annotations, progress)
    dataset, source = document.dataset, document.dataset.source("pictures")
    warning = aspect_warning(dataset.samples, source)
    if options.json:
        print_json(
            {
                "classes": dataset.classes,
                "samples": [_described(sample, source) for sample in dataset.samples],
                "skipped": [problem._asdict() for problem in document.problems],
                "warnings": [warning] if warning else [],
            }
        )
        return
    videos = sum(sample.frames is not None for sample in dataset.samples)
    boxes = Counter(box.label for sample in dataset.samples for box in sample.boxes)
    print(f"Images: {len(dataset.samples) - videos:,}   Videos: {videos:,}   Boxes: {boxes.total():,}")
    if events := sum(len(sample.events) for sample in dataset.samples):
        print(f"Events: {events:,}")
    if splits := Counter(sample.split for sample in dataset.samples if sample.split):
        print(
            printable("Splits: " + ", ".join(f"{name} {count:,}" for name, count in sorted(splits.items())))
        )
    if dataset.classes:
        samples = Counter(name for sample in dataset.samples for name in sample.all_classes)
        print_table(
            [("Class", "Samples", "Boxes"), *((name, samples[name], boxes[name]) for name in dataset.classes)]
        )
    if warning:
        print(printable(warning))
    for problem in document.problems:
        print(printable(f"Skipped {problem.path}: {problem.reason}"))


def _described(sample: Sample, source: LabelSource) -> dict[str, Any]:
    return {
        "path": str(sample.path),
        "width": sample.width,
        "height": sample.height,
        **({} if sample.frames is None else {"frames": sample.frames}),
        "labels": sample.classes(source),
        "boxes": [{"label": box.label, "xyxy": box.xyxy} for box in sample.boxes],
        "areas": areas(sample),
        **({"events": [event._asdict() for event in sample.events]} if sample.events else {}),
        "split": sample.split,
    }
