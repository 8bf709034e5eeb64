"""The built-in samples: drawings from fixed seeds, and a photograph. They teach, and prove nothing.

Saved projects refer to a sample's pictures by name. So a released drawing never changes, and neither does
the order in which it takes its random numbers. A new drawing is a new sample in `catalogue`.
"""
