"""Videos: the player, the timeline and events."""
