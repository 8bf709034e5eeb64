"""The application's assets. They are installed as `tileviz.resources`."""
