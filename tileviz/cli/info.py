"""``tileviz info``: what a dataset holds, and how its files were read."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict
from typing import Any

from tileviz.cli.opening import add_dataset, correcting_option, open_named
from tileviz.cli.output import Bars, print_json, print_table, printable
from tileviz.engine.analysis.overview import aspect_warning
from tileviz.engine.dataset.model import Dataset, LabelSource, Sample
from tileviz.engine.dataset.reading import Reading
from tileviz.engine.io.label_images.rasterising import areas
from tileviz.engine.project.opening import is_project
from tileviz.engine.wording import counted

_UNUSED_NAMED = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_dataset(parser)


def run(options: Namespace) -> None:
    with Bars() as progress:
        document = open_named(options, progress)
    dataset = document.dataset
    reading = dataset.reading
    shape_warning = aspect_warning(dataset.samples, document.inputs.tiling_labels)
    warnings = [shape_warning] if shape_warning else []
    if options.json:
        source = dataset.source("pictures")
        print_json(
            {
                "classes": dataset.classes,
                "samples": [_described(sample, source) for sample in dataset.samples],
                "skipped": [problem._asdict() for problem in document.problems],
                "warnings": [*warnings, *(reading.doubts if reading else ())],
                "reading": _described_reading(reading) if reading else None,
            }
        )
        return
    if reading:
        print(printable(reading.source_of_labels()))
    _print_counts(dataset)
    for warning in warnings:
        print(printable(warning))
    for problem in document.problems:
        print(printable(f"Skipped {problem.path}: {problem.reason}"))
    if reading:
        _print_remainder(reading, can_correct=not is_project(options.dataset))


def _print_counts(dataset: Dataset) -> None:
    videos = sum(sample.frames is not None for sample in dataset.samples)
    boxes = Counter(box.label for sample in dataset.samples for box in sample.boxes)
    print(f"Images: {len(dataset.samples) - videos:,}   Videos: {videos:,}   Boxes: {boxes.total():,}")
    if slices := [sample for sample in dataset.samples if sample.slice]:
        stacks = {sample.path for sample in slices}
        print(f"Slices: {len(slices):,} of the images, in {counted(len(stacks), 'stack')}")
    if events := sum(len(sample.events) for sample in dataset.samples):
        print(f"Events: {events:,}")
    if splits := Counter(sample.split for sample in dataset.samples if sample.split):
        sizes = [f"{name} {count:,}" for name, count in sorted(splits.items())]
        print(printable(f"Splits: {', '.join(sizes)}"))
    if dataset.classes:
        samples = Counter(name for sample in dataset.samples for name in sample.all_classes)
        rows = [(name, samples[name], boxes[name]) for name in dataset.classes]
        print_table([("Class", "Samples", "Boxes"), *rows])


def _print_remainder(reading: Reading, *, can_correct: bool) -> None:
    """Print the files that were left unused, the doubts, and the options that would read them otherwise."""
    if unused := reading.left_unused(most=_UNUSED_NAMED):
        print(printable(unused))
    for doubt in reading.doubts:
        print(printable(f"Check: {doubt}"))
    if reading.offers and can_correct:
        print("To read it otherwise:")
        print_table([("", *correcting_option(offer)) for offer in reading.offers])


def _described_reading(reading: Reading) -> dict[str, Any]:
    return {
        "summary": " ".join(reading.sentences()),
        "layout": reading.layout,
        "label_files": reading.label_files,
        "splits": dict(reading.splits),
        "unused": reading.unused,
        "doubts": reading.doubts,
        "offers": [asdict(offer) for offer in reading.offers],
    }


def _described(sample: Sample, source: LabelSource) -> dict[str, Any]:
    return {
        "path": str(sample.path),
        "width": sample.width,
        "height": sample.height,
        **({} if sample.frames is None else {"frames": sample.frames}),
        **({} if sample.slice is None else {"frame": sample.slice_number}),
        "labels": sample.classes(source),
        "boxes": [{"label": box.label, "xyxy": box.xyxy} for box in sample.boxes],
        "areas": areas(sample),
        **({"events": [event._asdict() for event in sample.events]} if sample.events else {}),
        "split": sample.split,
    }
