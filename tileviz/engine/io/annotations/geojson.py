"""GeoJSON in pixels, as QuPath exports it: a file for each picture, whose features are its objects."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.loading import MALFORMED
from tileviz.engine.io.annotations.regions import enclosed, object_of
from tileviz.engine.io.annotations.sidecars import NO_AREA, OTHER_SLICE, SidecarParser
from tileviz.engine.io.annotations.values import UNNAMED, label, number

_TYPES = ("FeatureCollection", "Feature", "Polygon", "MultiPolygon", "GeometryCollection")
_WITHOUT_AREA = ("Point", "MultiPoint", "LineString", "MultiLineString")
#: The properties that may name a feature's class, in the order of trial.
_CLASS_KEYS = ("classification", "class", "class_name", "label", "category")
#: QuPath's classes for what is to be left out, and for an area to work in.
_IGNORE = "Ignore*"
_WORKING_AREA = "Region*"
_ON_A_MAP = "its coordinates are places on a map, and not pixels; export its shapes as label images"


class _Feature(NamedTuple):
    """A feature's class, or "" if it has none, and what it covers."""

    name: str
    region: shapely.Geometry


class GeoJson(SidecarParser):
    name = "GeoJSON"

    def recognises(self, content: Any, path: Path) -> bool:
        if content == []:
            return path.suffix.lower() == ".geojson"
        first = content[0] if isinstance(content, list) else content
        return isinstance(first, dict) and first.get("type") in _TYPES

    def read(self, content: Any, path: Path) -> None:
        record = self.new_record(path)
        features = []
        errors = []
        for item in _items(content):
            self.sources.progress.check()
            try:
                features.append(_feature(item))
            except MALFORMED as error:
                errors.append(error)
        if _is_on_a_map(content, features):
            raise UserError(_ON_A_MAP)

        objects = _without_working_areas(features)
        if len(objects) < len(features):
            self.found.doubts.append(
                f"Outlines of the class {_WORKING_AREA}, and those with no class that hold others, were "
                "taken for areas to work in, and not for objects."
            )
        boxes = [object_of(name or UNNAMED, region) for name, region in objects]
        record.boxes += [box for box in boxes if box.label != _IGNORE]
        record.unknown = tuple(box for box in boxes if box.label == _IGNORE)
        self.leave_out(record, errors)
        self.found.records.append(record)


def _items(content: Any) -> list[Any]:
    """Return the features or the bare geometries in a file."""
    if isinstance(content, list):
        return content
    return list(content["features"]) if content["type"] == "FeatureCollection" else [content]


def _feature(item: dict[str, Any]) -> _Feature:
    geometry = item.get("geometry", item)
    if not geometry:
        raise UserError("it has no geometry")
    plane = geometry.get("plane") or {}
    if number(plane.get("z", 0)) > 0 or number(plane.get("t", 0)) > 0:
        raise UserError(OTHER_SLICE)
    region = shapely.union_all([enclosed(map(_corners, rings)) for rings in _polygons(geometry)])
    if not region.area:
        raise UserError(NO_AREA)
    return _Feature(_class_of(item.get("properties") or {}), region)


def _polygons(geometry: dict[str, Any]) -> Iterator[list[Any]]:
    """Yield the rings of each polygon in a geometry."""
    if geometry["type"] == "Polygon":
        yield geometry["coordinates"]
    elif geometry["type"] == "MultiPolygon":
        yield from geometry["coordinates"]
    elif geometry["type"] == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from _polygons(part)
    elif geometry["type"] not in _WITHOUT_AREA:
        raise UserError(f"“{geometry['type']}” is no type of GeoJSON")


def _corners(ring: list[Any]) -> np.ndarray:
    return np.array([(number(x), number(y)) for x, y, *_ in ring])


def _class_of(properties: dict[str, Any]) -> str:
    stated = next((properties[key] for key in _CLASS_KEYS if properties.get(key) not in (None, "")), "")
    if isinstance(stated, dict):  # A derived class, such as "Tumor: Positive", has several names.
        stated = stated.get("name") or ": ".join(stated.get("names") or ())
    return label(stated) if stated != "" else ""


def _is_on_a_map(content: Any, features: list[_Feature]) -> bool:
    """Say whether a file names a map's system of coordinates, or has shapes as small as those in degrees."""
    if isinstance(content, dict) and content.get("crs"):
        return True
    return bool(features) and all(feature.region.area < 1 for feature in features)


def _without_working_areas(features: list[_Feature]) -> list[_Feature]:
    """Return the features but for those that only mark where the user looked for objects."""
    tree = shapely.STRtree([feature.region for feature in features])

    def is_working_area(feature: _Feature) -> bool:
        if feature.name:
            return feature.name == _WORKING_AREA
        inside = tree.geometries[tree.query(feature.region, predicate="contains")]
        return bool((shapely.area(inside) < feature.region.area).any())

    return [feature for feature in features if not is_working_area(feature)]
