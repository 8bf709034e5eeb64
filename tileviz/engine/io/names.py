"""Names for exported files that are safe on any system."""

import re

from tileviz.engine.dataset.model import Sample


def file_stem(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text).strip("_-")[-70:] or "picture"


class FileNames:
    """Safe file stems, all different even where letter case is ignored."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def __call__(self, sample: Sample, frame: int | None = None) -> str:
        base = file_stem(sample.id.rpartition(".")[0] or sample.id)
        base += "" if sample.frames is None or frame is None else f"-frame{frame}"
        stem, copy = base, 1
        while stem.casefold() in self._used:
            copy += 1
            stem = f"{base}-{copy}"
        self._used.add(stem.casefold())
        return f"{stem}-heatmap"
