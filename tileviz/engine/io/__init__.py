"""Reading and writing files: pictures, videos, annotations, exports and the cache."""
