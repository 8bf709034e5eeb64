"""What a dataset is, as values and arrays. Nothing here touches a file."""
