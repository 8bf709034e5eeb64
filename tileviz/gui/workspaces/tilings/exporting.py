"""What the Tilings workspace exports: figures, the ranking, the tiling and features pooled by it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.analysis.tilings.export import MapSize, weights_stem
from tileviz.engine.analysis.tilings.pooled_files import pooled_files, write_pooled
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.windows import in_windows
from tileviz.engine.features.vocabulary import Vocabulary
from tileviz.engine.io.tiling_files import write_mask, write_ranking, write_tiling, write_weights
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Ranking
from tileviz.engine.wording import counted
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.render.movies import MOVIES, stretch_title, write_movies
from tileviz.render.picture import Picture
from tileviz.render.tiling_figures import write_class_figure, write_size_report

_RANKING_FORMATS = {"csv": "CSV table"}
_FEATURE_FORMATS = {"npz": "NumPy arrays", "libsvm": "LIBSVM text"}
_TILING_FORMATS = {"json": "JSON polygons", "png": "PNG label image"}
_WEIGHT_FORMATS = {"npy": "NumPy array"}
_VOCABULARY_FORMATS = {"tvwords": "Vocabulary file"}
_MASK_FORMATS = {"json": "Mask file"}


def tiling_exports(
    document: Document, jobs: TilingJobs, shown: Tiling, picture: Picture | None, map_size: MapSize
) -> Sequence[Export]:
    """Return what can be exported now, in the menu's order."""
    exports = []
    if jobs.results and jobs.ranking and picture:
        exports += _ranking_exports(document, jobs.results[0], jobs.ranking, shown, picture)
    regions = partial(write_tiling, shown, softness=jobs.softness)
    exports.append(Export("This tiling", "tiling-regions", _TILING_FORMATS, regions))
    weights = partial(write_weights, shown, jobs.softness, map_size)
    title = "Pooling weights for a {}×{} feature map".format(*map_size)
    exports.append(Export(title, weights_stem(map_size), _WEIGHT_FORMATS, weights))
    exports.append(Export("The mask", "mask", _MASK_FORMATS, partial(write_mask, document.tiling.mask)))
    return exports


def movie_export(sample: Sample, frames: range, timing: Timing, scene: Scene) -> Export:
    """Return the export of some frames of a video, each under the scene's overlays."""

    def write(path: Path, progress: Progress) -> None:
        drawings = (scene.drawing for _ in progress.track("Exporting", frames))
        write_movies(sample, frames, drawings, scene.legend, [path], progress)

    return Export(f"{stretch_title(frames, timing)} with this tiling", "tiling", MOVIES, write)


def _ranking_exports(
    document: Document, ranked: RankedMask, ranking: Ranking, shown: Tiling, picture: Picture
) -> list[Export]:
    comparison = ranked.comparison
    by_class = partial(write_class_figure, ranked, document)
    by_size = partial(write_size_report, ranked, document, picture)
    table = partial(write_ranking, ranking)
    samples = in_windows(document.dataset.samples, document.inputs.windowing)
    pooled = partial(
        write_pooled,
        comparison.encoded.store,
        samples,
        comparison.source,
        shown,
        softness=comparison.softness,
    )
    words = partial(_write_vocabulary, comparison.encoded.store.vocabulary)
    return [
        Export("Figure for a paper: each class's best", "tilings-by-class", FIGURES, by_class),
        Export("Report: the best of each size", "tilings-by-size", FIGURES, by_size),
        Export(f"The ranking, {counted(len(ranking), 'row')}", "ranking", _RANKING_FORMATS, table),
        Export("Features pooled by this tiling", "features", _FEATURE_FORMATS, pooled, pooled_files),
        Export("The vocabulary", "vocabulary", _VOCABULARY_FORMATS, words),
    ]


def _write_vocabulary(vocabulary: Vocabulary, path: Path, progress: Progress) -> None:
    from tileviz.engine.learning.model_file.vocabulary import save_vocabulary  # pydantic is slow to import.

    save_vocabulary(vocabulary, path)
