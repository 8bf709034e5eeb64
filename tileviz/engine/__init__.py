"""All computation. Nothing here imports Qt."""

#: The version of tileviz. It is kept here since saved models and results record it.
__version__ = "0.1.0"
