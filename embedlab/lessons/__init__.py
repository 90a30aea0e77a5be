"""The numerics of the Learn page."""
