"""Labelling in the window: classes, labels and boxes."""
