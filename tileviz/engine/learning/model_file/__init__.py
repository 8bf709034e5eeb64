"""A model that stands alone, as a `.tvmodel` file. docs/models.md describes it.

Importing this loads pydantic, which is slow.
"""

from tileviz.engine.learning.model_file.file import SavedModel, check_destination, load_model, save_model
from tileviz.engine.learning.model_file.records import model_digest

__all__ = ["SavedModel", "check_destination", "load_model", "model_digest", "save_model"]
