"""Overlays, charts and figures, for the window and for files alike. Nothing here is a widget."""
