"""The Explore page's tabs that query a model."""
