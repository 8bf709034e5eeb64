"""Say where in a picture its label can be read, and whether to believe it."""
