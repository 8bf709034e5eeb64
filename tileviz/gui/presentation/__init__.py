"""The tour, which explains the methods on a sample or on whatever is open."""
