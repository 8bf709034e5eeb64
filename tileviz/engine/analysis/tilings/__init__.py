"""Which tilings tell the classes apart best, and why."""
