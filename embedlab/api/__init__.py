"""The Python interface. The command line is these same calls."""
