"""The user's work: an immutable document, the edits that make new ones, and its file."""
