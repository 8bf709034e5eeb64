"""Experiments that ask whether a tiling or a decomposition helps classification."""
