"""Numbers from label images: areas, pieces, and agreement with a ground truth. It sees only arrays."""
