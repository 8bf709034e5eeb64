"""A user's own network, in an ONNX file. docs/reference.md states what it must take and give."""

from pathlib import Path

import numpy as np

from tileviz.engine.features.backbones.base import Size, open_session, shaped_like

#: A side that the network leaves open is a multiple of this, which suits those that halve it five times.
_MULTIPLE = 32
#: A feature map has at most this many places, since each picture's is kept.
MAX_PLACES = 10_000


class OwnNetwork:
    """The `Backbone` of an ONNX file. One that breaks the contract raises `ValueError` with the cause."""

    def __init__(self, path: Path) -> None:
        self._session = open_session(str(path))
        self._grids: dict[Size, Size] = {}

        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise ValueError(f"it must have one input, the picture, but it has {len(inputs)}")
        [picture] = inputs
        if picture.type != "tensor(float)":
            raise ValueError(f"its input must be float32, but it is {picture.type}")
        # An open dimension has a name or None in place of a number.
        fixed = [length if isinstance(length, int) else None for length in picture.shape]
        if not _takes_one_picture(fixed):
            raise ValueError(f"its input must be (1, 3, height, width), but it is {tuple(picture.shape)}")
        _, _, self._fixed_height, self._fixed_width = fixed
        self._input = picture.name
        self._output = self._session.get_outputs()[0].name

    def input_size(self, picture: Size) -> Size:
        free = shaped_like(picture, _MULTIPLE)
        return Size(self._fixed_height or free.height, self._fixed_width or free.width)

    def grid(self, pixels: Size) -> Size:
        if pixels not in self._grids:
            rows, columns, _ = self.feature_map(np.zeros((*pixels, 3), np.float32)).shape
            self._grids[pixels] = Size(rows, columns)
        return self._grids[pixels]

    def feature_map(self, pixels: np.ndarray) -> np.ndarray:
        batch = np.moveaxis(pixels, -1, 0)[None]
        [output] = self._session.run([self._output], {self._input: batch})
        shape = np.shape(output)
        if len(shape) != 4 or len(output) != 1:
            hint = ". To see where a classifier looks, open it in Audit or use tileviz explain"
            raise ValueError(
                f"its first output must be a feature map, (1, channels, rows, columns), but it is {shape}"
                + (hint if len(shape) == 2 else "")
            )
        _, channels, rows, columns = shape
        if not 2 <= rows * columns <= MAX_PLACES:
            raise ValueError(f"its feature map must have 2 to {MAX_PLACES:,} places, not {rows}×{columns}")
        if channels < 2:
            raise ValueError(f"its feature map must have at least 2 channels, not {channels}")
        return np.moveaxis(output[0], 0, -1).astype(np.float32)


def _takes_one_picture(fixed_lengths: list[int | None]) -> bool:
    if len(fixed_lengths) != 4:
        return False
    batch, channels, _, _ = fixed_lengths
    return batch in (1, None) and channels in (3, None)
