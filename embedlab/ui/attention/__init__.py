"""The tabs of the Attention page."""
