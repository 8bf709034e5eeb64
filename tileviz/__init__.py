"""tileviz shows where in a picture the information is.

The names in ``__all__`` are the whole public Python interface. They load on first use, so that
``import tileviz`` is instant and brings in no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tileviz.engine.decomposition.api import Decomposition, decompose

__version__ = "0.1.0"
__all__ = ["Decomposition", "decompose"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return getattr(import_module("tileviz.engine.decomposition.api"), name)
    raise AttributeError(f"module 'tileviz' has no attribute {name!r}")
