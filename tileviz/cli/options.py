"""The options that several commands share, and the steps that those commands start with."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from tileviz.cli.opening import add_dataset
from tileviz.cli.output import warn
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.options import TILING_PRESETS, check_area, with_feature_options
from tileviz.engine.dataset.model import Area
from tileviz.engine.features.kinds import obtain_network
from tileviz.engine.progress import Progress
from tileviz.engine.settings import CODINGS, DETAILS, FEATURE_KINDS, PRECISIONS
from tileviz.engine.tiling.edges import EDGES
from tileviz.engine.tiling.fitness import FITNESS


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def frames_or_fitted(text: str) -> int | str:
    return "fitted" if text.lower() == "fitted" else positive(text)


def area(text: str) -> Area:
    try:
        return check_area([float(number) for number in text.split(",")])
    except ValueError:
        raise ArgumentTypeError(
            f"expected left,top,right,bottom as shares of the frame from 0 to 1, not {text!r}"
        ) from None


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="extract features on this Dask scheduler's workers"
    )


def add_ranking(parser: ArgumentParser) -> None:
    """Add the options that say how tilings pool words and are scored."""
    parser.add_argument(
        "--preset", choices=list(TILING_PRESETS), help="of tilings: paper is --edges hard --fitness authors"
    )
    parser.add_argument(
        "--edges",
        type=str.lower,
        choices=list(EDGES),
        help="regions blend over a width that is chosen from the data, or do not (default: soft)",
    )
    parser.add_argument(
        "--fitness", type=str.lower, choices=list(FITNESS), help="(default: weighted; joint for motion)"
    )


def add_learning(parser: ArgumentParser) -> None:
    """Add the options of every command that learns from a dataset."""
    add_dataset(parser)
    add_scheduler(parser)
    parser.add_argument(
        "--features",
        metavar="KIND",
        type=str.lower,
        help=f"{', '.join(FEATURE_KINDS)} "
        "(default: dinov2 for heatmaps of photographs, motion for a fixed camera, else sift)",
    )
    parser.add_argument(
        "--coding", choices=list(CODINGS), help="the nearest word, or shared among five (default: hard)"
    )
    parser.add_argument(
        "--step", metavar="N", type=positive, help="pixels between SIFT's points (default: 6)"
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help="DINOv2's folder or its name on Hugging Face, or your own .onnx network",
    )
    parser.add_argument(
        "--detail",
        type=int,
        choices=list(DETAILS),
        help="crops a side that a network sees: 1 is the quickest, and more find smaller objects",
    )
    parser.add_argument(
        "--precision", choices=list(PRECISIONS), help="DINOv2's numbers; auto is float32 on a GPU, else int8"
    )
    parser.add_argument(
        "--words",
        metavar="N",
        type=positive,
        help="the vocabulary's size (default: 1024; 256 for heatmaps with dinov2)",
    )
    parser.add_argument(
        "--window",
        metavar="N",
        type=frames_or_fitted,
        help="frames in each window of a recording; the paper has 60 (default: fitted, to the events)",
    )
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
        help="an area of the frame to ignore, from 0 to 1; may be repeated",
    )


def with_learning_options(inputs: Inputs, options: Namespace) -> Inputs:
    """Apply the options of `add_learning`, but for `--labels`, which each question takes for itself."""
    return with_feature_options(
        inputs,
        kind=options.features,
        words=options.words,
        coding=options.coding,
        step=options.step,
        model=options.model,
        window=options.window,
        detail=options.detail,
        precision=options.precision,
        ignore=options.ignore,
        split=options.split,
        scheduler=options.scheduler,
    )


def get_network(inputs: Inputs, progress: Progress) -> None:
    """Download the network that the inputs need, if any, or else stop and say how to do without."""
    obtain_network(inputs.features, warn, "--features sift", progress)
