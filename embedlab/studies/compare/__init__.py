"""The agreement between two models."""
