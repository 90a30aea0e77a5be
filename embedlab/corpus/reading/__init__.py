"""Read files of every supported format into documents."""
