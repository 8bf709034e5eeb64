"""Video files: when each frame is shown, and how frames are read and written."""
