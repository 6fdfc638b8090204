"""Odds given a record or a series, and postseason opponents, from a forecast's own seasons."""
