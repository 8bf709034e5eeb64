"""The presentation, which is also the tour of the sample."""
