"""The page of Audit that shows where the user's own classifier looks."""
