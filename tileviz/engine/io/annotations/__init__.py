"""A small parser for each annotation format, listed in `detection.FORMATS`.

A parser only turns a file into `records.Record`s. The `datasets` package finds and checks their pictures.
"""
