"""The tabs of the Dimension page."""
