"""The `pennant` command."""
