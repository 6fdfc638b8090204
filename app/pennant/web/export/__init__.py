"""Writes the site as static files, rendered by the application's own routes."""
