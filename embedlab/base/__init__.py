"""Errors, settings, progress reporting and paths, on which every other package depends."""
