"""Ask where a classifier looks, and whether it uses what the audit finds.

`run_explanation` is the whole question. The window takes its steps as separate jobs.
"""

import os
from collections.abc import Callable

from tileviz.engine.analysis.audit.evidence import gather, has_classes
from tileviz.engine.analysis.audit.findings import Finding
from tileviz.engine.analysis.audit.run import inspect, tiling_to_map
from tileviz.engine.analysis.explain.advice import Advice, advise
from tileviz.engine.analysis.explain.attribution import attribute
from tileviz.engine.analysis.explain.names import in_datasets_words
from tileviz.engine.analysis.explain.network import Network
from tileviz.engine.analysis.explain.places import shape_of
from tileviz.engine.analysis.explain.predictions import Predictions, predict
from tileviz.engine.analysis.explain.result import ExplanationResult
from tileviz.engine.analysis.explain.verdicts import judge_all
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import training_examples, vocabulary_for
from tileviz.engine.dataset.model import Area, Sample
from tileviz.engine.dataset.splits import training
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import listed


def tiling_to_explain(mask: str | os.PathLike[str] | None, membership: str | None) -> Tiling | None:
    """Return the places that a user asked for, or None to leave them to the method."""
    return None if mask is None and membership is None else tiling_to_map(mask, membership)


def explained_samples(inputs: Inputs) -> tuple[Sample, ...]:
    return training(inputs.dataset.samples, inputs.split) if inputs.split else inputs.dataset.samples


def run_explanation(
    network: Network,
    inputs: Inputs,
    tiling: Tiling | None = None,
    only: str | None = None,
    area: Area | None = None,
    with_audit: bool = True,
    on_accuracy: Callable[[Predictions, Advice | None], object] = lambda predictions, advice: None,
    progress: Progress = QUIET,
) -> ExplanationResult:
    """Explain a network on a dataset. `only` is a class, as typed, to map alone.

    `on_accuracy` is called before the slow steps, so that a wrong setting need not be waited out.
    """
    if only is not None:
        only = _class_named(only, network)
    predictions = predict(network, explained_samples(inputs), only, progress)
    advice = advise(predictions, progress)
    on_accuracy(predictions, advice)
    attribution = attribute(predictions, tiling, only, progress)
    findings = _findings(inputs, progress) if with_audit else ()
    verdicts = judge_all(predictions, findings, inputs.ignored, progress)
    chosen = shape_of((area,)) if area else None
    return ExplanationResult(predictions, advice, attribution, verdicts, only, chosen)


def _class_named(typed: str, network: Network) -> str:
    spelled = in_datasets_words(network.names, [typed])
    if typed not in spelled:
        raise UserError(f"The model has no class {typed!r}. It has {listed(network.names, most=12)}.")
    return network.names[spelled.index(typed)]


def _findings(inputs: Inputs, progress: Progress) -> tuple[Finding, ...]:
    if not has_classes(inputs):
        return ()
    vocabulary = vocabulary_for(inputs, training_examples(inputs), progress)
    return inspect(gather(inputs, vocabulary, progress), progress).findings
