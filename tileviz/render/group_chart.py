"""Write a comparison of groups as a figure with its caption. It needs no Qt."""

from pathlib import Path

from tileviz.engine.analysis.heatmaps.groups import GroupComparison
from tileviz.engine.io.storage import replacing

#: In pixels, at 96 to the inch.
_LEAST_WIDTH = 440
_WIDTH_A_GROUP = 100
_HEIGHT = 340


def write_group_chart(comparison: GroupComparison, path: Path) -> None:
    """Write the chart in the format of the path's suffix: PNG, SVG or PDF."""
    from tileviz.render.charts.files import figure_bytes  # matplotlib is slow to import.

    width = max(_LEAST_WIDTH, _WIDTH_A_GROUP * len(comparison.groups))
    content = figure_bytes(comparison, comparison.caption, width, _HEIGHT, path.suffix.lower())
    with replacing(path) as stream:
        stream.write(content)
