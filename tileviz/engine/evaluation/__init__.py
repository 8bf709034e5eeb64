"""Classifiers of whole samples, and the measures of how good they are. They see only arrays."""
