"""Samples to codes at points."""
