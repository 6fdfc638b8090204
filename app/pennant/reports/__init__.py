"""The documents that Pennant publishes. Pages, JSON, CSV and the terminal all render these."""
