"""Write a dataset as the user has mended it, perhaps with a new split that keeps copies together."""
