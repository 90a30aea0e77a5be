"""Projections of an embedding to two or three dimensions, and the numerics that colour and label them."""
