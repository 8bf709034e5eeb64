"""Codes at points: what both methods consume."""

from dataclasses import dataclass

import numpy as np

#: Positions are whole numbers of this fraction of the frame.
POSITIONS = 2**16


@dataclass(frozen=True, eq=False)
class Codes:
    """`xy` (points, 2) uint16 positions, and `words` (points,) uint16."""

    xy: np.ndarray
    words: np.ndarray

    def __len__(self) -> int:
        return len(self.words)

    @property
    def positions(self) -> np.ndarray:
        """In the unit square."""
        return (self.xy + np.float32(0.5)) / POSITIONS

    @classmethod
    def joined(cls, parts: list["Codes"]) -> "Codes":
        return cls(
            np.concatenate([part.xy for part in parts]), np.concatenate([part.words for part in parts])
        )

    def to_bytes(self) -> bytes:
        return self.xy.astype("<u2").tobytes() + self.words.astype("<u2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Codes":
        values = np.frombuffer(data, "<u2")
        points = len(values) // 3
        return cls(values[: 2 * points].reshape(points, 2), values[2 * points :])
