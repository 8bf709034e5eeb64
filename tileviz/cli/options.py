"""Options that several commands share, and the steps that they start with."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.dataset.model import Area, Problem, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.encoding import Encoded, encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import CODINGS


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def area(text: str) -> Area:
    try:
        x0, y0, x1, y1 = map(float, text.split(","))
    except ValueError:
        x0 = y0 = x1 = y1 = 0
    if not (0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1):
        raise ArgumentTypeError(
            f"expected left,top,right,bottom as shares of the frame from 0 to 1, not {text!r}"
        )
    return x0, y0, x1, y1


def add_dataset(parser: ArgumentParser) -> None:
    parser.add_argument(
        "dataset", metavar="DATASET", type=Path, help="a folder, image, video, annotation file or project"
    )
    parser.add_argument(
        "--annotations", type=Path, metavar="PATH", help="a COCO, VOC, YOLO, LabelMe or CSV file or folder"
    )


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="extract features on this Dask scheduler's workers"
    )


def add_learning(parser: ArgumentParser) -> None:
    add_dataset(parser)
    add_scheduler(parser)
    parser.add_argument(
        "--features",
        metavar="KIND",
        type=str.lower,
        help=f"{', '.join(KINDS)} (default: motion for a fixed camera, else sift)",
    )
    parser.add_argument(
        "--coding", choices=list(CODINGS), help="the nearest word, or shared among five (default: hard)"
    )
    parser.add_argument(
        "--step", metavar="N", type=positive, help="pixels between SIFT's points (default: 6)"
    )
    parser.add_argument("--model", metavar="NAME", help="DINOv2's folder, or its name on Hugging Face")
    parser.add_argument("--words", metavar="N", type=positive, help="the vocabulary's size (default: 1024)")
    parser.add_argument(
        "--split", metavar="NAME", help="learn from this split, or 'all' (default: train, if any)"
    )
    parser.add_argument(
        "--labels", choices=["pictures", "boxes"], help="which labels to use where there are both"
    )
    parser.add_argument(
        "--ignore",
        metavar="X0,Y0,X1,Y1",
        type=area,
        action="append",
        default=[],
        help="an area of the videos to ignore, from 0 to 1; may be repeated",
    )


def given(**values: object) -> dict:
    """The options that the user gave, to lay over the defaults."""
    return {name: value for name, value in values.items() if value is not None}


def read_document(options: Namespace, progress: Progress) -> Document:
    document = open_document(options.dataset, options.annotations, progress)
    if not document.dataset.samples:
        raise UserError(
            f"The project's pictures are no longer in {document.dataset.root}. "
            "Open it in the window to locate them."
        )
    return document


def with_features(document: Document, options: Namespace) -> Document:
    """With the options of `add_learning` that choose features."""
    model = os.path.abspath(options.model) if os.path.isdir(options.model or "") else options.model
    changes = given(
        kind=options.features, words=options.words, coding=options.coding, step=options.step, model=model
    )
    return replace(
        document, features=replace(document.features, **changes), ignored=(*document.ignored, *options.ignore)
    )


def encode(
    document: Document,
    samples: Sequence[Sample],
    options: Namespace,
    progress: Progress,
    only: Sequence[Sample] = (),
) -> Encoded:
    """Learn words from `samples`, and encode them all or `only` some."""
    features, vocabulary = document.features, document.vocabulary
    if vocabulary is None or vocabulary.settings != features or options.split:
        vocabulary = obtain_vocabulary(samples, features, progress)
    return encode_samples(only or samples, vocabulary, options.scheduler, progress).ignoring(document.ignored)


def report_skipped(problems: Sequence[Problem]) -> list[dict[str, str]]:
    """Say so on standard error, and return them as JSON has them."""
    for problem in problems[:5]:
        warn(f"{problem.path}: {problem.reason}")
    if len(problems) > 5:
        warn(f"{len(problems) - 5:,} more problems; --json lists them all")
    return [problem._asdict() for problem in problems]


def named_classes(text: str, known: Sequence[str]) -> list[str]:
    by_spelling = {name.casefold(): name for name in known} | {name: name for name in known}
    names = []
    for name in [text] if text in known else map(str.strip, text.split(",")):
        if name not in by_spelling and name.casefold() not in by_spelling:
            raise UserError(f"There is no class {name!r}. Choose from: {', '.join(known)}.")
        names.append(by_spelling.get(name) or by_spelling[name.casefold()])
    return list(dict.fromkeys(names))


def start_qt() -> None:
    """For drawing into files, which needs no display."""
    from tileviz.render.headless import check_libraries

    check_libraries(x11=False)
    from tileviz.render.headless import headless_application

    headless_application()
