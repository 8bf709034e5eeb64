"""Figures of whatever is on screen, to save or to copy."""
