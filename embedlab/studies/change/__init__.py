"""Semantic change between two subsets of a corpus."""
