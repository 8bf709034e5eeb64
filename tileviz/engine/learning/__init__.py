"""From annotations and features to a `Model`.

`training` chooses the examples and the classifier. Classes are learned either together, by `multinomial`,
or each against the rest as in the paper, by `one_vs_rest`.
"""
