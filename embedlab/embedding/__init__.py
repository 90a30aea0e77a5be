"""Word embeddings: look-up, neighbour search, import and export."""
