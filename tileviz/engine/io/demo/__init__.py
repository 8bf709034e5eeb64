"""The built-in samples, drawn from fixed seeds. They are for teaching, never for a quality figure.

Saved projects refer to a sample's pictures by name. So a released drawing never changes, and neither does
the order in which it takes its random numbers. A new drawing is a new sample in `catalogue`.
"""
