"""The view state: one typed value, which is the URL, and of which a page's content is a function."""
