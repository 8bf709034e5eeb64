"""The left panel: classes and thumbnails."""
