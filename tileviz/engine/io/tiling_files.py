"""Masks, tilings and rankings as files. docs/formats.md describes them."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import shapely
from PIL import Image

from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED, malformed, read_text
from tileviz.engine.io.storage import replacing
from tileviz.engine.io.tables import write_csv
from tileviz.engine.progress import QUIET, Progress
from tileviz.engine.tiling.drawing import PREFIX, region_shapes
from tileviz.engine.tiling.edges import HARD, check_softness, pooling_weights
from tileviz.engine.tiling.families import mask_shapes, parse_mask
from tileviz.engine.tiling.fitness import regions_of
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.tiling.ranking import Ranking

_FORMAT, _VERSION = "tileviz-mask", 1

Parsed = TypeVar("Parsed")


def read_mask(text: str) -> Mask:
    """From a name such as ``rectangle:4x4``, or from the path of a mask file or an exported tiling."""
    if not os.path.isfile(text) and not text.lower().endswith(".json"):
        return parse_mask(text)
    return _read(text, "mask", _mask_in)


def read_tiling(path: str | os.PathLike[str]) -> tuple[Tiling, float]:
    """Return an exported tiling and its softness. In a mask file each tile is a region, with hard edges."""
    return _read(os.fspath(path), "tiling", _tiling_in)


def _read(path: str, what: str, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
    try:
        content = json.loads(read_text(Path(path)))
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise UserError(f"it is not a tileviz {what}")
        if float(content["version"]) > _VERSION:
            raise UserError("it was saved by a newer tileviz")
        return parse(content)
    except json.JSONDecodeError as error:
        raise UserError(
            f"Cannot read the {what} {path}: not valid JSON at line {error.lineno}: {error.msg}."
        ) from None
    except MALFORMED as error:
        raise UserError(f"Cannot read the {what} {path}: {malformed(error).rstrip('.')}.") from None


def _mask_in(content: dict[str, Any]) -> Mask:
    return parse_mask(
        content.get("family") or PREFIX + json.dumps([(s["kind"], s["points"]) for s in content["shapes"]])
    )


def _tiling_in(content: dict[str, Any]) -> tuple[Tiling, float]:
    softness = float(content.get("softness", HARD))
    check_softness(softness)
    mask = content.get("drawing") or str(content.get("mask", PREFIX))
    if mask.startswith(PREFIX) and "drawing" not in content:  # Only the regions' own shapes are known.
        return parse_tiling(_mask_in(content).name, None), softness
    return parse_tiling(mask, " ".join(map(str, content["membership"]))), softness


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


def write_tiling(tiling: Tiling, path: Path, progress: Progress = QUIET, softness: float = HARD) -> None:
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
        softness=softness,
        regions=regions,
        **({"drawing": mask.name} if mask.name.startswith(PREFIX) else {}),
    )


def write_weights(
    tiling: Tiling, softness: float, size: tuple[int, int], path: Path, progress: Progress = QUIET
) -> None:
    """Write a tiling's pooling weights for a feature map of this many rows and columns, as .npy."""
    weights = pooling_weights(parse_mask(tiling.mask), tiling.membership, softness, *size)
    with replacing(path) as stream:
        np.save(stream, weights)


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
