"""Quality against dimension."""
