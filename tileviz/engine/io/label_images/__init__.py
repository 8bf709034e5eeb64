"""Label images: files that give each pixel of a picture its class.

`pairing` tells them from pictures and finds whose they are, `census` counts what each holds, `legends` and
`names` say what the values mean, and `attaching` gives them to the samples. `rasterising` turns any
sample's annotations into images.
"""
