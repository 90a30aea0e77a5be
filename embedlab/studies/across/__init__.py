"""A word's neighbours at each dimension."""
