"""The features that heatmaps get by default, which are the same in the window, the commands and Python.

Photographs get DINOv2. The built-in samples, videos and the paper's preset do without a network, and a
saved project keeps what it has. Tilings are never given one unasked. Paint is learned by its looks.
"""

from dataclasses import replace

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.dataset.model import Dataset
from tileviz.engine.errors import check_choice
from tileviz.engine.features.kinds import KINDS
from tileviz.engine.project.document import Document
from tileviz.engine.settings import DEFAULT_MODEL, FEATURE_KINDS, HEATMAP_STUDIES, PRESETS, FeatureSettings

#: Heatmaps learn from a network's tokens, and its words serve only the histograms and the paper's
#: classifiers. So few are found in a second, where 1,024 would hold up the first heatmap by five.
NETWORK_WORDS = 256


def _are_photographs(dataset: Dataset) -> bool:
    """Say whether DINOv2 suits a dataset. The drawn samples do not need it, and it is too slow for video."""
    return not dataset.drawn and not any(sample.frames for sample in dataset.samples)


def awaits_network(document: Document) -> bool:
    """Say whether a document is of photographs, and its heatmaps need features but have none chosen."""
    needs_features = document.heatmap.recipe.scale != "fine" and document.model is None
    return needs_features and document.heatmap_features is None and _are_photographs(document.dataset)


def has_default_sift(document: Document) -> bool:
    """Say whether heatmaps use SIFT for want of better, and not as a part of the paper's preset."""
    return document.heatmap_inputs.features.kind == "sift" and not document.heatmap.recipe.raw


def with_heatmap_kind(document: Document, kind: str, model: str | None = None) -> Document:
    """Give heatmaps this kind of feature. A vocabulary of the usual size gets that of the new kind."""
    check_choice("features", kind, FEATURE_KINDS)
    features = document.heatmap_inputs.features
    words = features.words
    had_network = KINDS[features.kind].network
    if KINDS[kind].network and not had_network and words == FeatureSettings.words:
        words = NETWORK_WORDS
    elif had_network and not KINDS[kind].network and words == NETWORK_WORDS:
        words = document.features.words
    changed = replace(features, kind=kind, words=words, model=model or features.model)
    return document.with_features(changed, of_heatmaps=True)


def with_default_network(document: Document, model: str = DEFAULT_MODEL) -> Document:
    """Put DINOv2 in the place of the SIFT that heatmaps start with."""
    return with_heatmap_kind(document, "dinov2", model) if has_default_sift(document) else document


def with_features_for_paint(document: Document) -> Document:
    """Give heatmaps features of appearance, if they only have a fixed camera's motion, as tilings do.

    Paint shows what a class looks like, whereas motion would find only what moves as the painted thing did.
    """
    kinds = (document.features.kind, document.heatmap_inputs.features.kind)
    return with_heatmap_kind(document, "sift") if all(KINDS[kind].moves for kind in kinds) else document


def with_preset(document: Document, name: str, model: str | None = DEFAULT_MODEL) -> Document:
    """Give heatmaps a preset's settings. `model` is the default network, or None to do without one."""
    check_choice("preset", name, PRESETS)
    features, heatmap = PRESETS[name]
    heatmap = replace(heatmap, labels=document.heatmap.labels, classes=document.heatmap.classes)
    document = replace(document.with_features(features, of_heatmaps=True), heatmap=heatmap)
    if model and _are_photographs(document.dataset):
        return with_default_network(document, model)
    return document


def for_heatmaps(document: Document, kind: str | None = None, preset: str | None = None) -> Document:
    """Return a document as the window makes heatmaps of it, after a choice of `preset` and then of `kind`."""
    if preset:
        document = with_preset(document, preset)
    elif not document.file_digest and awaits_network(document):
        document = with_default_network(document)
    return with_heatmap_kind(document, kind) if kind else document


def study_inputs(document: Document, study: str | None = None, kind: str | None = None) -> Inputs:
    """Return a study's inputs. One of heatmaps has the features that `for_heatmaps` gives."""
    if (study or document.evaluation.study) in HEATMAP_STUDIES:
        document = for_heatmaps(document, kind)
    return document.study_inputs(study)
