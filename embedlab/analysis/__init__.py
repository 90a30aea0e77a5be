"""The numerics of stability, shared contexts, model comparison and semantic change."""
