"""Heatmaps as files: one picture's numbers, and a folder of results."""
