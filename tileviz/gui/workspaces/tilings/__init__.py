"""The Tilings workspace."""
