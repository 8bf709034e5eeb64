"""Classifiers and their scores. Arrays in, arrays out."""
