"""Share a picture's cells among classes, as in Gandhi et al., "Decomposing Bag of Words Histograms".

This package sees only arrays. `program` states the problem, which `exact`, `live`, `mrf` and `spm` solve.
`training` learns the classifiers that give it its scores.
"""
