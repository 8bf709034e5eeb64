"""The public calls for notebooks. Each takes a dataset's path and returns what the window shows."""
