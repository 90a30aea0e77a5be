"""Quality against training time, for several methods."""
