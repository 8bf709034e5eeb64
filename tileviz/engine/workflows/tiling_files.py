"""Masks, tilings, rankings and pooled features as files. docs/formats.md describes them."""

import io
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import shapely
from PIL import Image
from scipy import sparse

from tileviz.engine.data.events import in_windows
from tileviz.engine.data.formats.records import malformed, read_text
from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore, Unreadable
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.storage import replacing
from tileviz.engine.tiling.drawing import PREFIX, region_shapes
from tileviz.engine.tiling.families import Tiling, mask_shapes, parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.pooling import tile_histograms
from tileviz.engine.tiling.ranking import Ranking
from tileviz.engine.workflows.export import write_csv

_FORMAT, _VERSION = "tileviz-mask", 1


def read_mask(text: str) -> Mask:
    """From a name such as ``rectangle:4x4``, or from the path of a mask file or an exported tiling."""
    if not os.path.isfile(text) and not text.lower().endswith(".json"):
        return parse_mask(text)
    try:
        content = json.loads(read_text(Path(text)))
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise UserError("it is not a tileviz mask")
        if float(content["version"]) > _VERSION:
            raise UserError("it was saved by a newer tileviz")
        return parse_mask(
            content.get("family")
            or PREFIX + json.dumps([(s["kind"], s["points"]) for s in content["shapes"]])
        )
    except json.JSONDecodeError as error:
        raise UserError(
            f"Cannot read the mask {text}: not valid JSON at line {error.lineno}: {error.msg}."
        ) from None
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"Cannot read the mask {text}: {malformed(error).rstrip('.')}.") from None


def _write_json(path: Path, shapes: Sequence[tuple], **more: object) -> None:
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        **more,
        "shapes": [{"kind": k, "points": p} for k, p in shapes],
    }
    with replacing(path) as stream:
        stream.write(json.dumps(content).encode())


def write_mask(name: str, path: Path, progress: Progress = QUIET) -> None:
    """A family's name is kept too, and with it the paper's tile numbers."""
    _write_json(path, mask_shapes(name), family=None if name.startswith(PREFIX) else name)


def write_tiling(tiling: Tiling, path: Path, progress: Progress = QUIET) -> None:
    """As JSON polygons, which also serve as a mask file, or as a PNG whose pixels are region numbers."""
    mask = parse_mask(tiling.mask)
    if path.suffix.lower() == ".png":
        with replacing(path) as stream:
            Image.fromarray(np.array(tiling.membership, np.uint8)[mask.raster]).save(stream, "PNG")
        return
    regions = [
        json.loads(shapely.to_geojson(shapely.set_precision(mask.merged(tiles), 1e-6)))
        for tiles in regions_of(tiling.membership)
    ]
    _write_json(
        path,
        region_shapes(mask, tiling.membership),
        mask=mask.title,
        membership=tiling.membership,
        regions=regions,
    )


def write_ranking(ranking: Ranking, path: Path, progress: Progress = QUIET) -> None:
    def rows() -> Iterator[tuple]:
        yield "rank", "fitness", "regions", "mask", "membership"
        for start in progress.track("Exporting", range(0, len(ranking), 4096)):
            for entry in ranking.page(start, 4096):
                yield (
                    entry.rank,
                    entry.fitness,
                    entry.regions,
                    entry.mask.title,
                    " ".join(map(str, entry.membership)),
                )

    write_csv(path, rows())


def write_pooled(
    store: CodeStore,
    samples: Sequence[Sample],
    source: LabelSource,
    tiling: Tiling,
    path: Path,
    progress: Progress = QUIET,
) -> str | None:
    """Each sample's word counts, region after region, as .npz or for LIBSVM. Says if any were left out."""
    mask, samples = parse_mask(tiling.mask), in_windows(samples)

    def pooled(sample: Sample) -> sparse.csr_matrix | None:
        try:
            codes = store.codes(sample, progress)
        except Unreadable:
            return None
        counts = tile_histograms(codes, mask, len(store.vocabulary))
        return sparse.csr_matrix((regions_of(tiling.membership) @ counts).ravel())

    found = [
        (s, row)
        for s, row in zip(samples, progress.map("Pooling words", pooled, samples), strict=True)
        if row is not None
    ]
    classes = sorted({name for sample, _ in found for name in sample.classes(source)}, key=str.casefold)
    truth = np.array([[name in sample.classes(source) for name in classes] for sample, _ in found], bool)
    if path.suffix.lower() == ".npz":
        with replacing(path) as stream:
            np.savez_compressed(
                stream,
                features=sparse.vstack([row for _, row in found]).toarray(),
                labels=truth,
                classes=np.array(classes, str),
                ids=np.array([sample.id for sample, _ in found]),
                splits=np.array([sample.split or "" for sample, _ in found]),
            )
    else:
        with replacing(path) as stream, io.TextIOWrapper(stream, "ascii", newline="\n") as text:
            for (_, row), own in zip(progress.track("Exporting", found), truth, strict=True):
                values = (
                    f"{column + 1}:{value:g}"
                    for column, value in zip(row.indices.tolist(), row.data.tolist(), strict=True)
                )
                print(",".join(map(str, np.flatnonzero(own) + 1)) or 0, *values, file=text)
        rows = (
            (s.id, s.split or "", *(f"{classes.index(c) + 1}={c}" for c in s.classes(source)))
            for s, _ in found
        )
        write_csv(path.with_name(f"{path.stem}-rows.csv"), [("id", "split", "labels"), *rows])
    return (
        f"{len(samples) - len(found):,} unreadable files were left out."
        if len(found) < len(samples)
        else None
    )
