"""Opening a dataset: joining the pictures in a folder with what annotations and folder names say."""
