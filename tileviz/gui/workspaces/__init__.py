"""The window's tabs, each of which answers one question."""
