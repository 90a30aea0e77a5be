"""Plotly figures, as plain data, that no single study owns."""
