"""Where each class is in a picture."""
