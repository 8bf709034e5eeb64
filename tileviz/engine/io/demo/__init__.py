"""The built-in sample, drawn from a fixed seed. It is for show, never for a quality figure."""
