"""The jobs that the window and the command line share: from a dataset to a result."""
