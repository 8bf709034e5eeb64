"""Opening a dataset: joining the pictures in a folder with what annotations and names say of them.

`opening` runs the steps. `inventory` finds the files, `joining` and `matching` give each record its picture,
`folders` and `path_labels` read the names, `assembly` and `placing` make samples, and `summary` reports.
"""
