"""Share a picture among classes, as in Gandhi et al., "Decomposing Bag of Words Histograms".

This package sees only arrays. It takes `Evidence`, and gives a `Decomposition` and a `Segmentation`.
`program` states the problem, which `exact`, `live`, `mrf` and `spm` solve on cells, and `outlines` on pixels.
"""
