"""The dashboard: its server, its shared pieces, its figures and the map component."""
