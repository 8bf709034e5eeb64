"""Tell the user of options that can have no effect on this data, or beside the other options."""

from argparse import Namespace
from collections.abc import Iterator, Sequence

from tileviz.cli.heatmap_files import DEFAULT_FORMATS
from tileviz.cli.output import warn
from tileviz.engine.analysis.heatmaps.export.layout import MOVIES, NUMBERS
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.video.recordings import unlabelled_videos
from tileviz.engine.dataset.model import Sample
from tileviz.engine.decomposition.methods import METHODS, WITHOUT_COVERAGE
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.project.requests import Request
from tileviz.engine.wording import listed

#: An option's name, and why it would have no effect if it were given.
Idle = Iterator[tuple[str, str]]

_OF_LEARNING = (
    *("features", "coding", "step", "detail", "precision", "words", "window", "split", "labels"),
    *("scale", "classifier", "weak", "preset", "scheduler"),
)
_OF_APPLYING = (
    *("model", "ignore", "own_classes", "outline", "gamma", "coverage", "share", "centre", "grid", "cells"),
    *("method", "context", "steadiness", "least_size"),
)


def warn_of_idle(options: Namespace, *reasons: Idle) -> None:
    """Warn once of each option that the user gave, and that one of the `reasons` names."""
    why = {name: reason for each in reasons for name, reason in each}
    for name, reason in why.items():
        if getattr(options, name) not in (None, []):
            warn(f"--{name.replace('_', '-')} has no effect here: {reason}.")


def idle_in_learning(options: Namespace, inputs: Inputs) -> Idle:
    samples = inputs.dataset.samples
    kind = inputs.features.kind
    for setting in ("step", "model"):
        if KINDS[kind].setting != setting:
            yield setting, f"{kind} features do not use it"
    if not KINDS[kind].network:
        yield "detail", f"{kind} features do not use it"
        yield "precision", f"{kind} features do not use it"
    if not any(sample.events for sample in samples) and not unlabelled_videos(samples):
        yield "window", "no recording is cut into windows"
    if options.labels and inputs.dataset.source(options.labels) != options.labels:
        yield "labels", f"the dataset has no labels of {options.labels}"


def idle_in_decompose(options: Namespace, inputs: Inputs, targets: Sequence[Sample]) -> Idle:
    method = inputs.heatmap.method
    formats = set(options.formats) if options.out else set()
    if method in WITHOUT_COVERAGE:
        yield "coverage", f"{METHODS[method]} cannot enforce it"
        yield "share", f"{METHODS[method]} cannot enforce it"
    if options.outline and not inputs.heatmap.outlined:
        yield "outline", "outlines refine only LP-relax on a grid"
    if method == "voting":
        yield "gamma", f"{METHODS[method]} does not smooth"
    if options.solver == "live" and method not in ("lp", "round"):
        yield "solver", f"{METHODS[method]} has no live solver"
    if options.cells:
        yield "grid", "--cells takes the place of the grid"
    if options.weak and inputs.heatmap_labels != "boxes":
        yield "weak", "there are no boxes to give, so learning starts from the labels alone, as with 0"
    if not formats & {"npz", "csv"}:
        yield "context", "it changes only the histograms, which --out writes as npz or csv"
    has_videos = any(sample.frames for sample in targets)
    if not (has_videos and formats & {"mp4", "gif", "csv"}):
        yield "steadiness", "it applies to videos that --out writes as mp4, gif or csv"
    if not options.out and options.formats is not DEFAULT_FORMATS:
        yield "formats", "nothing is written without --out"
    elif not has_videos and formats and formats <= {"mp4", "gif"}:
        yield "formats", "mp4 and gif are for videos, and no target is one"


def idle_in_request(options: Namespace, request: Request) -> Idle:
    """Name the idle options of `decompose`, which depend on where its classes come from."""
    inputs, targets = request.inputs, request.targets.samples
    yield from idle_in_decompose(options, inputs, targets)
    if not targets:
        yield from ((name, "there is no TARGET") for name in ("out", "target_split", "compare", "control"))
    if request.learns:
        yield from idle_in_learning(options, inputs)
    elif request.own_labels:
        yield from ((name, "own labels are measured as they are") for name in (*_OF_LEARNING, *_OF_APPLYING))
    else:
        yield from ((name, "a saved model has done its learning") for name in _OF_LEARNING)
        yield "annotations", "a saved model has done its learning"
        if request.saved and not request.saved.model.network:
            yield "model", "the saved model needs no network"


def warn_of_unwritten(options: Namespace) -> None:
    """Name the formats that were asked for, but that own labels cannot be written in."""
    is_asked = options.measure_labels and options.out and options.formats is not DEFAULT_FORMATS
    if is_asked and (left_out := [name for name in options.formats if name in (*NUMBERS, *MOVIES)]):
        warn(f"--formats leaves out {listed(left_out)}, since own labels have no evidence to write.")


def idle_in_evaluate(inputs: Inputs) -> Idle:
    study = inputs.evaluation.study
    unread = []
    if study not in ("objects", "weak"):
        unread += ["gamma", "coverage", "classifier"]
    if study not in ("tilings", "fitness"):
        unread += ["mask", "fitness", "edges", "preset", "svm", "labels"]
    if study == "weak":
        unread.append("coding")
    for name in unread:
        yield name, f"the study “{study}” does not use it"
