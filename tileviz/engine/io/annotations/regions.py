"""Objects as shapely's geometry, for formats whose shapes have holes or lie in layers."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import shapely

from tileviz.engine.dataset.model import Box
from tileviz.engine.dataset.run_lengths import to_pixels
from tileviz.engine.dataset.shapes import Polygons, RunLengths, mapped, pack_points, placement

_TRIANGLE = 3


class Layered(NamedTuple):
    """An object, and the number of its `layer`. A higher one is nearer the eye.

    With no layer, it hides nothing and loses nothing, as suits a box that only bounds its object.
    """

    box: Box
    layer: float | None


def enclosed(rings: Iterable[np.ndarray]) -> shapely.Geometry:
    """Return what closed lines, each (corners, 2), enclose. A line inside another is a hole in it."""
    rings = [ring for ring in rings if len(ring) >= _TRIANGLE]
    if not all(np.isfinite(ring).all() for ring in rings):
        raise ValueError("one of its coordinates is not a number")
    areas = [_only_areas(shapely.make_valid(shapely.Polygon(ring))) for ring in rings]
    return reduce(shapely.symmetric_difference, areas) if areas else shapely.Polygon()


def object_of(name: str, region: shapely.Geometry) -> Box:
    """Return the object that fills a region, with all its parts and holes."""
    region = _only_areas(region)
    if region.is_empty:
        raise ValueError("it encloses no area")
    parts = [_in_one_line(polygon).ravel().tolist() for polygon in region.geoms]
    return Box(name, region.bounds, Polygons(pack_points(parts), region.bounds))


def visible_parts(objects: Sequence[Layered]) -> list[Box]:
    """Return the objects, each without what shapes of other classes in higher layers hide of it."""
    boxes = [box for box, _ in objects]
    layers = {place: layer for place, (box, layer) in enumerate(objects) if box.shape and layer is not None}
    if len(set(layers.values())) < 2:
        return boxes

    regions = [_region_of(box) if place in layers else shapely.Polygon() for place, box in enumerate(boxes)]
    tree = shapely.STRtree(regions)
    visible = []
    for place, (box, region) in enumerate(zip(boxes, regions, strict=True)):
        covers = [
            regions[other]
            for other in tree.query(region, predicate="intersects")
            if layers[other] > layers[place] and boxes[other].label != box.label
        ]
        if not covers:
            visible.append(box)
        elif (seen := region.difference(shapely.union_all(covers))).area:
            visible.append(object_of(box.label, seen))
    return visible


def _region_of(box: Box) -> shapely.Geometry:
    """Return what an object's polygons or pixels cover. It is empty if the object has no area."""
    shape = box.shape
    x0, y0, x1, y1 = box.xyxy
    if not (np.isfinite(box.xyxy).all() and x0 < x1 and y0 < y1):
        return shapely.Polygon()
    if isinstance(shape, RunLengths):
        steps = np.diff(to_pixels(shape).astype(np.int8), prepend=0, append=0)
        rows, starts = np.nonzero(steps > 0)
        _, ends = np.nonzero(steps < 0)
        pieces = shapely.box(starts, rows, ends, rows + 1)
    else:
        assert isinstance(shape, Polygons)
        pieces = [enclosed([part]) for part in shape.parts]
    matrix = placement(shape, box.xyxy)
    placed = shapely.transform(shapely.union_all(pieces), lambda points: mapped(points, matrix).round(6))
    return _only_areas(shapely.make_valid(placed))


def _only_areas(geometry: shapely.Geometry) -> shapely.MultiPolygon:
    """Return a geometry without the lines and points that mending or cutting it has left."""
    parts = shapely.get_parts(shapely.get_parts(geometry))  # A collection may hold multipolygons.
    return shapely.MultiPolygon([part for part in parts if part.area > 0])


def _in_one_line(polygon: shapely.Polygon) -> np.ndarray:
    """Return the corners of a polygon's outline, which reaches each hole by a cut of no width."""
    outline = shapely.get_coordinates(polygon.exterior)[:-1]
    for ring in polygon.interiors:
        hole = shapely.get_coordinates(ring)
        nearest = int(np.square(outline - hole[0]).sum(axis=1).argmin())
        outline = np.vstack([outline[: nearest + 1], hole, outline[nearest:]])
    return outline
