"""The steps of decoding a picture. `io.images` puts them together."""
