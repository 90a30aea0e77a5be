"""Quick answers from a stored model: maps, shared contexts and examples."""
