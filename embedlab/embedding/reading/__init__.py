"""Read vectors from other programs: `formats` selects one of the `readers`, and `screening` validates the rows."""
