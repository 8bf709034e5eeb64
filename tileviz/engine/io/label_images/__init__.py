"""Label images: files that give each pixel of a picture its class.

`roles` reads what a file's name says of it, `finding` tells label images from pictures, and `pairing` finds
whose they are. `value_counts` counts what each holds, `names`, `published` and `legends` say what the values
mean, and `attaching` gives them to the samples. `rasterising` turns any sample's annotations into images.
"""
