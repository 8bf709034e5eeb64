"""The places that a score is shared among: a network's own cells, or the regions of a tiling."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from tileviz.engine.dataset.model import Area
from tileviz.engine.decomposition.cells import Cells, grid, regions
from tileviz.engine.features.backbones.base import Size
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling

#: Without a tiling, occlusion hides each tile of this grid.
HIDDEN_GRID = Size(6, 6)


@dataclass(frozen=True)
class Places:
    """A division of the frame, into a grid of this size or into a tiling's regions."""

    division: Size | Tiling

    @property
    def cells(self) -> Cells:
        if isinstance(self.division, Tiling):
            return regions(parse_mask(self.division.mask), self.division.membership)
        return grid(*self.division)

    @cached_property
    def shapes(self) -> np.ndarray:
        """Each place, as a shape in the unit square."""
        if isinstance(self.division, Tiling):
            assert self.cells.polygons is not None
            return self.cells.polygons
        rows, columns = self.division
        y, x = np.divmod(np.arange(rows * columns), columns)
        return shapely.box(x / columns, y / rows, (x + 1) / columns, (y + 1) / rows)

    @cached_property
    def centres(self) -> np.ndarray:
        """A point within each place, as (x, y)."""
        return shapely.get_coordinates(shapely.point_on_surface(self.shapes))

    def at(self, x: float, y: float) -> int:
        return int(self.cells.at(np.array([[x, y]]))[0])

    def raster(self, size: Size) -> np.ndarray:
        """Return the place of each pixel in a picture of this size."""
        if isinstance(self.division, Tiling):
            fine = np.array(self.division.membership)[parse_mask(self.division.mask).raster]
        else:
            fine = self.cells.raster
        return cv2.resize(fine.astype(np.float32), size[::-1], interpolation=cv2.INTER_NEAREST_EXACT).astype(
            np.intp
        )

    def shares_in(self, shapes: np.ndarray) -> np.ndarray:
        """Return the share of each place that lies in each of some shapes, (places, shapes)."""
        common = shapely.area(shapely.intersection(self.shapes[:, None], shapes[None]))
        return common / shapely.area(self.shapes)[:, None]

    def as_rows(self, values: np.ndarray) -> list[list[float]]:
        """Return a value for each place as a grid's rows, or as one row if the places are no grid."""
        left, top, _, _ = shapely.bounds(self.shapes).round(3).T
        rows, columns = len(set(top)), len(set(left))
        boxes = shapely.area(shapely.envelope(self.shapes))
        if rows * columns != len(values) or abs(boxes.sum() - 1) > 0.01:
            return [values.tolist()]
        return values[np.lexsort((left, top))].reshape(rows, columns).tolist()


def shape_of(areas: tuple[Area, ...]) -> shapely.Geometry:
    return shapely.union_all([shapely.box(*area) for area in areas])
