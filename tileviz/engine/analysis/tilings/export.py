"""A folder with all that pooling new pictures takes: the tiling, its weights and the vocabulary."""

from collections.abc import Sequence

from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.tiling_files import write_tiling, write_weights
from tileviz.engine.tiling.notation import Tiling

TILING_NAME = "tiling.json"
VOCABULARY_NAME = "vocabulary.tvwords"

#: A feature map's rows and columns.
MapSize = tuple[int, int]


def weights_stem(size: MapSize) -> str:
    return "weights-{}x{}".format(*size)


def tiling_files(sizes: Sequence[MapSize]) -> list[str]:
    return [TILING_NAME, VOCABULARY_NAME, *(f"{weights_stem(size)}.npy" for size in sizes)]


def export_tiling(
    result: TilingResult, tiling: Tiling, sizes: Sequence[MapSize], folder: ExportFolder
) -> None:
    """Write one of a result's tilings. An earlier tiling's weights for other sizes are taken away."""
    from tileviz.engine.learning.model_file.vocabulary import save_vocabulary  # pydantic is slow to import.

    names = tiling_files(sizes)
    for earlier in folder.recorded_files().difference(names):
        if earlier.startswith("weights-"):
            folder.remove(earlier)
    with folder.writing(names, last=[TILING_NAME]) as draft:
        write_tiling(tiling, draft / TILING_NAME, softness=result.softness)
        save_vocabulary(result.comparison.encoded.store.vocabulary, draft / VOCABULARY_NAME)
        for size in sizes:
            write_weights(tiling, result.softness, size, draft / f"{weights_stem(size)}.npy")
