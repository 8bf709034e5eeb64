"""The manual. It is installed as `tileviz.manual`, so that Help can show it with no network."""
