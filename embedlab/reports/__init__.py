"""The plot theme, and tables and HTML for any result. Nothing here imports Streamlit."""
