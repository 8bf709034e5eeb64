"""Thin commands over the engine. Each module has `add_arguments` and `run`."""
