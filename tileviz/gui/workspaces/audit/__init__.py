"""The Audit workspace."""
