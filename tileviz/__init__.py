"""tileviz shows where in a picture the information is.

The names in ``__all__`` are the whole public Python interface. They load on first use, so that
``import tileviz`` is instant and brings in no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tileviz.engine import __version__ as __version__

if TYPE_CHECKING:
    from tileviz.api.audit import Audit, audit
    from tileviz.api.estimators.decomposer import Decomposer
    from tileviz.api.estimators.extractor import WordExtractor
    from tileviz.api.estimators.pooler import TilingPooler
    from tileviz.api.evaluation import Evaluation, evaluate
    from tileviz.api.explain import Explanation, explain
    from tileviz.api.export import Export, export
    from tileviz.api.heatmaps import Heatmaps, find_classes
    from tileviz.api.picture_heatmap import PictureHeatmap
    from tileviz.api.tilings import RankedTilings, rank_tilings
    from tileviz.engine.decomposition.weights import Decomposition, decompose

__all__ = [
    "Audit",
    "Decomposer",
    "Decomposition",
    "Evaluation",
    "Explanation",
    "Export",
    "Heatmaps",
    "PictureHeatmap",
    "RankedTilings",
    "TilingPooler",
    "WordExtractor",
    "audit",
    "decompose",
    "evaluate",
    "explain",
    "export",
    "find_classes",
    "rank_tilings",
]

#: The module that defines each public name.
_HOMES = {
    "Audit": "api.audit",
    "Decomposer": "api.estimators.decomposer",
    "Decomposition": "engine.decomposition.weights",
    "Evaluation": "api.evaluation",
    "Explanation": "api.explain",
    "Export": "api.export",
    "Heatmaps": "api.heatmaps",
    "PictureHeatmap": "api.picture_heatmap",
    "RankedTilings": "api.tilings",
    "TilingPooler": "api.estimators.pooler",
    "WordExtractor": "api.estimators.extractor",
    "audit": "api.audit",
    "decompose": "engine.decomposition.weights",
    "evaluate": "api.evaluation",
    "explain": "api.explain",
    "export": "api.export",
    "find_classes": "api.heatmaps",
    "rank_tilings": "api.tilings",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"tileviz.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'tileviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
