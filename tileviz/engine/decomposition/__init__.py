"""Per-class weights on cells (Gandhi et al., "Decomposing Bag of Words Histograms"). Arrays only."""
