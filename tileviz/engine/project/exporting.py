"""From a document to what an export of its dataset is made of."""

from collections.abc import Sequence

from tileviz.engine.analysis.cleaning.run import Source
from tileviz.engine.analysis.options import with_feature_options
from tileviz.engine.project.document import Document


def source_of(document: Document, ignore: Sequence[Sequence[float]] = (), words: int | None = None) -> Source:
    """Return the source for a document that has just been opened. Only a project can hold edits."""
    inputs = with_feature_options(document.inputs, ignore=ignore, words=words)
    return Source(document.dataset, inputs, document.left_out, is_edited=bool(document.file_digest))
