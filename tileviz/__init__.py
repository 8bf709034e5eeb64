"""tileviz shows where in a picture the information is.

The names in ``__all__`` are the whole public Python interface. They load on first use, so that
``import tileviz`` is instant and brings in no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tileviz.engine.decomposition.weights import Decomposition, decompose
    from tileviz.estimators.decomposer import Decomposer
    from tileviz.estimators.extractor import WordExtractor
    from tileviz.estimators.pooler import TilingPooler
    from tileviz.notebook.audit import Audit, audit
    from tileviz.notebook.evaluation import Evaluation, evaluate
    from tileviz.notebook.heatmaps import Heatmaps, PictureHeatmap, find_classes
    from tileviz.notebook.tilings import RankedTilings, rank_tilings

__version__ = "0.1.0"
__all__ = [
    "Audit",
    "Decomposer",
    "Decomposition",
    "Evaluation",
    "Heatmaps",
    "PictureHeatmap",
    "RankedTilings",
    "TilingPooler",
    "WordExtractor",
    "audit",
    "decompose",
    "evaluate",
    "find_classes",
    "rank_tilings",
]

#: The module that defines each public name.
_HOMES = {
    "Audit": "notebook.audit",
    "Decomposer": "estimators.decomposer",
    "Decomposition": "engine.decomposition.weights",
    "Evaluation": "notebook.evaluation",
    "Heatmaps": "notebook.heatmaps",
    "PictureHeatmap": "notebook.heatmaps",
    "RankedTilings": "notebook.tilings",
    "TilingPooler": "estimators.pooler",
    "WordExtractor": "estimators.extractor",
    "audit": "notebook.audit",
    "decompose": "engine.decomposition.weights",
    "evaluate": "notebook.evaluation",
    "find_classes": "notebook.heatmaps",
    "rank_tilings": "notebook.tilings",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"tileviz.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'tileviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
