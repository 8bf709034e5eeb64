"""Find copies and near-copies among pictures, and the groups of samples that must count as one."""
