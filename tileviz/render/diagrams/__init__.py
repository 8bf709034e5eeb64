"""The tour's diagrams. Each stands in for the picture, on the canvas or in a figure."""
